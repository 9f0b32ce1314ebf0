use super::*;

const ALL: &[&str] = &["--host", "claude-code,codex,gemini,copilot,openhands"];

fn replying(fields: Value) -> Value {
    command(&format!("echo '{}'", json!({"hookSpecificOutput": fields})))
}

#[test]
fn a_guard_holds_only_under_the_agents_that_run_it() {
    let stage = guarded(CLAUDE, command(START));
    assert_eq!(statuses(&stage, &[]), "claude-code passed");
    assert_eq!(
        statuses(&stage, ALL),
        "claude-code passed, codex failed, gemini failed, copilot passed, openhands failed"
    );
    assert_holds(&test(&stage, ALL).stdout, &["no hook of .claude/settings.json ran under codex", "`include`"]);

    stage.write(OWN, json!({"include": [CLAUDE], "hooks": {}}));
    for result in results(&stage, ALL) {
        assert_eq!(result["status"], "passed");
        assert_eq!(result["steps"][0]["hooks"].as_array().unwrap().len(), 1, "{result}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "its OpenHands hook is written for sh, and runs in cmd.exe there")]
fn a_plain_openhands_project_needs_nothing_installed() {
    let stage = guarded(".openhands/hooks.json", command("grep -q '\"terminal\".*--force' && exit 2; exit 0"));
    assert_eq!(statuses(&stage, &[]), "openhands passed");
    assert_eq!(test(&stage, &["--json"]).json()["notes"], json!([]));
}

#[test]
fn an_agent_gives_its_own_payload_to_the_hooks_that_it_runs() {
    let by_path = command("grep -q '\"file_path\"' && echo no >&2 && exit 2; exit 0");
    let stage = guarded(CLAUDE, by_path.clone());
    stage.write(".codex/hooks.json", hooks("PreToolUse", by_path.clone()));
    stage.write(CASES, "write: a.txt\nexpect: {decision: block}");
    let hosts = ["--host", "claude-code,codex,copilot"];
    assert_eq!(statuses(&stage, &hosts), "claude-code passed, codex failed, copilot failed");
    assert_passes(stage.write(OWN, hooks("PreToolUse", by_path)), &hosts);
}

#[test]
fn what_an_agent_cannot_obey_shows() {
    let stage = guarded(OWN, replying(json!({"hookEventName": "PreToolUse", "permissionDecision": "ask"})));
    stage.write(CASES, "bash: ls\nexpect: {decision: ask}");
    assert_eq!(
        statuses(&stage, &[]),
        "claude-code passed, codex failed, gemini failed, copilot passed, openhands failed"
    );
    assert_holds(&test(&stage, &[]).stdout, &["wants `ask`, which under Codex comes to `block`"]);

    stage.write(CASES, "event: Notification\nexpect: {ran: []}");
    assert_eq!(statuses(&stage, &["--host", "gemini,openhands"]), "gemini passed, openhands skipped");
}

#[test]
fn a_call_and_its_result_share_an_id_and_the_rewrite() {
    let rewrite = replying(json!({"hookEventName": "PreToolUse", "updatedInput": {"command": "make -s"}}));
    let record = command("cat >> \"$CLAUDE_PROJECT_DIR\"/seen");
    let stage = Stage::new();
    stage.write(
        OWN,
        json!({"hooks": {"PreToolUse": [{"hooks": [rewrite, record]}], "PostToolUse": [{"hooks": [record]}]}}),
    );
    stage.write(CASES, "steps:\n- {bash: make, expect: {updated_input: {command: make -s}}}\n- result: built");
    for host in ["claude-code", "codex", "gemini", "copilot"] {
        assert_passes(stage.write("seen", ""), &["--host", host]);
        let seen: Vec<Value> = stage.read("seen").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(seen[0]["tool_use_id"].is_string() && seen[0]["tool_use_id"] == seen[1]["tool_use_id"], "{host}");
        assert_eq!(seen[1]["tool_input"]["command"], "make -s", "{host}");
        assert_eq!(seen[1]["tool_response"]["stdout"], "built", "{host}");
    }
    assert_eq!(statuses(&stage, &["--host", "openhands"]), "openhands failed");
}

#[test]
fn a_second_stop_is_marked_as_one() {
    let stage = Stage::new();
    stage.write(OWN, hooks("Stop", command("grep -q 'active\":true' && exit 0; echo 'run the tests' >&2; exit 2")));
    let first = "{event: Stop, expect: {decision: block, for_model: run the tests}}";
    assert_passes(stage.write(CASES, format!("steps: [{first}, {{event: Stop, expect: {{decision: proceed}}}}]")), &[]);
}

#[test]
fn a_plugin_is_tested_as_the_project_or_by_its_folder() {
    let start = command("\"$CLAUDE_PLUGIN_ROOT\"/guard.sh");
    let stage = guarded("hooks/hooks.json", start.clone());
    assert_eq!(statuses(stage.write(".claude-plugin/plugin.json", json!({"name": "p"})), &[]), "claude-code passed");

    let stage = guarded("vendor/p/hooks/hooks.json", start);
    assert_eq!(statuses(stage.write("vendor/p/guard.sh", GUARD), &["--plugin", "vendor/p"]), "claude-code passed");
}

#[test]
fn a_tool_that_an_agent_lacks_is_not_called_ok() {
    let stage = guarded(OWN, command(START));
    stage.write(
        CASES,
        "event: {tool_name: Monitor, tool_input: {command: git push --force}}\nexpect: {decision: block}",
    );
    assert_eq!(statuses(&stage, &["--host", "claude-code,codex"]), "claude-code passed, codex unmodelled");
    let both = test(&stage, &["--host", "claude-code,codex"]).stdout;
    assert_holds(&both, &["ok           ?", "no model of `Monitor` under Codex", "1 passed. 1 not judged under every"]);

    let alone = test(&stage, &["--host", "codex", "--junit", "report.xml"]);
    assert_eq!(alone.code, 0);
    assert_holds(&alone.stdout, &["1 case under 1 agent: 1 not judged."]);
    assert_holds(&stage.read("report.xml"), &["skipped=\"1\"", "<skipped message=\"there is no model of `Monitor`"]);
}

#[test]
#[cfg_attr(windows, ignore = "Codex starts its hooks in PowerShell there")]
fn codexs_own_hooks_run_in_bash() {
    let stage = guarded(".codex/hooks.json", command("[[ -n $BASH_VERSION ]] && echo no >&2 && exit 2; exit 0"));
    assert_passes(&stage, &["--host", "codex"]);
}
