//! Carries out what `update` asks for. Whatever may take time gets a thread.

use std::thread;

use rustix::process::{Signal, kill_current_process_group};

use super::{Cockpit, Feed, Message, programs, work};
use crate::error::{Doing, Result};
use crate::ops::{self, Checkout, Stop};
use crate::tui::{Effect, Event};

impl Cockpit {
    pub(super) fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Quit => self.ending = true,
            Effect::Suspend => {
                self.screen.release();
                let stopped = kill_current_process_group(Signal::TSTP).doing("suspend");
                self.ending |= self.screen.take().is_err();
                self.report(stopped);
            }
            Effect::Redraw => {
                self.ending |= self.screen.forget().is_err();
                self.draw_soon();
            }
            Effect::Reread => self.feed.live.reread(),
            Effect::Visit(path) => self.feed.live.visit(&path),
            Effect::SurveyOlder => self.feed.live.survey_older(),
            Effect::Switch(path) => match Feed::start(&path, self.since.clone()) {
                Ok(feed) => self.feed = feed,
                Err(error) => self.handle(Event::NotSwitched(error)),
            },
            Effect::Write {
                from,
                subject,
                fields,
            } => self.spawn(move || {
                let written = work::write(&from, &subject, &fields);
                Event::Written(subject, written)
            }),
            Effect::Run(checkout, order) => {
                self.stop = Stop::default();
                let (stop, output) = (self.stop.clone(), self.output.clone());
                // The end goes the same way as the lines, or it could overtake them.
                let send = move |event| drop(output.blocking_send(event));
                thread::spawn(move || {
                    send(work::run(&checkout, order, &stop, &mut |it| {
                        send(Event::Progress(it))
                    }))
                });
            }
            Effect::Stop => self.stop.stop(),
            Effect::Plan(from, name) => self.spawn(move || {
                let removal =
                    Checkout::open(&from).and_then(|checkout| ops::plan_removal(&checkout, &name));
                Event::Planned(name, removal)
            }),
            Effect::Remove {
                from,
                removal,
                with_ignored,
            } => self.spawn(move || {
                Event::Removed(
                    Checkout::open(&from)
                        .and_then(|checkout| ops::remove(&checkout, &removal, with_ignored)),
                )
            }),
            Effect::History(checkout) => {
                self.spawn(move || Event::History(work::recent_history(&checkout)))
            }
            Effect::Observe { from, asked } => {
                let (max_age, post) = (self.config.refresh.filter(|_| !asked), self.post.clone());
                let tell = move |doing| {
                    drop(post.send(Message::Event(Event::ForgeProgress(doing).into())))
                };
                self.spawn(move || Event::ForgeDone(work::observe(&from, max_age, tell)));
            }
            Effect::Edit(candidates) => match programs::first_file(candidates) {
                Ok((path, line)) => {
                    self.lend(move || programs::edit(&path, line).err().map(Event::Failed))
                }
                Err(error) => self.report(Err(error)),
            },
            Effect::Compose(text) => {
                self.lend(move || Some(Event::Composed(programs::compose(&text))))
            }
            Effect::Browse(url) => self.spawn(move || Event::Browsed(programs::browse(&url))),
            Effect::Copy(text) => self.ending |= self.screen.copy(&text).is_err(),
            Effect::Notify(text) => {
                self.ending |= self.config.bell && self.screen.ring().is_err();
                self.ending |= self.config.notices && self.screen.notify(&text).is_err();
            }
        }
    }

    fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.handle(Event::Failed(error));
        }
    }

    fn spawn(&self, work: impl FnOnce() -> Event + Send + 'static) {
        let post = self.post.clone();
        thread::spawn(move || post.send(Message::Event(work().into())).ok());
    }

    /// Gives the terminal to a program. The loop goes on without it, so runs and signals are still served.
    fn lend(&mut self, program: impl FnOnce() -> Option<Event> + Send + 'static) {
        if self.screen.is_ours() {
            self.screen.release();
            let post = self.post.clone();
            thread::spawn(move || post.send(Message::Returned(program().map(Box::new))).ok());
        }
    }
}
