//! One conversation: everything about hooks that spans events.

mod asks;
mod background;
pub mod conversation;
mod events;
mod guests;
pub mod pairing;
mod saved;
mod stops;
mod terminal;
pub mod transcript;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::asks::Asks;
use self::background::{Background, lock};
use self::conversation::{Conversation, Habits, Recalled, StopCap};
pub use self::events::ToolCall;
use self::guests::Guest;
pub use self::saved::ResumeError;
use self::transcript::SessionTranscript;
use crate::audit::{AuditLog, Judged};
use crate::base::json::Object;
use crate::config::HookSet;
use crate::engine::{AgentTools, Engine, Leftover, Scope};
use crate::event::table::{Boundary, Exports};
use crate::event::{Event, IdOrigin};
use crate::tools::own::Tools;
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
    setup: Mutex<Setup>,
}

/// What the program has chosen. It outlasts the state, since the end of a session is logged too, and is not saved.
#[derive(Clone, Default)]
struct Setup {
    log: Option<Arc<Logger>>,
    tools: Option<Arc<AgentTools>>,
    wait_at_stop: Option<Duration>,
}

struct Logger {
    log: AuditLog,
    host: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    /// Added to every event that lacks them.
    fields: Object,
    conversation: Conversation,
    asks: Asks,
    transcript: SessionTranscript,
    guests: Vec<Guest>,
    /// What hooks have left in `CLAUDE_ENV_FILE`.
    session_exports: String,
    directory_exports: String,
}

/// An event that is ready for its hooks.
struct Prepared {
    recalled: Recalled,
    /// The hooks of the guests that see it.
    more: Vec<Arc<HookSet>>,
    /// Whether it is in the session's own transcript, or why that cannot be written.
    is_transcribed: Result<bool, Warning>,
}

impl Engine {
    /// Starts a conversation, with an id of its own.
    pub fn session(&self) -> Session {
        self.session_with_id(&uuid::Uuid::new_v4().to_string())
    }

    /// Starts a conversation whose hooks see `id` as `session_id`.
    pub fn session_with_id(&self, id: &str) -> Session {
        let (state, background, setup) = Default::default();
        Session(Arc::new(Inner { engine: self.clone(), id: id.to_owned(), state, background, setup }))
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
        lock(&self.0.setup).log = Some(Arc::new(Logger { log, host: host.to_owned() }));
    }

    /// Lists all the tools that this conversation's agent has, and maps those that you know. It is for an adapter, which
    /// is handed an engine: where the engine's own [`Tools`] have a name too, they decide.
    ///
    /// Returns a warning for each hook that is for none of the tools. Later verdicts repeat those.
    pub fn set_tools(&self, tools: Tools) -> Vec<Warning> {
        let mut setup = lock(&self.0.setup);
        // An adapter may say the same before each step.
        setup.tools.take_if(|earlier| earlier.tools != tools);
        let tools = setup.tools.get_or_insert_with(|| Arc::new(AgentTools::new(tools)));
        self.0.engine.0.options.idle_hooks(&self.0.engine.hooks_now(), Some(tools))
    }

    /// Has each `Stop` that no hook blocks wait up to `limit` for the background hooks. An `asyncRewake` hook that exits
    /// 2 then blocks the stop. A one-shot run needs this, as it has no idle time in which to be woken.
    pub fn wait_at_stop(&self, limit: Duration) {
        lock(&self.0.setup).wait_at_stop = Some(limit);
    }

    /// Waits up to `limit` for the background hooks, which [`Session::end`] would cut short. True if all have ended.
    pub async fn wait_for_background(&self, limit: Duration) -> bool {
        self.0.background.wait(limit).await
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
        let setup = lock(&self.0.setup).clone();
        let tools = setup.tools.as_deref();
        let event = self.with_fields(event, &lock(&self.0.state));
        self.0.engine.reload_before(&event).await;
        let event = self.0.engine.as_hooks_see_it(&event, tools).unwrap_or(event);
        if let Some(verdict) = lock(&self.0.state).asks.take(&event) {
            return verdict;
        }
        let Prepared { recalled, more, is_transcribed } = self.prepare(event);
        let event = &recalled.event;
        let is_last = event.spec().ends_the_session();
        let adopt = |leftover: Leftover| self.0.background.adopt(leftover);
        // What starts in the background at the end would be ended at once, so it is detached instead.
        let scope = Scope { more: &more, tools, adopt: if is_last { None } else { Some(&adopt) } };
        let mut verdict = self.0.engine.run_in(event, scope).await;
        let is_stopping = event.spec().boundary == Some(Boundary::TurnEnds) && !verdict.is_blocked() && !verdict.halt;
        if is_stopping && let Some(limit) = setup.wait_at_stop {
            self.0.background.hold(&mut verdict, limit).await;
        }
        self.remember(&recalled, &mut verdict);
        match is_transcribed {
            Ok(true) => lock(&self.0.state).transcript.add_verdict(event, &mut verdict),
            Ok(false) => {}
            Err(warning) => verdict.warnings.push(warning),
        }
        if let Some(logger) = &setup.log {
            logger.write(
                event,
                if recalled.origin == IdOrigin::Given { origin } else { recalled.origin },
                &mut verdict,
            );
        }
        lock(&self.0.state).asks.remember(event, &verdict);
        if is_last {
            self.0.background.close().await;
        }
        verdict
    }

    fn with_fields(&self, mut event: Event, state: &State) -> Event {
        if event.text("session_id").is_none() {
            event = event.with("session_id", self.id());
        }
        for (key, value) in &state.fields {
            if event.get(key).is_none() {
                event = event.with(key, value.clone());
            }
        }
        event
    }

    fn prepare(&self, event: Event) -> Prepared {
        let mut state = lock(&self.0.state);
        let more = state.guests.iter().filter(|guest| guest.sees(&event)).map(|guest| Arc::clone(&guest.set)).collect();
        let mut recalled = state.conversation.recall(event, &Habits::EMBEDDED);
        let is_transcribed = self.transcribe_event(&mut state, &mut recalled.event);
        Prepared { recalled, more, is_transcribed }
    }

    fn remember(&self, Recalled { event, origin, .. }: &Recalled, verdict: &mut Verdict) {
        let spec = event.spec();
        let mut state = lock(&self.0.state);
        state.conversation.remember(event, *origin, &Habits::EMBEDDED, StopCap::of(&self.0.engine), verdict);
        match spec.boundary {
            Some(Boundary::SubagentEnds) if !verdict.is_blocked() => {
                state.guests.retain(|guest| !guest.is_subagent_of(event));
            }
            Some(Boundary::SessionStarts) => self.0.background.open(),
            Some(Boundary::SessionEnds) => {
                state.transcript.end(self.0.engine.environment());
                *state = State::default();
            }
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

impl Logger {
    fn write(&self, event: &Event, origin: IdOrigin, verdict: &mut Verdict) {
        let written = self.log.record(Judged { host: &self.host, event, verdict, origin, result_is_unclear: false });
        crate::audit::add_to_verdict(written, verdict);
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Session").field("id", &self.0.id).finish_non_exhaustive()
    }
}
