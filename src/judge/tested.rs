//! `tested`, and each added check: did its command last pass on exactly this content?

use super::Verdict;
use crate::model::{Reading, Run};
use crate::text::first_few;

/// `ruled` is the command that the rules ask for. `content` is only taken if there is a run to compare it with.
pub fn tested(run: Reading<Option<&Run>>, ruled: Option<&str>, content: impl FnOnce() -> Reading<String>) -> Verdict {
    const VERIFY: &str = "donedeck verify";
    let first_run = if ruled.is_some() { VERIFY } else { "donedeck verify \"COMMAND\"" };
    let run = match run {
        Ok(Some(run)) => run,
        Ok(None) => return Verdict::queued("not run yet", first_run),
        Err(why) => return Verdict::unknown(why.to_string(), first_run),
    };
    let command = run.command_line();
    if let Some(ruled) = ruled.filter(|ruled| !run.commands.iter().any(|ran| ran == ruled)) {
        return Verdict::queued(format!("the command changed from `{command}` to `{ruled}`"), VERIFY);
    }
    let same = match content() {
        Ok(content) => content == run.content,
        Err(why) => return why.into(),
    };
    if same && run.exit != 0 {
        Verdict::fail(format!("`{command}` exited with {}", run.exit), "mend what fails, then donedeck verify")
    } else if !run.spoiled_by.is_empty() {
        let evidence = format!("{} changed while `{command}` ran", first_few(&run.spoiled_by));
        Verdict::queued(evidence, "donedeck verify again; have git ignore what the command writes")
            .items(run.spoiled_by.clone())
    } else if same {
        Verdict::pass(format!("`{command}` passed on this content"))
    } else {
        let outcome = if run.exit == 0 { "passed".to_owned() } else { format!("exited with {}", run.exit) };
        Verdict::queued(format!("files changed since `{command}` {outcome}"), VERIFY)
    }
}

/// Whether a command is made only of things that cannot fail, and so verifies nothing.
pub fn proves_nothing(command: &str) -> bool {
    simple_commands(command).iter().all(|simple| {
        let Some(words) = shlex::split(simple) else { return false };
        // Assignments and redirections may stand before the program, or alone.
        let mut words = words.iter().map(String::as_str).skip_while(|word| word.contains(['=', '>']));
        match (words.next().and_then(|program| program.rsplit('/').next()), words.next()) {
            (None | Some("true" | ":" | "echo" | "printf"), _) => true,
            (Some("exit"), code) => matches!(code, None | Some("0")),
            _ => false,
        }
    })
}

/// Splits at the shell's operators outside quotes, and drops comments.
fn simple_commands(command: &str) -> Vec<String> {
    let (mut commands, mut current, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = command.chars();
    while let Some(c) = chars.next() {
        let starts_word = current.chars().last().is_none_or(char::is_whitespace);
        match (quote, c) {
            (None, '#') if starts_word => {
                chars.by_ref().find(|&c| c == '\n');
                commands.push(std::mem::take(&mut current));
            }
            (None, '&') if current.ends_with('>') || chars.as_str().starts_with('>') => current.push(c),
            (None, '{' | '}') if current.trim().is_empty() => {}
            (None, ';' | '&' | '|' | '(' | ')' | '\n') => commands.push(std::mem::take(&mut current)),
            (None | Some('"'), '\\') => current.extend([c].into_iter().chain(chars.next())),
            _ => {
                quote = match quote {
                    None => Some(c).filter(|c| matches!(c, '"' | '\'')),
                    open => open.filter(|&open| open != c),
                };
                current.push(c);
            }
        }
    }
    commands.push(current);
    commands
}
