//! A session as text, which another process can resume. Every later release reads this format.

use serde::{Deserialize, Serialize};

use super::background::{Texts, lock};
use super::{Session, State};
use crate::engine::Engine;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<S, T> {
    version: u32,
    id: String,
    state: S,
    /// What background hooks have said, and no verdict has passed on yet.
    mail: T,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl Session {
    /// The session as JSON, for [`Engine::resume`]. It may hold a call's input unmasked, and it decides how calls are
    /// answered, so keep it where you keep the conversation.
    ///
    /// Background hooks that still run stay with this process. The transcript's file stays too, until a session ends.
    pub fn save(&self) -> String {
        let mut state = lock(&self.0.state);
        state.transcript.keep();
        for guest in &mut state.guests {
            guest.note_spent_hooks();
        }
        let saved =
            Saved { version: VERSION, id: self.id().to_owned(), state: &*state, mail: self.0.background.mail() };
        serde_json::to_string(&saved).expect("a session holds only JSON's kinds of values")
    }
}

impl Engine {
    /// Takes up a session that [`Session::save`] gave, in this process or another. No hook runs for that.
    ///
    /// Call [`Session::log_to`], [`Session::set_tools`] and [`Session::wait_at_stop`] again, as on a new session.
    pub fn resume(&self, saved: &str) -> Result<Session, ResumeError> {
        let unreadable = |error: serde_json::Error| ResumeError(format!("this is no saved session: {error}"));
        let Header { version } = serde_json::from_str(saved).map_err(unreadable)?;
        if version > VERSION {
            return Err(ResumeError(format!("a later tenterhook saved this session, in format {version}")));
        }
        let Saved::<State, Texts> { id, mut state, mail, .. } = serde_json::from_str(saved).map_err(unreadable)?;
        state.transcript.keep();
        for guest in &mut state.guests {
            guest.load(self);
        }
        let session = self.session_with_id(&id);
        *lock(&session.0.state) = state;
        session.0.background.restore(mail);
        Ok(session)
    }
}

/// Why a text cannot be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResumeError(String);

impl std::fmt::Display for ResumeError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ResumeError {}
