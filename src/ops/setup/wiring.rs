//! What each agent has to be given: its hooks, our MCP server, and leave to use the harmless tools.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{Edit, NAME};
use crate::model::AgentKind;
use crate::text::shell_word;

/// The MCP tools that only ask or read.
pub const HARMLESS_TOOLS: [&str; 3] = ["ask", "await_answer", "completion"];

/// A variable in the entry of our server in Codex's config. It tells the entry from one that the
/// person made, and tells the server who has started it.
pub const CODEX_MARK: &str = "DONEDECK_FOR_CODEX";

const A_WEEK_IN_SECONDS: u32 = 7 * 24 * 60 * 60;

/// The name of one of our tools, if this is Claude's name for it. Only our own plugin's count: a
/// server that is merely called donedeck may have come with a clone.
pub fn our_claude_tool(name: &str) -> Option<&str> {
    name.strip_prefix("mcp__plugin_donedeck_donedeck__")
}

pub(super) fn events(kind: AgentKind) -> &'static [&'static str] {
    match kind {
        AgentKind::Claude => &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PermissionRequest",
            "Notification",
            "PostToolUse",
            "PostToolUseFailure",
            "SubagentStop",
            "Stop",
            "StopFailure",
            "SessionEnd",
        ],
        AgentKind::Codex => &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PermissionRequest",
            "PostToolUse",
            "Stop",
            "Interrupt",
            "SessionEnd",
        ],
        AgentKind::Gemini => &[
            "SessionStart",
            "BeforeAgent",
            "BeforeTool",
            "Notification",
            "AfterTool",
            "AfterAgent",
            "SessionEnd",
        ],
    }
}

pub(super) fn hooks_path(kind: AgentKind, settings: &Path) -> PathBuf {
    settings.join(match kind {
        AgentKind::Claude => "skills/donedeck/hooks/hooks.json",
        AgentKind::Codex => "hooks.json",
        AgentKind::Gemini => "extensions/donedeck/hooks/hooks.json",
    })
}

/// Claude takes a plugin and Gemini an extension, so those files are wholly ours. Codex's two are
/// the person's, and what is given here has to be merged into them.
pub(super) fn files(kind: AgentKind, settings: &Path, program: &str) -> Vec<Edit> {
    let file = |path: &str, content: String| Edit {
        path: settings.join(path),
        content: Some(content),
    };
    let mut hooks = Map::new();
    for event in events(kind) {
        hooks.insert(
            (*event).to_owned(),
            json!([{"hooks": [handler(kind, event, program)]}]),
        );
    }
    let hooks = Edit {
        path: hooks_path(kind, settings),
        content: Some(pretty(&json!({"hooks": hooks}))),
    };
    let servers = json!({NAME: {"command": program, "args": ["mcp"]}});
    let mut manifest = json!({
        "name": NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Shows this agent and its prompts in the donedeck cockpit",
    });
    match kind {
        AgentKind::Claude => vec![
            hooks,
            file(
                "skills/donedeck/.mcp.json",
                pretty(&json!({"mcpServers": servers})),
            ),
            file(
                "skills/donedeck/.claude-plugin/plugin.json",
                pretty(&manifest),
            ),
        ],
        AgentKind::Codex => vec![hooks, file("config.toml", codex_server(program))],
        AgentKind::Gemini => {
            manifest["mcpServers"] = servers;
            vec![
                hooks,
                file(
                    "extensions/donedeck/gemini-extension.json",
                    pretty(&manifest),
                ),
                // Gemini ignores what an extension's own policies allow.
                file("policies/donedeck.toml", gemini_policy()),
            ]
        }
    }
}

pub(super) fn handler(kind: AgentKind, event: &str, program: &str) -> Value {
    // Once the program is removed, the hook succeeds in silence. `exec` lets signals reach it.
    let program = shell_word(program);
    let command = format!("test -x {program} || exit 0; exec {program} hook {kind}");
    let mut handler = json!({"type": "command", "command": command});
    if kind == AgentKind::Claude && event == "PermissionRequest" {
        handler["timeout"] = A_WEEK_IN_SECONDS.into();
    }
    handler
}

/// The program that a handler runs, if the handler is ours.
pub(super) fn program_of(kind: AgentKind, handler: &Value) -> Option<PathBuf> {
    let words = shlex::split(handler["command"].as_str()?)?;
    match words.as_slice() {
        [.., exec, program, hook, agent]
            if exec == "exec" && hook == "hook" && *agent == kind.to_string() =>
        {
            Some(program.into())
        }
        _ => None,
    }
}

/// The program that our hooks in this file run, if it has any.
pub(super) fn program_in(kind: AgentKind, hooks: &str) -> Option<PathBuf> {
    let file: Value = serde_json::from_str(hooks.trim_start_matches('\u{feff}')).ok()?;
    let groups = file["hooks"]["SessionStart"].as_array()?.iter();
    let mut handlers = groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten();
    handlers.find_map(|handler| program_of(kind, handler))
}

pub(super) fn codex_server(program: &str) -> String {
    let program = toml_edit::Value::from(program);
    // `finish` runs the tests, and Codex gives up on a tool after a minute.
    let mut text = format!(
        "[mcp_servers.{NAME}]\ncommand = {program}\nargs = [\"mcp\"]\ntool_timeout_sec = 3600\n\
         env = {{ {CODEX_MARK} = \"1\" }}\nenv_vars = [\"CODEX_HOME\"]\n"
    );
    for tool in HARMLESS_TOOLS {
        text += &format!("tools.{tool}.approval_mode = \"approve\"\n");
    }
    text
}

fn gemini_policy() -> String {
    let rule = |tool| {
        format!(
            "[[rule]]\nmcpName = \"{NAME}\"\ntoolName = \"{tool}\"\ndecision = \"allow\"\npriority = 100\n"
        )
    };
    HARMLESS_TOOLS.map(rule).join("\n")
}

pub(super) fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}
