//! What differs between answering a real agent and answering for `test` or `run`.

use std::io;

use tenterhook::{Engine, Event, Verdict, Warning};
use tenterhook_core::audit::Judged;
use tenterhook_core::session::transcript::Transcript;

use super::memory::Memory;

/// Where an answer gets its hooks and its memory from.
pub trait Surroundings {
    /// Whether any hook could be in force. If not, a payload that cannot be read is let through.
    fn is_guarded(&self) -> bool;
    fn hooks(&self, event: &Event) -> Hooks;
    async fn run(&self, engine: &Engine, event: &Event) -> Verdict;
    /// Changes the memory of the event's conversation. Where that cannot be kept, the error says why.
    fn update<T>(&mut self, event: &Event, change: impl FnOnce(&mut Memory) -> T) -> (T, Option<io::Error>);
    /// Waits a moment if another entry is still judging an event of this conversation, and tells whether one was.
    fn wait_for_another(&mut self) -> bool;
    fn log(&self, judged: Judged) -> Result<(), Warning>;
    fn transcript(&self, _engine: &Engine, _event: &Event) -> Option<Transcript> {
        None
    }
}

pub struct Hooks {
    pub engine: Engine,
    /// What the user must be told about them.
    pub notices: Vec<Warning>,
}
