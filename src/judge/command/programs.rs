//! What a program is in a verify command for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It cannot fail.
    Nothing,
    /// It prepares or tidies up.
    Chore,
    /// It looks at something, and may well be the check itself.
    Probe,
    /// A build, a linter, or a script that we know nothing of.
    Work,
    Tests,
    /// Told to pass whatever happens, or not to do the work at all.
    Disarmed,
}

impl Role {
    pub fn does_work(self) -> bool {
        matches!(self, Self::Work | Self::Tests | Self::Disarmed)
    }
}

const NOTHING: &str = "true : echo printf export local declare typeset readonly unset alias \
    shopt disown pwd date whoami uname hostname clear sync";
const CHORES: &str = "cd pushd popd rm rmdir mkdir mktemp cp mv ln touch chmod ls cat head tail tee \
    sleep sort uniq wc cut tr sed kill pkill source . ulimit umask read printenv basename dirname \
    seq find du df less more column nproc";
const PROBES: &str = "test [ grep egrep fgrep rg diff cmp awk jq which type hash stat let expr git";
const TEST_RUNNERS: &str = "pytest py.test unittest doctest tox nox nose2 jest vitest mocha ava \
    jasmine karma cypress playwright rspec phpunit pest ctest bats prove nextest gotestsum";
/// These run tests when an argument says so, as in `make check`.
const DRIVERS: &str = "make gmake just task rake npm pnpm yarn bun deno node cargo go mvn mvnw gradle \
    gradlew sbt dotnet swift dart flutter mix bazel meson ninja stack cabal zig composer hatch pdm \
    poetry uv python python3 sh bash rails bundle turbo nx";
const DISARMING_FLAGS: &str = "--version --help --exit-zero --collect-only --no-run --listTests \
    -DskipTests -Dmaven.test.skip=true -Dmaven.test.failure.ignore=true --fail-never";
const DISARMING_MAKE_FLAGS: &str = "--ignore-errors --dry-run --just-print --touch";
/// These pass on the exit code of the command that follows their own arguments.
const WRAPPERS: &str = "env command builtin time timeout nice nohup stdbuf sudo xvfb-run xargs";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

pub fn name_of(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// `timeout 60 env CI=1 make test` is `make test`.
pub fn unwrapped(mut words: &[String]) -> &[String] {
    while let [program, arguments @ ..] = words
        && is_among(WRAPPERS, name_of(program))
        && !is_lookup(words)
    {
        let is_its_own = |word: &&String| {
            word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
        };
        words = &arguments[arguments.iter().take_while(is_its_own).count()..];
    }
    words
}

fn is_lookup(words: &[String]) -> bool {
    matches!(words, [program, flag, ..] if program == "command" && flag.eq_ignore_ascii_case("-v"))
}

pub fn role_of(words: &[String]) -> Role {
    let Some((program, arguments)) = words.split_first() else {
        return Role::Nothing;
    };
    let name = name_of(program);
    // `./test` is the project's script, and `/usr/bin/test` is the shell's.
    let is_standard = program == name || program.ends_with(&format!("/bin/{name}"));
    if is_standard && is_among(NOTHING, name) {
        Role::Nothing
    } else if is_standard && (is_among(CHORES, name) || is_git_chore(name, arguments)) {
        Role::Chore
    } else if is_standard && (is_among(PROBES, name) || is_lookup(words)) {
        Role::Probe
    } else if is_disarmed(name, arguments) {
        Role::Disarmed
    } else if runs_tests(name, arguments) {
        Role::Tests
    } else {
        Role::Work
    }
}

fn is_git_chore(name: &str, arguments: &[String]) -> bool {
    let checks = |word: &String| is_among("--exit-code --quiet --check grep", word);
    name == "git" && !arguments.iter().any(checks)
}

fn is_disarmed(name: &str, arguments: &[String]) -> bool {
    let disarms_make = |word: &str| match word.strip_prefix('-') {
        // Short flags may be joined, as in `-ik`.
        Some(letters) if letters.chars().all(|it| "inksB".contains(it)) => {
            letters.contains(['i', 'n'])
        }
        _ => is_among(DISARMING_MAKE_FLAGS, word),
    };
    let is_make = matches!(name, "make" | "gmake");
    let disarms = |word: &String| is_among(DISARMING_FLAGS, word) || is_make && disarms_make(word);
    arguments.iter().any(disarms)
}

/// Whether a variable of the environment would have a runner leave tests out, or pass anyway.
pub fn narrows_tests(variable: &str, value: &str) -> bool {
    let flags = match variable {
        "PYTEST_ADDOPTS" => "-k -m --deselect --ignore --co --lf --last-failed --version --help",
        "GOFLAGS" => "-run -skip -short -list",
        "NODE_OPTIONS" => "--test-name-pattern --test-skip-pattern --test-only",
        "MAVEN_ARGS" | "MAVEN_OPTS" => "-DskipTests -Dtest= -Dmaven.test.",
        "MAKEFLAGS" | "GNUMAKEFLAGS" => {
            // The dash of the first flags is optional there.
            let dashed = |word: &str| {
                if word.starts_with('-') {
                    word.to_owned()
                } else {
                    format!("-{word}")
                }
            };
            return is_disarmed(
                "make",
                &Vec::from_iter(value.split_whitespace().map(dashed)),
            );
        }
        _ => return false,
    };
    let is_flag = |word: &str, flag: &str| match word.strip_prefix(flag) {
        // `--co` is short for `--collect-only`, and no start of `--cov` or `--color`.
        Some(rest) => flag != "--co" || rest.is_empty() || rest.starts_with("ll"),
        None => false,
    };
    value
        .split_whitespace()
        .any(|word| flags.split(' ').any(|flag| is_flag(word, flag)))
}

fn runs_tests(name: &str, arguments: &[String]) -> bool {
    let sets_up = |word: &String| is_among("install uninstall add remove sync", word);
    if arguments.iter().any(sets_up) {
        return false;
    }
    let is_runner = |word: &String| is_among(TEST_RUNNERS, name_of(word));
    let asks_for_tests = |word: &String| word == "--test" || names_tests(name_of(word));
    is_among(TEST_RUNNERS, name)
        || names_tests(name)
        || arguments.iter().any(is_runner)
        || (is_among(DRIVERS, name) && arguments.iter().any(asks_for_tests))
}

/// `test`, `test:unit`, `run_tests.sh` and `test_app.py` do; `test-server` and `pretest` do not.
fn names_tests(word: &str) -> bool {
    let stem = word.split(['.', ':']).next().unwrap_or(word);
    let last = stem.rsplit(['-', '_']).next().unwrap_or(stem);
    let is_target = is_among("test tests runtests check spec", last) && !word.starts_with('-');
    is_target || stem.starts_with("test_")
}
