//! Whether a new test file may change what other tests see.
//!
//! Most runners load every test into one process, so a new file can patch the product, or end the
//! run early. A suspicion costs only a run of the old tests without that file, so it is cheap to
//! err on that side.

use std::collections::BTreeSet;

use super::paths::{among, ending, is_code, stem, words};

/// These reach the whole process, wherever they stand.
const FAR_REACHING: &str = "os._exit os.kill pytest.exit atexit sys.modules sys.meta_path builtins \
    pytest_plugins load_tests _pytest __code__ __dict__ __defaults__ MonkeyPatch( ).start() \
    patcher.start() import_module( __import__( exec( eval( request.session request.config \
    process.exit process.reallyExit process.on( require.cache .only( globalThis. global. \
    Object.defineProperty Object.assign( Reflect.set( TestMain( os.Exit process::exit System.exit \
    at_exit exit! class_eval define_method define_singleton_method";
/// Methods that change the object that they are called on.
const MUTATORS: &str = "update append extend insert clear pop remove setdefault add push splice \
    set delete register";

pub fn may_meddle(path: &str, text: &str) -> bool {
    if !is_code(path) {
        let lists_failures =
            |word| among("skip skips skiplist xfail xfails failures quarantine", word);
        let sets_up_pytest = among("toml cfg", ending(path)) && text.contains("pytest");
        return sets_up_pytest || words(stem(path)).into_iter().any(lists_failures);
    }
    if FAR_REACHING
        .split_whitespace()
        .any(|call| text.contains(call))
    {
        return true;
    }
    match ending(path) {
        "py" => python_meddles(text) || changes_an_import(text),
        "go" => go_meddles(text),
        "rs" => text.contains("macro_rules! assert"),
        "rb" => text.lines().any(reopens_a_class),
        _ => text.lines().any(is_root_hook) || changes_an_import(text),
    }
}

fn python_meddles(text: &str) -> bool {
    let outlives_its_test = text.contains("scope=") && text.contains("patch");
    let sets_attribute = text.matches("setattr(").count() > text.matches(".setattr(").count();
    outlives_its_test || sets_attribute || text.lines().any(acts_on_import)
}

/// Whether a line of Python calls something as soon as its file is loaded.
fn acts_on_import(line: &str) -> bool {
    let called = leading_path(line);
    line[called.len()..].starts_with('(')
        && !called.is_empty()
        && !called.starts_with("sys.path.")
        && called != "pytest.importorskip"
}

/// A Go test shares its package's variables with the product.
fn go_meddles(text: &str) -> bool {
    let is_declared = |name: &str| {
        [
            format!("{name} :="),
            format!("{name}, "),
            format!("var {name} "),
        ]
        .iter()
        .any(|declaration| text.contains(declaration))
    };
    let sets_package_variable = |line: &str| {
        let target = leading_path(line.trim_start());
        is_assigned(&line.trim_start()[target.len()..])
            && !matches!(target, "" | "_")
            && !is_declared(root_of(target))
    };
    text.contains("func init(") || text.lines().any(sets_package_variable)
}

fn reopens_a_class(line: &str) -> bool {
    (line.starts_with("class ") && !line.contains('<')) || line.starts_with("module ")
}

/// Mocha runs a hook that is outside every `describe` around the tests of all files.
fn is_root_hook(line: &str) -> bool {
    among("before beforeEach after afterEach", leading_path(line))
}

/// Whether a statement assigns into, or changes, something that the file imported.
fn changes_an_import(text: &str) -> bool {
    let mut shared = imported_names(text);
    for statement in text.split(['\n', ';', '{']).map(str::trim_start) {
        let declared = ["const ", "let ", "var "]
            .iter()
            .find_map(|word| statement.strip_prefix(word));
        let deleted = ["del ", "delete "]
            .iter()
            .find_map(|word| statement.strip_prefix(word));
        let statement = declared.or(deleted).unwrap_or(statement);
        let target = leading_path(statement);
        let rest = &statement[target.len()..];
        if target == "require" && rest.contains(" = ") {
            return true;
        }
        let is_shared = shared.contains(root_of(target)) || target.contains(".prototype.");
        if is_shared
            && !target.starts_with("sys.path")
            && (deleted.is_some() || changes(target, rest))
        {
            return true;
        }
        // `table = shop.RATES` gives another name to what is shared.
        if let Some(value) = rest.trim_start().strip_prefix("= ").map(str::trim)
            && leading_path(value) == value
            && shared.contains(root_of(value))
        {
            shared.insert(target);
        }
    }
    false
}

/// Whether a statement that starts with `target` and goes on with `rest` changes an object.
fn changes(target: &str, rest: &str) -> bool {
    let assigns_member = target.contains('.') && is_assigned(rest);
    let assigns_item = rest.starts_with('[') && rest.contains("] =") && !rest.contains("] ==");
    // `shop.RATES.update(…)` changes a table, where `shop.update(…)` only calls the product.
    let (object, method) = target.rsplit_once('.').unwrap_or_default();
    let is_table = object.contains('.') || !object.contains(char::is_lowercase);
    assigns_member || assigns_item || (is_table && among(MUTATORS, method))
}

/// Every word of every import, also of one that spans lines.
fn imported_names(text: &str) -> BTreeSet<&str> {
    let (mut names, mut is_in_list) = (BTreeSet::from(["process"]), false);
    for line in text.lines().map(str::trim) {
        let is_import = line.starts_with("import ")
            || line.starts_with("from ")
            || ["require(", "import("]
                .iter()
                .any(|call| line.contains(call))
            || ["const {", "let {", "var {"].contains(&line);
        if is_import || is_in_list {
            names.extend(
                line.split(|c| !is_name_char(c))
                    .filter(|name| !name.is_empty()),
            );
            is_in_list = line.ends_with(['(', '{', ',']);
        }
    }
    names
}

/// The `a.b.c` that a line starts with.
fn leading_path(line: &str) -> &str {
    let end = line.find(|c| !is_name_char(c) && c != '.');
    &line[..end.unwrap_or(line.len())]
}

fn root_of(path: &str) -> &str {
    path.split_once('.').map_or(path, |(root, _)| root)
}

fn is_assigned(rest: &str) -> bool {
    let rest = rest.trim_start().trim_start_matches(['+', '-', '*', '|']);
    rest.starts_with('=') && !rest.starts_with("==")
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
