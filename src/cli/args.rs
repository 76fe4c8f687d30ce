//! The commands and their flags. The doc comments here are the help.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::model::{AgentKind, Outcome};

/// The examples under a command's help.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => { concat!("Examples:", $("\n  ", $line),+) };
}

/// A cockpit for people who supervise coding agents in a git repository
#[derive(Debug, Parser)]
#[command(name = "donedeck", version, after_help = examples![
    "donedeck                  # the cockpit; acts as --once if stdout is not a terminal",
    "donedeck demo             # the same, on a throwaway repository",
    "donedeck --once --line    # for a status bar",
    "donedeck --once --since origin/main --only no-new-debt    # for CI",
])]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: View,
    /// Work in the checkout that holds DIR; repeat it to show several repositories
    #[arg(
        short = 'C',
        long,
        global = true,
        value_name = "DIR",
        display_order = 100
    )]
    pub repo: Vec<PathBuf>,
    /// Measure from this commit and its date, not from the start of the task
    #[arg(long, global = true, value_name = "REV", display_order = 100)]
    pub since: Option<String>,
}

#[derive(Debug, Default, PartialEq, Args)]
pub struct View {
    /// Print the four panes and exit: 0 if every question passes, 10 if one fails, else 11
    #[arg(long)]
    pub once: bool,
    /// Print them as JSON
    #[arg(long)]
    pub json: bool,
    /// Print one line for a status bar
    #[arg(long, conflicts_with = "json")]
    pub line: bool,
    /// Ask just these done questions, and read no more than they need
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    pub only: Option<Vec<String>>,
    /// Judge the other checkouts too
    #[arg(long)]
    pub all: bool,
    /// Read the open pull requests from the forge first
    #[arg(long)]
    pub refresh: bool,
    /// The cockpit's theme: terminal, dark, light, mono or one of your own
    #[arg(long, value_name = "NAME")]
    pub theme: Option<String>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the cockpit on a throwaway repository
    #[command(after_help = examples!["donedeck demo", "donedeck demo --once"])]
    Demo(View),
    /// Print the status line, and again whenever it changes
    #[command(after_help = examples!["donedeck watch", "donedeck watch --json | jq --unbuffered -c .blocking"])]
    Watch(Watch),
    /// Start a task; its work is measured from now
    #[command(after_help = examples!["donedeck start \"fix the callback\" --scope lib/auth,test/auth"])]
    Start(Start),
    /// Change the scope of the active task
    #[command(subcommand, after_help = examples!["donedeck scope add docs"])]
    Scope(Scope),
    /// Ask a person, and answer what was asked
    #[command(subcommand, after_help = examples![
        "donedeck question add \"Keep the old URL?\"",
        "donedeck question resolve 1 --answer \"Yes, until 4.0\"",
    ])]
    Question(Question),
    /// Answer the prompt at which an agent waits
    #[command(after_help = examples![
        "donedeck reply p-3fa9c1 --answer Keep",
        "donedeck reply p-3fa9c1 --deny --answer \"Use the staging database\"",
    ])]
    Reply(ReplyTo),
    /// Send a message to this checkout's agent
    #[command(after_help = examples!["donedeck tell \"Rebase on main first\"", "donedeck -C ../billing tell - < review.md"])]
    Tell {
        /// The message; - reads stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Run the verify command and the added checks, and record the results
    #[command(after_help = examples!["donedeck verify \"make test\"", "donedeck verify    # the same command again"])]
    Verify {
        /// Run as well as the repository's command; by default the last one used here
        command: Option<String>,
    },
    /// Say whether the gates would let the task finish
    #[command(after_help = examples!["donedeck check", "donedeck check --json | jq .blocking"])]
    Check {
        /// Print the JSON document
        #[arg(long)]
        json: bool,
    },
    /// End the task with an outcome; only `completed` can be refused
    #[command(after_help = examples![
        "donedeck finish --outcome completed --verify-command \"make test\"",
        "donedeck finish --outcome blocked --note why.md",
    ])]
    Finish(Finish),
    /// Accept what the done questions list now; only a person may
    #[command(after_help = examples![
        "donedeck accept    # whatever waits for a person",
        "donedeck -C ../billing accept scope --note \"The lockfile had to change\"",
    ])]
    Accept(Accept),
    /// Store the note on stdin for whoever goes on
    #[command(after_help = examples!["donedeck handover --close < note.md"])]
    Handover {
        /// End the task as handed_over
        #[arg(long)]
        close: bool,
    },
    /// Work with the forge's pull requests
    #[command(subcommand, after_help = examples!["donedeck prs refresh"])]
    Prs(Prs),
    /// Print the work of a checkout or a branch as a patch, uncommitted and untracked files included
    #[command(after_help = examples!["donedeck diff fix-wrap", "donedeck diff ../spike | git apply"])]
    Diff {
        /// A branch, or the path of a worktree; by default this checkout
        name: Option<String>,
    },
    /// Verify a checkout's work together with the trunk, and merge it there
    #[command(after_help = examples!["donedeck land fix-wrap --dry-run", "donedeck land --ready --squash", "donedeck land docs --anyway --note \"the trunk is red\""])]
    Land(Land),
    /// Remove branches and worktrees that are safe to remove
    #[command(after_help = examples!["donedeck clean --landed --dry-run", "donedeck clean typo ../spike"])]
    Clean(Clean),
    /// Show what happened in this checkout, newest last
    #[command(after_help = examples!["donedeck history | tail"])]
    History {
        /// Print a JSON array, one event a line
        #[arg(long)]
        json: bool,
    },
    /// Check the records, the rules, git, watching and the forge settings
    #[command(after_help = examples!["donedeck doctor"])]
    Doctor,
    /// Serve a coding agent its tools over MCP, on stdin and stdout
    #[command(after_help = examples!["codex mcp add deck -- donedeck mcp"])]
    Mcp,
    /// Answer a coding agent's hook
    #[command(subcommand, after_help = examples!["echo {} | donedeck hook stop"])]
    Hook(Hook),
    /// Serve the JSON document on 127.0.0.1, and print its URL
    #[command(after_help = examples!["donedeck serve", "donedeck serve --port 7411"])]
    Serve {
        /// The port; by default any that is free
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Connect coding agents, so that their own questions and prompts reach the inbox
    #[command(after_help = examples![
        "donedeck setup --install    # every agent that is found",
        "donedeck setup claude       # only print what that would add",
    ])]
    Setup(Setup),
    /// Print the completion script for a shell
    #[command(after_help = examples!["donedeck completions fish > ~/.config/fish/completions/donedeck.fish"])]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct Watch {
    /// Print the JSON document, on one line
    #[arg(long)]
    pub json: bool,
    /// Count and list the other checkouts' done questions too
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Args)]
pub struct Start {
    /// What the task is to do; - reads stdin
    pub title: String,
    /// The files and folders that it may touch, from the root; by default all
    #[arg(long, value_name = "PATH,…", value_delimiter = ',')]
    pub scope: Vec<String>,
    /// Who does it; by default $USER
    #[arg(long, value_name = "NAME")]
    pub owner: Option<String>,
    /// The kind of work; by default implementation
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum Scope {
    /// Widen the scope, on the record
    #[command(after_help = examples!["donedeck scope add docs lib/mail"])]
    Add {
        /// Files and folders, from the root
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Question {
    /// Open a question and print its id
    #[command(after_help = examples![
        "donedeck question add \"Keep the old URL?\"",
        "donedeck question add \"Which database?\" --option Postgres --option SQLite",
        "donedeck question add \"Keep the old URL?\" --wait --timeout 600",
    ])]
    Add {
        /// The question; - reads stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// An answer to propose; give it once for each
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        option: Vec<String>,
        /// Sleep until it is resolved, and print the answer in place of the id
        #[arg(long)]
        wait: bool,
        /// With --wait, give up after this long, with exit code 11
        #[arg(long, requires = "wait", value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// Sleep until a question is resolved, and print the answer
    #[command(after_help = examples!["donedeck question wait q-3fa9c1", "donedeck question wait \"old URL\" --timeout 600"])]
    Wait {
        /// Its id, or a piece of its text, which means the newest open match if there is one
        #[arg(allow_hyphen_values = true, value_name = "ID|TEXT")]
        which: String,
        /// Give up after this long, with exit code 11
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// List the open questions of this checkout
    #[command(after_help = examples!["donedeck question list", "donedeck question list --all --json"])]
    List(List),
    /// Answer a question
    #[command(after_help = examples![
        "donedeck question resolve q-3fa9c1 --answer \"Yes, until 4.0\"",
        "donedeck question resolve \"old URL\" --answer - < answer.txt",
    ])]
    Resolve {
        /// Its number, its id (also of another worktree's question) or a piece of its text
        #[arg(allow_hyphen_values = true, value_name = "N|ID|TEXT")]
        which: String,
        /// The answer; - reads stdin
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        answer: String,
    },
}

#[derive(Debug, Args)]
pub struct List {
    /// Add the resolved ones
    #[arg(long)]
    pub all: bool,
    /// Only those that this task asked
    #[arg(long, value_name = "ID")]
    pub task: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct Finish {
    /// How the task ended
    #[arg(long, required_unless_present = "check", value_parser = outcome(), ignore_case = true)]
    pub outcome: Option<Outcome>,
    /// Run as well as the repository's command; by default the last one used here
    #[arg(long, value_name = "COMMAND")]
    pub verify_command: Option<String>,
    /// Keep this file as the task's closing note; - reads stdin
    #[arg(long, value_name = "FILE")]
    pub note: Option<PathBuf>,
    /// Finish nothing: act as `check`, but exit 0 if there is no task
    #[arg(long)]
    pub check: bool,
    /// With --check, print the JSON document
    #[arg(long, requires = "check")]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct Accept {
    /// The done questions; by default those that wait for a person
    #[arg(value_name = "ID", value_delimiter = ',')]
    pub ids: Vec<String>,
    /// Why, for the history; - reads stdin
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum Prs {
    /// Read the open pull requests from the forge
    #[command(after_help = examples!["donedeck prs refresh"])]
    Refresh,
}

#[derive(Debug, Subcommand)]
pub enum Hook {
    /// Send an agent back to work if a done question fails; always exits 0
    #[command(after_help = examples!["echo '{\"cwd\": \"../billing\"}' | donedeck hook stop"])]
    Stop,
    /// Take any event of Claude Code; always exits 0
    #[command(after_help = examples!["echo {} | donedeck hook claude"])]
    Claude,
    /// Take any event of Codex; always exits 0
    #[command(after_help = examples!["echo {} | donedeck hook codex"])]
    Codex,
    /// Take any event of Gemini CLI; always exits 0
    #[command(after_help = examples!["echo {} | donedeck hook gemini"])]
    Gemini,
    /// Pass replies on to Codex's daemon for the rest of a turn; `hook codex` starts this
    #[command(hide = true, after_help = examples!["donedeck hook relay codex-3fa9c1d204b7"])]
    Relay {
        /// The id of the agent
        agent: String,
    },
}

#[derive(Debug, Args)]
pub struct Setup {
    /// The agent; by default every one that is found
    #[arg(ignore_case = true)]
    pub agent: Option<AgentKind>,
    /// Connect it, for all of your repositories
    #[arg(long, conflicts_with = "uninstall")]
    pub install: bool,
    /// Undo that
    #[arg(long)]
    pub uninstall: bool,
}

#[derive(Debug, Args)]
pub struct ReplyTo {
    /// The prompt's id, which --once shows
    pub id: String,
    /// The answer, once for each question, or the reason for --deny; - reads stdin
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT", required_unless_present_any = ["allow", "deny"])]
    pub answer: Vec<String>,
    /// Grant a permission, or approve a plan
    #[arg(long, conflicts_with_all = ["deny", "answer"])]
    pub allow: bool,
    /// Refuse it
    #[arg(long)]
    pub deny: bool,
}

#[derive(Debug, Args)]
pub struct Land {
    /// A branch, or the path of a worktree
    #[arg(value_name = "NAME", required_unless_present = "ready")]
    pub name: Option<String>,
    /// Take each linked worktree that is ready and has no active task, in turn
    #[arg(long, conflicts_with_all = ["name", "anyway"])]
    pub ready: bool,
    /// Give the trunk one commit; git config donedeck.land squash makes this the default
    #[arg(long)]
    pub squash: bool,
    /// Say what would land, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Land committed work whose questions do not pass, and run nothing; only a person may
    #[arg(long)]
    pub anyway: bool,
    /// Why, for the history
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
}

#[derive(Debug, Args)]
pub struct Clean {
    /// Branches, or paths of worktrees; a branch goes together with its worktree
    #[arg(value_name = "NAME", required_unless_present = "landed", conflicts_with_all = ["landed", "all"])]
    pub names: Vec<String>,
    /// Take all that are new since the start and safe to remove; with no start, the worktrees
    #[arg(long)]
    pub landed: bool,
    /// With --landed, take older ones too
    #[arg(long)]
    pub all: bool,
    /// Say what would go, and remove nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Move ignored files, such as .env, to the archive
    #[arg(long)]
    pub with_ignored: bool,
}

fn outcome() -> impl TypedValueParser<Value = Outcome> {
    PossibleValuesParser::new(Outcome::ALL.map(Outcome::name))
        .try_map(|name| Outcome::named(&name.to_lowercase()).ok_or("it is no outcome"))
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    typed
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it is no number of seconds")
}
