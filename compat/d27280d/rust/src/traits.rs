//! The traits that each type implements.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenterhook::model::{Answer, Message, Request, Tool, ToolUse};
use tenterhook::{
    AuditLog, Builder, Callbacks, Cancellation, Decision, Engine, Environment, Event, EventError, FailureKind,
    HookReport, OnFailure, Outcome, Progress, Session, ToolCall, Verdict, Warning, mcp,
};

macro_rules! implement {
    ($($bound:path),+ => $($name:ty),+) => {{
        fn holds<T: 'static $(+ $bound)+>() {}
        $(holds::<$name>();)+
    }};
}

pub fn check() {
    implement!(Send, Sync, Unpin => Builder);
    implement!(Send, Sync, Unpin, Clone, Debug => Callbacks, Engine, Session);
    implement!(Send, Sync, Unpin, UnwindSafe, RefUnwindSafe, Clone, Debug =>
        AuditLog, Cancellation, Decision, Environment, Event, EventError, FailureKind, HookReport, OnFailure, Outcome,
        Progress, ToolCall, Verdict, Warning, mcp::Call, Answer, Message, Request, Tool, ToolUse);
    implement!(Copy, Eq, Hash, DeserializeOwned, JsonSchema => Decision, FailureKind, OnFailure, Outcome);
    implement!(Display, Serialize => Decision, FailureKind, Outcome);
    implement!(PartialEq, Serialize, DeserializeOwned, JsonSchema =>
        HookReport, Verdict, Warning, mcp::Call, Answer, Message, Request, Tool, ToolUse);
    implement!(Default => Decision, HookReport, Outcome, Verdict, Answer);
    implement!(Ord => Decision);
    implement!(Eq => EventError, Warning);
    implement!(Error => EventError);
    implement!(PartialEq, Serialize => Event);
    implement!(Serialize, JsonSchema => Progress);
}
