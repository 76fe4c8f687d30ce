//! Examples in documentation that are run as tests.
//!
//! An example does not depend on where in its file it stands, so one that went is added at the end.

use std::fmt::Write;

use super::paths::{among, ending};

/// The examples of a file, each as lines without their margin.
pub fn examples(path: &str, text: &str) -> Vec<String> {
    match ending(path) {
        "rs" => rust_examples(text),
        "py" => {
            let quoted = ["\"\"\"", "'''"].map(|quotes| text.split(quotes).skip(1).step_by(2));
            quoted
                .into_iter()
                .flatten()
                .filter_map(python_session)
                .collect()
        }
        _ => python_session(text).into_iter().collect(),
    }
}

/// The examples of `donor` that `host` lacks.
pub fn missing(path: &str, donor: &str, host: &str) -> Vec<String> {
    let present = examples(path, host);
    let mut examples = examples(path, donor);
    examples.retain(|example| !present.contains(example));
    examples
}

/// A Rust or Python file with further examples.
pub fn append(path: &str, host: &str, examples: &[String]) -> String {
    let mut text = host.to_owned();
    if examples.is_empty() {
        return text;
    }
    if ending(path) == "rs" {
        for (number, example) in examples.iter().enumerate() {
            text.push('\n');
            for line in example.lines() {
                _ = writeln!(text, "{}", format!("/// {line}").trim_end());
            }
            _ = writeln!(text, "#[cfg(doctest)]\npub struct Example{number};");
        }
    } else {
        text += "\n\n__test__ = {\n";
        for (number, example) in examples.iter().enumerate() {
            let raw = if example.contains("\\\\") { "" } else { "r" };
            _ = writeln!(
                text,
                "    \"example_{number}\": {raw}\"\"\"\n{example}\"\"\","
            );
        }
        text += "}\n";
    }
    text
}

fn rust_examples(text: &str) -> Vec<String> {
    let (mut examples, mut open) = (Vec::new(), None::<String>);
    for line in text.lines().map(str::trim_start) {
        let Some(line) = line.strip_prefix("///").or(line.strip_prefix("//!")) else {
            open = None;
            continue;
        };
        let line = line.strip_prefix(' ').unwrap_or(line);
        let is_fence = line.trim_start().starts_with("```");
        match open.take() {
            Some(example) if is_fence => examples.push(format!("{example}{line}\n")),
            Some(example) => open = Some(format!("{example}{line}\n")),
            None if is_fence => open = Some(format!("{line}\n")),
            None => {}
        }
    }
    examples.retain(|example| is_compiled(example.lines().next().unwrap_or_default()));
    examples
}

fn is_compiled(fence: &str) -> bool {
    let mut tags = fence.split(['`', ',', ' ']).filter(|tag| !tag.is_empty());
    tags.all(|tag| {
        among("rust should_panic no_run compile_fail", tag) || tag.starts_with("edition")
    })
}

/// The prompts of one docstring with their answers. They share variables, so they are one test.
fn python_session(text: &str) -> Option<String> {
    let (mut session, mut margin) = (String::new(), None);
    for line in text.lines() {
        let content = line.trim_start();
        if content.starts_with(">>>") {
            margin = Some(line.len() - content.len());
        } else if content.is_empty() {
            margin = None;
        }
        if let Some(margin) = margin {
            _ = writeln!(
                session,
                "{}",
                line.get(margin..).unwrap_or(content).trim_end()
            );
        }
    }
    (!session.is_empty()).then_some(session)
}
