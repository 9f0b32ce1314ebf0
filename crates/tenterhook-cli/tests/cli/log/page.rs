use serde_json::{Value, json};

use super::{bash, blocked_by, fleet, write, write_as};
use crate::support::{Stage, feed};

const MARKUP: &str = "</script><!--<script><img src=x onerror=\"document.title='run'\"><i>é&amp;{data}";

fn stage_with_page() -> Stage {
    let stage = Stage::new();
    write(&stage, &bash("PreToolUse", "old", "pwd").with("session_id", "older"));
    let rule = json!({"name": "lister", "source": "f", "outcome": "passed", "duration_ms": 1.0, "warned": true, "matched": "pattern-7"});
    write_as(&stage, "claude-code", &bash("PreToolUse", "a", "ls"), json!({"hooks": [rule]}));
    write(&stage, &bash("PostToolUse", "a", "ls").with("tool_response", "needle.txt").with("duration_ms", 900));
    write_as(
        &stage,
        "claude-code",
        &bash("PreToolUse", "b", MARKUP).with("tool_name", MARKUP),
        blocked_by(MARKUP, MARKUP),
    );
    assert_eq!(stage.run(&["log", "--html", "page.html"]).code, 0);
    stage
}

#[test]
fn the_page_holds_no_markup_from_events_and_names_no_other_file() {
    let page = stage_with_page().read("page.html");
    assert!(page.contains("needle.txt"));
    assert_eq!(page.matches("</script>").count(), 2);
    for foreign in ["<img", "<!--", "<link", " src=\"", "url(", "https://"] {
        assert!(!page.contains(foreign), "{foreign}");
    }
}

#[test]
#[cfg(unix)]
fn a_page_that_replaces_an_open_file_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let stage = stage_with_page();
    std::fs::set_permissions(stage.path("page.html"), PermissionsExt::from_mode(0o644)).unwrap();
    stage.succeeds(&["log", "--html", "page.html"]);
    assert_eq!(stage.path("page.html").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

/// Uses the page in a frame as a person would, and leaves what it saw in its own body.
const VISITOR: &str = r##"<!doctype html><meta charset="utf-8"><iframe src="page.html" width="1200"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent), subjects = () => texts(".subject");
  const enter = (id, value) => {
    Object.assign(page.getElementById(id), { value }).dispatchEvent(new Event("input"));
    return subjects();
  };
  const click = (selector) => {
    all(selector)[0].click();
    return subjects();
  };
  const seen = {};
  STEPS
  document.body.textContent = `seen:${JSON.stringify(seen).replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`)}:seen`;
};
</script>"##;

#[track_caller]
fn visit(stage: &Stage, steps: &str) -> Value {
    stage.write("visitor.html", VISITOR.replace("STEPS", steps));
    let mut browser = stage.program("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
    browser.args(["--allow-file-access-from-files", "--dump-dom"]).arg(stage.path("visitor.html"));
    let done = feed(&mut browser, "");
    let seen = done.stdout.split_once("seen:").and_then(|(_, rest)| rest.split_once(":seen")).map(|(seen, _)| seen);
    seen.and_then(|seen| serde_json::from_str(seen).ok()).unwrap_or_else(|| panic!("{}{}", done.stdout, done.stderr))
}

#[test]
#[ignore = "needs chromium"]
fn in_a_browser_the_page_filters_shows_details_and_keeps_text_as_text() {
    let steps = r##"
  seen.together = subjects();
  seen.first = enter("session", "0");
  seen.details_before = all("dd").length;
  const shade = (node) => frames[0].getComputedStyle(node).backgroundColor;
  seen.blocked_is_marked = shade(all("details.blocked")[0]) !== shade(all("details.succeeded")[0]);
  seen.bar_is_long = all(".succeeded .bar")[0].offsetWidth > 20;
  all("details.blocked summary")[0].click();
  seen.input = all("details[open] dd")[0].innerText;
  seen.injected = all("img, i").length;
  seen.by_text = enter("filter", "NEEDLE");
  seen.by_warning = enter("filter", "warned lister pattern-7");
  enter("filter", "");
  seen.by_status = enter("status", "blocked");
  enter("status", "");
  seen.other_session = enter("session", "1");
  seen.title = page.title;
    "##;
    let expected = json!({
        "together": [MARKUP, "ls", "pwd"],
        "first": ["ls", MARKUP], "details_before": 0, "blocked_is_marked": true, "bar_is_long": true,
        "input": format!("command: {MARKUP}"), "injected": 0, "by_text": ["ls"], "by_status": [MARKUP],
        "by_warning": ["ls"], "other_session": ["pwd"], "title": "tenterhook audit log",
    });
    assert_eq!(visit(&stage_with_page(), steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn in_a_browser_a_fleets_blocks_of_this_week_are_one_click_away() {
    let stage = fleet();
    stage.succeeds(&["log", "--dir", "fleet", "--html", "page.html"]);
    let steps = r##"
  seen.all = subjects().join("");
  seen.sessions = texts("#session option").map((text) => text.split(" · ").slice(0, 4).join(", "));
  seen.button = texts("#blocks")[0];
  seen.blocks = click("#blocks").join("");
  seen.of_project = enter("project", "shop").join("");
  seen.their_session = click(".where").join("");
  click("#reset");
  seen.of_user = enter("who", "one@one-laptop").join("");
    "##;
    let expected = json!({
        "all": "fedcba", "button": "This week's blocks: 3", "blocks": "edb", "of_project": "db", "their_session": "bdf",
        "of_user": "eca",
        "sessions": [
            "all 3 sessions", "shop, 2 blocks, codex, two@two-laptop", "blog, 1 block, codex, one@one-laptop",
            "shop, 1 block, codex, one@one-laptop",
        ],
    });
    assert_eq!(visit(&stage, steps), expected);
}
