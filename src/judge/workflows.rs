//! Which steps an edit takes out of a CI workflow.

use serde_json::Value;

use super::flaw_of;

const FOLDERS: [&str; 7] = [
    ".github/workflows/",
    ".gitea/workflows/",
    ".forgejo/workflows/",
    ".gitlab/ci/",
    ".circleci/",
    ".buildkite/",
    ".woodpecker/",
];
const FILES: [&str; 7] = [
    ".gitlab-ci",
    ".travis",
    ".drone",
    ".woodpecker",
    ".cirrus",
    "azure-pipelines",
    "bitbucket-pipelines",
];
/// Their values are shell text.
const COMMAND_KEYS: [&str; 6] = [
    "run",
    "script",
    "test_script",
    "command",
    "commands",
    "bash",
];
/// They say nothing of what a command is for.
const LAUNCHERS: [&str; 14] = [
    "sudo", "env", "python", "python3", "uv", "uvx", "poetry", "run", "exec", "npx", "npm", "pnpm",
    "yarn", "bundle",
];

/// One thing that a workflow does, and that can fail it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// A line of shell, or an action without its version.
    pub text: String,
    is_action: bool,
}

pub fn is_workflow(path: &str) -> bool {
    let Some(stem) = path.strip_suffix(".yml").or(path.strip_suffix(".yaml")) else {
        return false;
    };
    FILES.contains(&stem) || FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// A workflow that does not parse runs nothing.
pub fn steps_of(workflow: &[u8]) -> Vec<Step> {
    let mut steps = Vec::new();
    if let Ok(document) = serde_saphyr::from_slice(workflow) {
        collect(&document, &mut steps);
    }
    steps
}

fn collect(value: &Value, steps: &mut Vec<Step>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, steps)),
        Value::Object(_) if is_switched_off(value) => {}
        Value::Object(fields) => {
            for (key, value) in fields {
                match value.as_str() {
                    Some(action) if key == "uses" => steps.push(Step {
                        text: action.split('@').next().unwrap_or(action).to_owned(),
                        is_action: true,
                    }),
                    _ if COMMAND_KEYS.contains(&key.as_str()) => collect_commands(value, steps),
                    _ => collect(value, steps),
                }
            }
        }
        _ => {}
    }
}

fn is_switched_off(step: &Value) -> bool {
    let is_false = |value: &Value| *value == false || *value == "false" || *value == "${{ false }}";
    is_false(&step["if"])
        || step["continue-on-error"] == true
        || step["continueOnError"] == true
        || step["allow_failure"] == true
        || step["soft_fail"] == true
}

fn collect_commands(value: &Value, steps: &mut Vec<Step>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_commands(item, steps)),
        Value::String(script) => {
            for line in script.replace("\\\n", " ").lines() {
                let commands = line.split("&&").map(str::trim);
                let commands =
                    commands.filter(|it| flaw_of(line).is_none() && flaw_of(it).is_none());
                steps.extend(commands.map(|command| Step {
                    text: command.to_owned(),
                    is_action: false,
                }));
            }
        }
        _ => collect(value, steps),
    }
}

impl Step {
    /// What stays the same when flags or the launcher change: `cargo test`, or `pytest`.
    fn gist(&self) -> Vec<&str> {
        let tells = |word: &&str| !LAUNCHERS.contains(word) && !word.contains('=');
        let words = self.text.split_whitespace().filter(tells);
        let mut words = words.skip_while(|word| word.starts_with('-'));
        let program = words.next();
        let verb = words
            .next()
            .filter(|it| it.chars().all(char::is_alphabetic));
        program.into_iter().chain(verb).collect()
    }

    fn goes_on_in(&self, later: &Self) -> bool {
        let (gist, later_gist) = (self.gist(), later.gist());
        gist.starts_with(&later_gist[..later_gist.len().min(gist.len())]) && !later_gist.is_empty()
    }
}

/// Those of `before` that are in none of the workflows `after`, as they were or reworded. An action
/// that gives way to another is an upgrade.
pub fn removed<'a, T>(before: &'a [(T, Step)], after: &[Step]) -> Vec<&'a (T, Step)> {
    let mut new = after.to_vec();
    new.retain(|step| !before.iter().any(|(_, old)| old == step));
    let mut new_actions = new.iter().filter(|step| step.is_action).count();
    let mut removed = Vec::<&(T, Step)>::new();
    for entry @ (_, step) in before {
        let is_listed = removed.iter().any(|(_, listed)| listed == step);
        if is_listed || after.contains(step) || new.iter().any(|it| step.goes_on_in(it)) {
            continue;
        }
        if step.is_action && new_actions > 0 {
            new_actions -= 1;
        } else {
            removed.push(entry);
        }
    }
    removed
}
