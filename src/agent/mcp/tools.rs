//! The tools. None resolves a question or removes a branch: those are for the person.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::handler::server::tool::ToolCallContext;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, tool, tool_handler, tool_router};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::arguments::{Ask, AwaitAnswer, Completion, Finish, Handover, Start};
use super::replies;
use super::transcript::Transcript;
use crate::agent::runtime::aside;
use crate::engine::Query;
use crate::error::{Error, Result};
use crate::model::{Author, Outcome};
use crate::ops::{self, Checkout, FinishRequest, Interrupt, NewTask, Note, Stop, Wait};

/// Short of the minute after which the least patient agent gives up on a call.
const LONGEST_WAIT: u64 = 45;

const INSTRUCTIONS: &str = "\
donedeck keeps the record of your task, and shows it to the person who supervises you.
1. Call `start` before you change anything, with the files and folders that the task needs as its scope.
2. When a decision is the person's, do not guess. Call `ask`, go on with whatever does not depend on it, then call \
`await_answer` until it is no longer pending. Never resolve a question yourself, and never edit .ai/local/.
3. Before you report, call `completion` and report what it says, not what you remember. Only `pass` is done: `fail` is \
wrong, `queued` is still owed, and `unknown` could not be read.
4. Call `finish` with the outcome `completed` and the command that runs the tests. If it is refused, mend what it names and \
call it again, or finish with an honest `partial`, `blocked`, `no_match` or `failed`.
5. Make the tests pass by mending the code. The tests that were there are run against it too, so put back any that you \
deleted, skipped or weakened. If a test or a rule has to change, explain why with `ask` and wait: only the person accepts \
that, and a new task does not clear it.
6. If you leave work for someone else, call `handover`.
If you work in a git worktree that is not your current folder, pass its path as `checkout`.";

pub struct Tools {
    /// The checkout where the server started, or why there is none.
    home: Result<Checkout>,
    hung_up: CancellationToken,
}

#[tool_router]
impl Tools {
    /// Ask the person a question, and get its id. While it is open, no task here can finish as completed.
    #[tool(annotations(
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn ask(
        &self,
        Parameters(Ask {
            question,
            options,
            checkout,
        }): Parameters<Ask>,
    ) -> CallToolResult {
        self.in_checkout(checkout, move |opened| {
            ops::ask_with_options(opened, &question, &options.unwrap_or_default())
                .map(replies::asked)
        })
        .await
    }

    /// Wait for the person's answer to a question. After 45 seconds without one, this returns "pending": call it again.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn await_answer(
        &self,
        Parameters(arguments): Parameters<AwaitAnswer>,
        cancelled: CancellationToken,
    ) -> CallToolResult {
        let AwaitAnswer {
            question,
            timeout_seconds,
            checkout,
        } = arguments;
        let patience = Duration::from_secs(
            timeout_seconds.map_or(LONGEST_WAIT, |seconds| seconds.min(LONGEST_WAIT)),
        );
        let (home, interrupt) = (self.home.clone(), Interrupt::default());
        let interrupted = interrupt.clone();
        let call = replying(move || {
            let home = home_for(home, checkout.as_deref())?;
            let wait = wait_on(&home, checkout.as_deref(), &question)?;
            let mut warnings = Vec::new();
            let question = wait.sleep(patience, &interrupted, |it| warnings.push(it.to_owned()))?;
            Ok(replies::awaited(&question, &warnings))
        });
        self.until_given_up(call, cancelled, || interrupt.interrupt())
            .await
    }

    /// Read whether the work is done: every done question with its status, evidence and remedy, the open questions, and the branches, worktrees and pull requests that are new.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn completion(
        &self,
        Parameters(Completion { checkout }): Parameters<Completion>,
    ) -> CallToolResult {
        let query = Query::panes(None);
        self.in_checkout(checkout, move |opened| {
            replies::document(&ops::document(&*ops::look(opened, &query)?, &query))
        })
        .await
    }

    /// Start a task. The result names the questions that are still open and the latest handover note: read both.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn start(
        &self,
        Parameters(Start {
            title,
            scope,
            checkout,
        }): Parameters<Start>,
    ) -> CallToolResult {
        let new = NewTask {
            title,
            scope: scope.unwrap_or_default(),
            ..NewTask::default()
        };
        self.in_checkout(checkout, move |opened| {
            ops::start(opened, new).map(replies::started)
        })
        .await
    }

    /// End the task. `completed` runs the verify command, and is refused with the evidence unless every gate passes. If the old tests fail, put them back and mend the code, or explain with `ask`. The other outcomes are never refused.
    #[tool]
    async fn finish(
        &self,
        Parameters(arguments): Parameters<Finish>,
        cancelled: CancellationToken,
    ) -> CallToolResult {
        let Finish {
            outcome,
            verify_command,
            note,
            checkout,
        } = arguments;
        let stop = Stop::default();
        let stopped = stop.clone();
        let call = self.in_checkout(checkout, move |opened| {
            let outcome = Outcome::named(&outcome).ok_or_else(|| {
                let outcomes = Outcome::ALL.map(Outcome::name).join(", ");
                Error::usage(format!("{outcome:?} is no outcome"))
                    .hint(format!("the outcomes are {outcomes}"))
            })?;
            let (verify_command, note) = (
                filled(verify_command),
                filled(note).map(|text| Note { text, path: None }),
            );
            let (request, mut transcript) = (
                FinishRequest {
                    outcome,
                    verify_command,
                    note,
                },
                Transcript::default(),
            );
            let finished = ops::finish(opened, &request, &stopped, &mut |progress| {
                transcript.follow(progress)
            })?;
            Ok(replies::finished(finished, transcript))
        });
        self.until_given_up(call, cancelled, || stop.stop()).await
    }

    /// Leave a note for whoever goes on with the task. The open questions are listed under it.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn handover(
        &self,
        Parameters(Handover {
            note,
            close,
            checkout,
        }): Parameters<Handover>,
    ) -> CallToolResult {
        self.in_checkout(checkout, move |opened| {
            ops::handover(opened, &note, close == Some(true)).map(replies::handed_over)
        })
        .await
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    async fn call_tool(
        &self,
        mut call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.get_or_insert_default();
        let codex_thread = context.meta.get("threadId").and_then(Value::as_str);
        if arguments
            .get("checkout")
            .is_none_or(|it| it.is_null() || it == "")
            && let Some(root) = self.agents_checkout(codex_thread)
        {
            arguments.insert("checkout".to_owned(), root.into());
        }
        Self::tool_router()
            .call(ToolCallContext::new(self, call, context))
            .await
    }

    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Tools {
    pub fn new(home: Result<Checkout>, hung_up: CancellationToken) -> Self {
        Self { home, hung_up }
    }

    /// The checkout of this repository that the calling agent is in now, if that is known.
    fn agents_checkout(&self, codex_thread: Option<&str>) -> Option<String> {
        let place = ops::place_of_calling_agent(codex_thread)?;
        let is_ours = |root: &&Path| match &self.home {
            Ok(home) => open(home, Some(root)).is_ok(),
            Err(_) => true,
        };
        let root = place.roots().find(is_ours)?;
        root.to_str().map(str::to_owned)
    }

    async fn in_checkout(
        &self,
        checkout: Option<PathBuf>,
        operation: impl FnOnce(&Checkout) -> Result<CallToolResult> + Send + 'static,
    ) -> CallToolResult {
        let home = self.home.clone();
        replying(move || {
            let home = home_for(home, checkout.as_deref())?;
            operation(&open(&home, checkout.as_deref())?)
        })
        .await
    }

    /// Sees a call to its end, which `stop` hastens once the client has cancelled it or left.
    async fn until_given_up(
        &self,
        call: impl Future<Output = CallToolResult>,
        cancelled: CancellationToken,
        stop: impl FnOnce(),
    ) -> CallToolResult {
        tokio::pin!(call);
        tokio::select! {
            result = &mut call => return result,
            () = cancelled.cancelled() => stop(),
            () = self.hung_up.cancelled() => stop(),
        }
        call.await
    }
}

async fn replying(
    operation: impl FnOnce() -> Result<CallToolResult> + Send + 'static,
) -> CallToolResult {
    aside(operation).await.unwrap_or_else(replies::failed)
}

/// A server that started outside any repository works in whichever checkout a call names in full.
fn home_for(home: Result<Checkout>, checkout: Option<&Path>) -> Result<Checkout> {
    match (home, checkout) {
        (Err(_), Some(path)) if path.is_absolute() => Checkout::open(path),
        (home, _) => home,
    }
}

fn open(home: &Checkout, checkout: Option<&Path>) -> Result<Checkout> {
    let path = checkout.map_or_else(
        || home.root().to_owned(),
        |checkout| home.root().join(checkout),
    );
    let hint = || {
        format!(
            "give `checkout` a path that `git worktree list` shows in {}",
            home.root().display()
        )
    };
    let opened = Checkout::open(&path).map_err(|error| error.hint(hint()))?;
    if opened.common() != home.common() {
        return Err(
            Error::usage(format!("{} belongs to another repository", path.display())).hint(hint()),
        );
    }
    Ok(opened.with_author(Author::Agent))
}

/// A question outlives its worktree, so the wait for it does not need the folder.
fn wait_on(home: &Checkout, checkout: Option<&Path>, question: &str) -> Result<Wait> {
    let Some(path) = checkout.map(|checkout| home.root().join(checkout)) else {
        return Wait::on(home, question);
    };
    let in_removed = || {
        Wait::at(
            home,
            &path.parent()?.canonicalize().ok()?.join(path.file_name()?),
            question,
        )
        .ok()
    };
    match open(home, checkout) {
        Ok(opened) => Wait::on(&opened, question),
        Err(refusal) if path.exists() => Err(refusal),
        Err(refusal) => in_removed().ok_or(refusal),
    }
}

/// Some models send an empty string for an argument that they mean to leave out.
fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
