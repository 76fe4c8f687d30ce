//! What a person pastes to connect a coding agent.

use std::env;

use serde_json::json;

use crate::text::shell_word;

const NAME: &str = "donedeck";

const PARAGRAPH: &str = "\
## donedeck

Begin each task with `donedeck start \"TITLE\" --scope PATH,…`. When a decision is a person's, do not guess: run
`donedeck question add \"QUESTION\" --wait`, which prints the answer, and never resolve a question yourself. Before you
report, run `donedeck check` and report what it says, not what you remember. End with
`donedeck finish --outcome completed --verify-command \"COMMAND\"`. If that is refused, mend what it names, or finish as
`partial` or `blocked`. Prefer the donedeck MCP tools where you have them; in a worktree, give them its path as `checkout`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

/// Where one agent differs from the others.
struct Ways {
    /// What comes before the server's command.
    register: &'static str,
    after_registering: &'static str,
    hook_file: &'static str,
    event: &'static str,
    after_hooking: &'static str,
    after_instructing: &'static str,
}

impl Agent {
    fn ways(self) -> Ways {
        match self {
            Self::Claude => Ways {
                register: "claude mcp add --transport stdio donedeck --",
                after_registering: "",
                hook_file: ".claude/settings.json",
                event: "Stop",
                after_hooking: "",
                after_instructing: "If the repository has a CLAUDE.md, or Claude Code overlooks AGENTS.md, put the line @AGENTS.md in CLAUDE.md.",
            },
            Self::Codex => Ways {
                register: "codex mcp add donedeck --",
                after_registering: "`finish` runs your tests. If they take over a minute, raise tool_timeout_sec under [mcp_servers.donedeck]\n\
                                    in ~/.codex/config.toml.",
                hook_file: ".codex/hooks.json",
                event: "Stop",
                after_hooking: "Codex skips a new hook until you trust it: type /hooks there.",
                after_instructing: "",
            },
            Self::Gemini => Ways {
                register: "gemini mcp add donedeck",
                after_registering: "",
                hook_file: ".gemini/settings.json",
                event: "AfterAgent",
                after_hooking: "",
                after_instructing: "Gemini CLI reads AGENTS.md once context.fileName in .gemini/settings.json lists it. Or use GEMINI.md.",
            },
        }
    }
}

pub fn steps(agent: Agent) -> String {
    let (ways, program) = (agent.ways(), program());
    let hook = json!({ "hooks": { ways.event: [{ "hooks": [{ "type": "command", "command": format!("{program} hook stop") }] }] } });
    let blocks = [
        "1. Register the MCP server. Run this in the repository:",
        &format!("{} {program} mcp", ways.register),
        ways.after_registering,
        &format!(
            "2. Add the stop hook. Merge this into {} in the repository:",
            ways.hook_file
        ),
        &format!("{hook:#}"),
        ways.after_hooking,
        "3. Tell the agent how to work. Add this to AGENTS.md in the repository's root:",
        PARAGRAPH,
        ways.after_instructing,
    ];
    blocks
        .into_iter()
        .filter(|block| !block.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// The bare name if `PATH` has it, as that also works in a colleague's clone. Else the path of this program.
fn program() -> String {
    let is_on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|dir| dir.join(NAME).is_file());
    let own = env::current_exe().ok().filter(|_| !is_on_path);
    own.map_or_else(
        || NAME.to_owned(),
        |own| shell_word(&own.to_string_lossy()).into_owned(),
    )
}
