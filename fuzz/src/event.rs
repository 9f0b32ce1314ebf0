//! A payload in either dialect: read, judged by rules, rewritten, and sent on in both dialects.

use tenterhook::Event;
use tenterhook_core::dialect::Dialect;
use tenterhook_core::select::Subject;

use crate::scene::{ENVIRONMENT, RULES};

pub fn fuzz(input: &[u8]) {
    let Ok(event) = Event::from_json(input) else { return };
    let event = event.with_absolute_path();
    RULES.run_blocking(&event);
    event.rewritten(event.tool_input());
    let subject = Subject::new(&event, &ENVIRONMENT);
    for dialect in [Dialect::ClaudeCode, Dialect::OpenHands] {
        serde_json::from_slice::<serde::de::IgnoredAny>(subject.payload(dialect)).expect("a hook is sent JSON");
    }
    let sent = Event::from_json(&**subject.payload(Dialect::ClaudeCode)).expect("a hook is sent an event");
    assert_eq!((sent.name(), sent.tool_name()), (event.name(), event.tool_name()));
}
