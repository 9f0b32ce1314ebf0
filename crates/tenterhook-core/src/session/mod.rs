//! One conversation: everything about hooks that spans events.

mod background;
pub mod conversation;
mod events;
pub mod pairing;
mod stops;
mod terminal;

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use self::background::{Background, lock};
use self::conversation::{Conversation, Habits, Recalled, StopCap};
pub use self::events::ToolCall;
use crate::audit::{AuditLog, Judged};
use crate::base::json::Object;
use crate::config::HookSet;
use crate::config::hook::SourceKind;
use crate::config::loader::Loader;
use crate::config::mode::Mode;
use crate::engine::{Engine, Leftover, Scope};
use crate::event::table::{Boundary, Exports};
use crate::event::{Event, IdOrigin};
use crate::verdict::{Verdict, Warning};

/// One conversation. It holds what spans events, so that an agent's loop need not.
///
/// It is cheap to clone, and any number of events may run at once. Call [`Session::end`] when the conversation is
/// over; dropping the last clone ends the background hooks too, but runs no `SessionEnd` hook.
#[derive(Clone)]
pub struct Session(Arc<Inner>);

struct Inner {
    engine: Engine,
    id: String,
    state: Mutex<State>,
    background: Background,
    /// It outlasts `state`, since the end of a session is logged too.
    log: Mutex<Option<Arc<Logger>>>,
}

struct Logger {
    log: AuditLog,
    host: String,
}

#[derive(Default)]
struct State {
    /// Added to every event that lacks them.
    fields: Object,
    conversation: Conversation,
    guests: Vec<Guest>,
    /// What hooks have left in `CLAUDE_ENV_FILE`.
    session_exports: String,
    directory_exports: String,
}

/// The hooks of a skill or subagent that is at work.
struct Guest {
    key: String,
    /// A subagent's hooks see only its own events.
    is_subagent: bool,
    set: Arc<HookSet>,
}

impl Engine {
    /// Starts a conversation, with an id of its own.
    pub fn session(&self) -> Session {
        self.session_with_id(&uuid::Uuid::new_v4().to_string())
    }

    /// Starts a conversation whose hooks see `id` as `session_id`.
    pub fn session_with_id(&self, id: &str) -> Session {
        let (state, background, log) = Default::default();
        Session(Arc::new(Inner { engine: self.clone(), id: id.to_owned(), state, background, log }))
    }
}

impl Session {
    /// What hooks see as `session_id`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Sets a field on every later event that lacks it, such as `transcript_path`, `permission_mode` or `cwd`.
    pub fn set(&self, key: &str, value: impl Into<Value>) {
        lock(&self.0.state).fields.insert(key.to_owned(), value.into());
    }

    /// Writes every later event and its verdict to `log`, under the name of your agent.
    ///
    /// A log that cannot be written adds a warning to the verdict, and changes nothing else.
    pub fn log_to(&self, log: AuditLog, host: &str) {
        *lock(&self.0.log) = Some(Arc::new(Logger { log, host: host.to_owned() }));
    }

    /// Runs any event. The typed methods all come here.
    ///
    /// A call without a `tool_use_id` is given one, and its result gets the same by its tool and input. Equal calls
    /// side by side are then paired in order; the typed methods pair them exactly.
    pub async fn run(&self, event: Event) -> Verdict {
        self.run_as(event, IdOrigin::Given).await
    }

    /// `origin` is that of the id which the event already has.
    async fn run_as(&self, event: Event, origin: IdOrigin) -> Verdict {
        let (recalled, more) = self.recall(event);
        let event = &recalled.event;
        let is_last = event.spec().ends_the_session();
        let adopt = |leftover: Leftover| self.0.background.adopt(leftover);
        // What starts in the background at the end would be ended at once, so it is detached instead.
        let scope = Scope { more: &more, adopt: if is_last { None } else { Some(&adopt) } };
        let mut verdict = self.0.engine.run_in(event, scope).await;
        self.remember(&recalled, &mut verdict);
        self.log(event, if recalled.origin == IdOrigin::Given { origin } else { recalled.origin }, &mut verdict);
        if is_last {
            self.0.background.close().await;
        }
        verdict
    }

    /// The event with what the session knows, and the guests' hooks that see it.
    fn recall(&self, mut event: Event) -> (Recalled, Vec<Arc<HookSet>>) {
        let mut state = lock(&self.0.state);
        if event.text("session_id").is_none() {
            event = event.with("session_id", self.id());
        }
        for (key, value) in &state.fields {
            if event.get(key).is_none() {
                event = event.with(key, value.clone());
            }
        }
        let sees_it = |guest: &&Guest| !guest.is_subagent || event.text("agent_id") == Some(&guest.key);
        let more = state.guests.iter().filter(sees_it).map(|guest| Arc::clone(&guest.set)).collect();
        (state.conversation.recall(event, &Habits::EMBEDDED), more)
    }

    fn remember(&self, Recalled { event, origin, .. }: &Recalled, verdict: &mut Verdict) {
        let spec = event.spec();
        let mut state = lock(&self.0.state);
        state.conversation.remember(event, *origin, &Habits::EMBEDDED, StopCap::of(&self.0.engine), verdict);
        match spec.boundary {
            Some(Boundary::SubagentEnds) if !verdict.is_blocked() => {
                state.guests.retain(|guest| !guest.is_subagent || event.text("agent_id") != Some(&guest.key));
            }
            Some(Boundary::SessionStarts) => self.0.background.open(),
            Some(Boundary::SessionEnds) => *state = State::default(),
            _ => {}
        }
        if spec.exports == Some(Exports::ForANewDirectory) {
            state.directory_exports.clear();
        }
        if let Some(exports) = verdict.extras.get("envExports").and_then(Value::as_str) {
            let kept = match spec.exports {
                Some(Exports::ForThisDirectory | Exports::ForANewDirectory) => &mut state.directory_exports,
                Some(Exports::ForTheSession) | None => &mut state.session_exports,
            };
            kept.extend([exports, "\n"]);
        }
        if spec.precedes_the_model && !verdict.is_blocked() && !verdict.halt && event.text("agent_id").is_none() {
            self.0.background.deliver(verdict);
        }
    }

    fn log(&self, event: &Event, origin: IdOrigin, verdict: &mut Verdict) {
        let Some(target) = lock(&self.0.log).clone() else { return };
        let Logger { log, host } = &*target;
        let written = log.record(Judged { host, event, verdict, origin, result_is_unclear: false });
        crate::audit::add_to_verdict(written, verdict);
    }

    /// Adds the hooks in a skill's frontmatter, until [`Session::remove_skill`]. Returns the file's flaws.
    pub fn add_skill(&self, file: impl AsRef<Path>) -> Vec<Warning> {
        self.add_guest(file.as_ref().display().to_string(), file.as_ref(), SourceKind::Skill)
    }

    /// Takes a skill's hooks out again.
    pub fn remove_skill(&self, file: impl AsRef<Path>) {
        let key = file.as_ref().display().to_string();
        lock(&self.0.state).guests.retain(|guest| guest.is_subagent || guest.key != key);
    }

    /// Adds the hooks in a subagent's frontmatter, for the events that carry its `agent_id`, until it has stopped.
    /// Returns the file's flaws.
    pub fn add_subagent(&self, agent_id: &str, file: impl AsRef<Path>) -> Vec<Warning> {
        self.add_guest(agent_id.to_owned(), file.as_ref(), SourceKind::Subagent)
    }

    fn add_guest(&self, key: String, file: &Path, kind: SourceKind) -> Vec<Warning> {
        let engine = &self.0.engine.0;
        let mut loader = Loader::new(&engine.environment).under(&engine.set.settings);
        loader.frontmatter(&engine.environment.working_dir().join(file), kind, Mode::Faithful);
        let set = Arc::new(loader.finish(Mode::strict_if(engine.options.strict)));
        let (warnings, is_subagent) = (set.warnings.clone(), kind == SourceKind::Subagent);
        let mut state = lock(&self.0.state);
        state.guests.retain(|guest| (guest.is_subagent, &guest.key) != (is_subagent, &key));
        state.guests.push(Guest { key, is_subagent, set });
        warnings
    }

    /// The `export` lines that hooks have left in `CLAUDE_ENV_FILE`. Run them before each shell command.
    pub fn env_script(&self) -> String {
        let state = lock(&self.0.state);
        [state.session_exports.as_str(), &self.0.background.exports(), &state.directory_exports].concat()
    }

    /// Waits until an `asyncRewake` hook exits 2, and gives the text to wake the model with. None once the session
    /// has ended. A text that nobody waits for arrives with the next turn.
    pub async fn rewake(&self) -> Option<String> {
        self.0.background.rewake().await
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Session").field("id", &self.0.id).finish_non_exhaustive()
    }
}
