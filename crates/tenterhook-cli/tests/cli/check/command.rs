//! Flags, exit statuses, output, and the documents that go with the command.

use super::*;
use crate::support::{feed, repository};

const UNQUOTED: &str = "$CLAUDE_PROJECT_DIR/guard";

#[test]
fn errors_fail_and_warnings_only_on_request() {
    let warned = stage(&inline(UNQUOTED));
    assert_eq!((check(&warned, &[]).code, check(&warned, &["--deny-warnings"]).code), (0, 1));
    assert_eq!(check(&stage(&inline("grep -q force && exit 1")), &[]).code, 1);
    let noted = check(&stage(&vec![(SETTINGS, config("Stop", "Bash", handler("cat")))]), &["--deny-warnings"]);
    assert_eq!((noted.code, noted.stdout.lines().last()), (0, Some("Checked 1 hook: 1 note.")));
    assert_eq!(check(&stage(&vec![]), &[]).stdout, "Found no hooks to check.\n");
}

#[test]
fn json_has_the_promised_keys() {
    let findings = check(&stage(&inline(UNQUOTED)), &["--json"]).json();
    let keys: Vec<&String> = findings[0].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["code", "severity", "message", "help", "file", "line", "column"]);
}

#[test]
fn named_files_are_checked_alone() {
    let mut files = inline(UNQUOTED);
    files.push((".gemini/settings.json", config("BeforeTool", "Bash", handler("cat"))));
    let stage = stage(&files);
    for (file, codes) in
        [(SETTINGS, &["not-portable", "unquoted-path"][..]), (".gemini/settings.json", &["dead-matcher"])]
    {
        let findings = check(&stage, &["--json", file]).json();
        assert_eq!(findings.as_array().unwrap().iter().map(|it| &it["code"]).collect::<Vec<_>>(), codes);
    }
    let missing = check(&stage, &["nowhere.json"]);
    assert!(missing.code == 1 && missing.stderr.contains("nowhere.json"));
}

#[test]
fn nothing_is_run() {
    let stage = stage(&inline(r#": > "$HOME/ran"; x=$(: > "$HOME/ran")"#));
    assert_eq!(check(&stage, &[]).stdout, "Checked 1 hook: no faults.\n");
    assert!(!stage.path("~/ran").exists());
}

#[test]
fn a_code_is_silenced_by_a_flag_a_file_or_a_comment() {
    let guard = |body: &str| stage(&script("PreToolUse", &format!("#!/bin/sh\n{body}\n")));
    let stage = guard("grep -q force && exit 1");
    assert_eq!(check(&stage, &["--ignore", "exit-1-guard"]).stdout, "Checked 1 hook: no faults (1 silenced).\n");
    assert!(check(&stage, &["--ignore", "exit-1-gaurd"]).stderr.contains("did you mean `exit-1-guard`?"));
    for (ignore, code) in [
        (json!("exit-1-guard"), 0),
        (json!({"code": "exit-1-guard", "path": "./guard"}), 0),
        (json!({"code": "exit-1-guard", "path": "other"}), 1),
        (json!("bashism"), 1),
    ] {
        stage.write(".tenterhook/check.json", json!({"ignore": [ignore]}));
        assert_eq!(check(&stage, &[]).code, code, "{ignore}");
    }
    stage.write(".tenterhook/check.json", json!({"ignroe": []}));
    assert!(check(&stage, &[]).stderr.contains("ignroe"));
    for (body, code) in [
        ("grep -q force && exit 1 # tenterhook-ignore: bashism, exit-1-guard", 0),
        ("# tenterhook-ignore: exit-1-guard\ngrep -q force && exit 1", 0),
        ("# tenterhook-ignore: exit-1-guard\n:\ngrep -q force && exit 1", 1),
    ] {
        assert_eq!(check(&guard(body), &[]).code, code, "{body}");
    }
}

#[test]
fn control_characters_are_shown_and_the_underline_stays_in_place() {
    let stage = stage(&script("PreToolUse", "#!/bin/sh\ngrep -q '\x1b[2J\u{9b}\u{202e}' && exit 1\n"));
    let mut command = stage.command(&["check"]);
    assert!(!feed(command.env("CLICOLOR_FORCE", "1"), "").stdout.contains("\x1b[2J"));
    let shown = check(&stage, &[]).stdout;
    let column = |text: &str| shown.lines().skip(1).find_map(|line| line.find(text)).unwrap();
    assert!(shown.contains(r"'\u{1b}[2J\u{9b}\u{202e}'"), "{shown}");
    assert_eq!(column("exit 1"), column("^^^^^^"));
}

#[test]
fn a_script_past_the_limit_is_named_and_not_read() {
    let files = vec![
        (SETTINGS, config("PreToolUse", "", handler(r#"node "$CLAUDE_PROJECT_DIR/bundle.js""#))),
        ("bundle.js", "process.exit(1);\n".repeat(20_000)),
    ];
    assert_eq!(check(&stage(&files), &["--json"]).json()[0]["code"], "unread-script");
}

#[test]
fn the_example_is_caught_and_its_force_push_goes_through_until_it_is_mended() {
    let stage = Stage::new();
    let guard = ".claude/hooks/guard.sh";
    for name in [SETTINGS, guard] {
        stage.write(name, std::fs::read_to_string(repository().join("examples/exit-1-guard").join(name)).unwrap());
    }
    let (checked, push) = (stage.run(&["check"]), ["run", "--bash", "git push --force"]);
    assert_eq!((checked.code, stage.run(&push).code), (1, 0));
    assert!(page().contains(&checked.stdout), "docs/check.md should show:\n{}", checked.stdout);
    stage.write(guard, stage.read(guard).replace("  exit 1", "  exit 2"));
    assert_eq!((stage.run(&["check", "--deny-warnings"]).code, stage.run(&push).code), (0, 2));
}

fn page() -> String {
    std::fs::read_to_string(repository().join("docs/check.md")).unwrap()
}

#[test]
fn the_docs_list_the_programs_codes() {
    let codes = Stage::new().run(&["check", "--codes", "--json"]).json();
    let row = |code: &Value| {
        let [name, severity, summary] = ["code", "severity", "summary"].map(|key| code[key].as_str().unwrap());
        format!("| `{name}` | {severity} | {summary} |\n")
    };
    let table = format!("|---|---|---|\n{}\n", codes.as_array().unwrap().iter().map(row).collect::<String>());
    assert!(page().contains(&table), "docs/check.md should have:\n{table}");
}
