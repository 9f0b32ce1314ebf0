//! Every kind of source: loaded, its flaws placed, and its matchers, conditions and rules tried.

use std::sync::LazyLock;

use serde_json::json;
use tenterhook::Event;
use tenterhook_core::base::json::decode;
use tenterhook_core::config::hook::Handler;
use tenterhook_core::select::{Views, select};

use crate::scene::{self, ENVIRONMENT};

/// The input's first byte chooses its place. `seed.py` has the same list.
const PLACES: [&str; 8] = [
    ".claude/settings.json",
    ".openhands/hooks.json",
    ".tenterhook/hooks.json",
    "plugin/hooks/hooks.json",
    "plugin/.claude-plugin/plugin.json",
    "skills/one/SKILL.md",
    "agents/one.md",
    ".mcp.json",
];
const USES_MCP: &str =
    r#"{"hooks": {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "server", "tool": "tool"}]}]}}"#;

static EVENTS: LazyLock<[Event; 3]> = LazyLock::new(|| {
    [
        Event::pre_tool_use("Bash", json!({"command": "cd src && git push -f $(cat ../é*.env) > ~/out"})),
        Event::pre_tool_use("Edit", json!({"file_path": "/nowhere/project/src/a b.rs"})),
        Event::new("SessionStart").with("source", "startup"),
    ]
});

pub fn fuzz(input: &[u8]) {
    let Some((choice, bytes)) = input.split_first() else { return };
    let (choice, text) = (usize::from(*choice), decode(bytes));
    let place = PLACES[choice % PLACES.len()];
    let set = match place {
        _ if choice >= 128 => scene::load(&[("of-no-known-kind.json", &text)]),
        ".mcp.json" => scene::load(&[(PLACES[0], USES_MCP), (place, &text)]),
        "plugin/hooks/hooks.json" => scene::load(&[(place, &text), (PLACES[4], r#"{"name": "plugin"}"#)]),
        _ => scene::load(&[(place, &text)]),
    };
    for flaw in &set.flaws {
        assert!(flaw.document.text.get(flaw.span.clone()).is_some(), "{:?} is no part of the file", flaw.span);
        flaw.warning();
    }
    if choice < 128 && place == PLACES[2] && set.documents[0].parse().is_err() {
        assert!(set.lockout.is_some(), "a broken file of our own must close the gates");
    }
    for event in &*EVENTS {
        let views = Views::of(event, set.hooks.iter());
        for job in select(set.hooks.iter(), &views.subjects(event, &ENVIRONMENT), &mut Vec::new()) {
            if let Handler::Rule(handler) = &job.hook.handler {
                job.subject.try_rule(job.hook, &handler.rule);
            }
        }
    }
}
