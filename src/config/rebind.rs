//! Puts the person's keys and commands in the place of the default keys.

use std::ops::Range;

use toml::Spanned;

use super::chord::Chord;
use super::document::{Document, Text, in_order};
use super::file::{CommandEntry, ConfigFile, Keys};
use super::keymap::{Keymap, OwnCommand};
use super::keys::{Action, BINDINGS, Group, KeyContext};
use crate::error::Result;

/// Without these there would be no way out.
const NEEDED: [Action; 3] = [Action::Quit, Action::Confirm, Action::Cancel];

struct Rebinding<'a> {
    document: &'a Document,
    keymap: Keymap,
    /// The keys that the file has given out so far, and to what.
    given: Vec<(Chord, KeyContext, String)>,
    /// The line since which a needed action has had no key, and that action.
    stranded: Option<(Range<usize>, Action)>,
}

/// A key that the person uses is taken from the action that had it.
pub fn keymap(file: &ConfigFile, document: &Document) -> Result<Keymap> {
    let mut rebinding = Rebinding {
        document,
        keymap: Keymap::default(),
        given: Vec::new(),
        stranded: None,
    };
    for (name, keys) in in_order(&file.keys) {
        rebinding.bind_action(name, keys)?;
        rebinding.look_for_stranded(name.span());
    }
    for entry in &file.command {
        rebinding.bind_command(entry)?;
        rebinding.look_for_stranded(entry.span());
    }
    if let Some((place, action)) = rebinding.stranded {
        let name = action.binding().name;
        let cause = format!("this leaves {name} without a key");
        return Err(document.wrong(place, cause, format!("give {name} another")));
    }
    Ok(rebinding.keymap)
}

impl Rebinding<'_> {
    fn bind_action(&mut self, name: &Spanned<String>, keys: &Keys) -> Result<()> {
        let Some(binding) = BINDINGS.iter().find(|it| it.name == name.get_ref()) else {
            let known = Vec::from_iter(BINDINGS.iter().map(|binding| binding.name));
            return Err(self.document.unknown(name, "action", &known));
        };
        let keys = match keys {
            Keys::One(key) => std::slice::from_ref(key),
            Keys::Several(keys) => keys,
            Keys::Other(_) => {
                let cause = format!("{} must be text in quotes, or a list of such", binding.name);
                return Err(self
                    .document
                    .wrong(name.span(), cause, "write \"1\" for the key 1"));
            }
        };
        let action = binding.action;
        let is_over_text =
            binding.group == Group::Dialog && !matches!(action, Action::Yes | Action::No);
        self.keymap.unbind(action);
        for key in keys {
            let chord = self.give(key, name.span(), action.context(), binding.name)?;
            if is_over_text && chord.types() {
                let cause = format!("{chord} is needed for typing");
                return Err(self.document.wrong(
                    name.span(),
                    cause,
                    "use a key such as \"ctrl-s\"",
                ));
            }
            self.keymap.bind(chord, action);
        }
        Ok(())
    }

    fn bind_command(&mut self, entry: &Spanned<CommandEntry>) -> Result<()> {
        let CommandEntry { key, command, name } = entry.get_ref();
        let command = command.as_ref().map_or("", Text::as_str);
        let (Some(key), Some(program)) = (key, command.split_whitespace().next()) else {
            return Err(self.document.wrong(
                entry.span(),
                "a [[command]] needs a key and a command",
                "below it, write lines such as key = \"L\" and command = \"lazygit\"",
            ));
        };
        let name = name.as_ref().map(Text::as_str).filter(|it| !it.is_empty());
        let name = name.unwrap_or(program);
        let key = self.give(key.as_str(), key.place(), KeyContext::Panes, name)?;
        self.keymap.add_command(OwnCommand {
            key,
            command: command.to_owned(),
            name: name.to_owned(),
        });
        Ok(())
    }

    /// Reads a key, and notes that it is given to `owner`.
    fn give(
        &mut self,
        key: &str,
        place: Range<usize>,
        context: KeyContext,
        owner: &str,
    ) -> Result<Chord> {
        let Some(chord) = Chord::parse(key) else {
            let hint = "keys read like \"a\", \"ctrl-d\", \"esc\" or \"f5\"";
            return Err(self
                .document
                .wrong(place, format!("{key:?} is not a key"), hint));
        };
        let mut given = self.given.iter();
        if let Some((.., other)) = given.find(|it| it.0 == chord && it.1 == context) {
            let cause = format!("{chord} is already the key for {other}");
            return Err(self
                .document
                .wrong(place, cause, "give each key to one action"));
        }
        self.given.push((chord, context, owner.to_owned()));
        Ok(chord)
    }

    /// A later line may still give the action a key.
    fn look_for_stranded(&mut self, place: Range<usize>) {
        let is_keyless = |action: &Action| self.keymap.chords(*action).next().is_none();
        let since = self.stranded.take().map_or(place, |(since, _)| since);
        self.stranded = NEEDED.into_iter().find(is_keyless).map(|it| (since, it));
    }
}
