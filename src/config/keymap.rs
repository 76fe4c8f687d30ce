//! Which key does what.

use super::chord::Chord;
use super::keys::{Action, BINDINGS, KeyContext};

#[derive(Clone, Debug)]
pub struct Keymap {
    bound: Vec<(Chord, Action)>,
    commands: Vec<OwnCommand>,
}

/// A command of the person's own, from `[[command]]`.
#[derive(Clone, Debug)]
pub struct OwnCommand {
    pub key: Chord,
    /// Shell text.
    pub command: String,
    pub name: String,
}

impl Default for Keymap {
    fn default() -> Self {
        let mut bound = Vec::new();
        for binding in BINDINGS {
            for key in binding.defaults.split_whitespace() {
                let chord = Chord::parse(key).expect("the table's own keys parse");
                bound.push((chord, binding.action));
            }
        }
        let commands = Vec::new();
        Self { bound, commands }
    }
}

impl Keymap {
    /// What a key does among the panes.
    pub fn action(&self, chord: Chord) -> Option<Action> {
        self.own_action(KeyContext::Panes, chord)
    }

    /// A context's own keys come first, and then those of the panes.
    pub fn action_in(&self, context: KeyContext, chord: Chord) -> Option<Action> {
        self.own_action(context, chord).or(self.action(chord))
    }

    fn own_action(&self, context: KeyContext, chord: Chord) -> Option<Action> {
        let mut bound = self.bound.iter();
        let found = bound.find(|(key, action)| *key == chord && action.context() == context);
        found.map(|&(_, action)| action)
    }

    pub fn chords(&self, action: Action) -> impl Iterator<Item = Chord> {
        let own = self.bound.iter().filter(move |(_, it)| *it == action);
        own.map(|&(chord, _)| chord)
    }

    /// The key to name in a sentence.
    pub fn label(&self, action: Action) -> String {
        match self.chords(action).next() {
            Some(chord) => chord.to_string(),
            None => format!("the key for {}", action.binding().name),
        }
    }

    pub fn commands(&self) -> &[OwnCommand] {
        &self.commands
    }

    pub fn command(&self, chord: Chord) -> Option<&OwnCommand> {
        self.commands.iter().find(|own| own.key == chord)
    }

    pub(super) fn unbind(&mut self, action: Action) {
        self.bound.retain(|&(_, bound)| bound != action);
    }

    pub(super) fn bind(&mut self, chord: Chord, action: Action) {
        self.free(action.context(), chord);
        self.bound.push((chord, action));
    }

    pub(super) fn add_command(&mut self, command: OwnCommand) {
        self.free(KeyContext::Panes, command.key);
        self.commands.push(command);
    }

    fn free(&mut self, context: KeyContext, chord: Chord) {
        self.bound
            .retain(|&(key, action)| key != chord || action.context() != context);
    }
}
