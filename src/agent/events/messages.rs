//! Gives the person's messages to an agent at the start or the end of a turn.

use super::Hook;
use crate::model::{Delivery, Message};

impl Hook<'_> {
    /// The messages that the agent is to be given now. They count as arrived from here on.
    pub(super) fn take_messages(&mut self) -> Option<String> {
        // A script's one-off run in the same checkout is not who they are for.
        if !self.is_attended() {
            return None;
        }
        let mut texts = Vec::new();
        let is_recorded = self.change_messages(|hook, messages| {
            for message in messages
                .iter_mut()
                .filter(|it| it.delivery != Delivery::Arrived)
            {
                if hook.is_in_the_prompt(message) {
                    message.delivery = Delivery::Arrived;
                } else if hook.is_ours_to_deliver(message) {
                    message.delivery = Delivery::Arrived;
                    texts.push(message.text.clone());
                }
            }
        });
        let from = "The person who supervises you sent this message through donedeck:";
        // What cannot be marked as arrived would block every stop from now on.
        (is_recorded && !texts.is_empty()).then(|| format!("{from}\n\n{}", texts.join("\n\n")))
    }

    /// Once the turn is over, the agent's own last message is the better news.
    pub(super) fn forget_arrived_messages(&mut self) {
        self.change_messages(|_, messages| messages.retain(|it| it.delivery != Delivery::Arrived));
    }

    /// It was pasted, or came through the agent's own queue.
    fn is_in_the_prompt(&self, message: &Message) -> bool {
        let words = |text: &str| format!(" {} ", Vec::from_iter(text.split_whitespace()).join(" "));
        let prompt = self
            .event
            .prompt
            .as_deref()
            .filter(|_| self.event.begins_turn());
        prompt.is_some_and(|prompt| words(prompt).contains(&words(&message.text)))
    }

    fn is_ours_to_deliver(&self, message: &Message) -> bool {
        match &message.delivery {
            Delivery::Waiting => true,
            Delivery::Queued { agent } => self.roster.agent(agent).is_none(),
            Delivery::Arrived => false,
        }
    }

    /// False if a change could not be written.
    fn change_messages(&mut self, mut edit: impl FnMut(&Self, &mut Vec<Message>)) -> bool {
        let mut is_recorded = true;
        for root in self.place.clone().roots() {
            // Nearly always there are none, and then nothing is locked or written.
            if self.roster.messages(root).is_ok_and(|all| all.is_empty()) {
                continue;
            }
            let changed = self
                .roster
                .change_messages(root, |messages| edit(self, messages));
            is_recorded &= self.tolerate(changed).is_some();
        }
        is_recorded
    }
}
