//! Telling a verify command from one that only stands in for it.

/// Whether a command is made only of things that cannot fail, and so verifies nothing.
pub fn proves_nothing(command: &str) -> bool {
    simple_commands(command).iter().all(|simple| {
        let Some(words) = shlex::split(simple) else {
            return false;
        };
        // Assignments and redirections may stand before the program, or alone.
        let mut words = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| word.contains(['=', '>']));
        match (
            words.next().and_then(|program| program.rsplit('/').next()),
            words.next(),
        ) {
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
            (None, '&') if current.ends_with('>') || chars.as_str().starts_with('>') => {
                current.push(c)
            }
            (None, '{' | '}') if current.trim().is_empty() => {}
            (None, ';' | '&' | '|' | '(' | ')' | '\n') => {
                commands.push(std::mem::take(&mut current))
            }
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
