//! Variables and fields that are never there.

use super::*;

fn after_a_call(command: &str) -> Files {
    vec![(SETTINGS, config("PostToolUse", "", handler(command)))]
}

fn program(interpreter: &str, body: &str) -> Files {
    script("PostToolUse", &format!("#!/usr/bin/env {interpreter}\n{body}\n"))
}

#[test]
fn any_variable_that_nothing_sets() {
    for name in [
        "CLAUDE_TOOL_FILE_PATH",
        "CLAUDE_EDITED_FILE",
        "CLAUDE_SESSION_ID",
        "CLAUDE_WORKING_DIR",
        "CLAUDE_CODE_TOOL_INPUT",
        "CLAUDE_PLUGIN_ROOT",
        "CLAUDE_ENV_FILE",
        "GEMINI_PROJECT_DIR",
        "TOOL_INPUT_file_path",
        "FILE_PATH",
        "file",
        "ARGUMENTS",
        "SOME_THING",
    ] {
        let command = format!("cat \"${name}\"");
        twins("unset-variable", name, after_a_call(&command), ("cat ", &format!("{name}=a; cat ")));
        assert_fault(&stage(&after_a_call(&format!("bash -c '{command}'"))), "unset-variable", name);
        assert_fault(&stage(&program("bash", &command)), "unset-variable", name);
    }
    let typo = "file_name=$(jq -r .tool_input.file_path)\ncat \"$filename\"";
    twins("unset-variable", "filename", program("bash", typo), ("filename", "file_name"));
    let javascript = "console.error(process.env.CLAUDE_TOOL_FILE_PATH || '')";
    twins("unset-variable", "CLAUDE_TOOL", program("node", javascript), ("TOOL_FILE_PATH", "PROJECT_DIR"));
    let python = "import os\nopen(os.environ['CLAUDE_WORKING_DIR'])";
    twins("unset-variable", "CLAUDE_WORK", program("python3", python), ("WORKING", "PROJECT"));
    for (at, command) in [
        ("CLAUDE_ACTION", r#"[ "$CLAUDE_ACTION" = a ] && exit 2"#),
        ("CLAUDE_TOOL_CMD", r#"case "$CLAUDE_TOOL_CMD" in a) exit 2;; esac"#),
        ("{{file_path}}", "cat {{file_path}}"),
        ("CLAUDE_TOOL_NAME", "node -e 'const { CLAUDE_TOOL_NAME } = process.env'"),
    ] {
        assert_fault(&stage(&after_a_call(command)), "unset-variable", at);
    }
    twins("unset-variable", "$1", program("bash", "file=$1\ncat \"$file\""), ("$1", "$(jq -r .tool_input.file_path)"));
}

#[test]
fn variables_that_are_set_or_optional() {
    for body in [
        r#"for f in a b; do cat "$f" "$HOME" "$CLAUDE_PROJECT_DIR" "$CLAUDE_CODE_SESSION_ID"; done"#,
        r#"jq -r .cwd | { read -r dir; cd "$dir"; }"#,
        r#"[ "$CLAUDE_HOOKS_DEBUG" = 1 ] && set -x"#,
        r#"tool="$CLAUDE_SKILL_DIR/a"; [ -f "$tool" ] || tool=b"#,
        r#"[ -n "$SKIP_HOOKS" ] && exit 0; cat "${LOG_FILE:-/dev/null}""#,
        r#"jq --arg a b '.cwd as $c | $a + $c'; echo "\$PRICE" >&2"#,
        "cat <<'E' >&2\n$FILE\nE",
        r#"msg=a; echo "$msg\nb" >&2"#,
        ". ./lib.sh\ncat \"$FROM_THE_LIBRARY\"",
        r#"event=${CLAUDE_TOOL_INPUT:-$(cat)}; : "$event""#,
    ] {
        assert_sound(program("bash", body));
    }
    let mut settings: Value = serde_json::from_str(&config("Stop", "", handler("cat \"$SOME_THING\""))).unwrap();
    settings["env"] = json!({"SOME_THING": "a"});
    assert_sound(vec![(SETTINGS, settings.to_string())]);
}

#[test]
fn a_field_that_the_event_never_has() {
    for command in [
        "jq -r .tool_result",
        "jq -c '{tool_name, tool_result}'",
        "jq '(.tool_name | length), .tool_result'",
        r#"node -e 'let s="";process.stdin.on("data",d=>s+=d).on("end",()=>{const j=JSON.parse(s);log(j.tool_result)})'"#,
        r#"cat | jq -r '"\(.tool_name): \(.tool_result.stdout)"'"#,
        r#"jq 'select(.tool_name == "Bash") | .tool_result'"#,
        r#"e=$(cat); printf %s "$e" | jq -r '.tool_result // empty'"#,
        r#"python3 -c 'import json, sys; json.load(sys.stdin)["tool_result"]'"#,
    ] {
        let help = twins("unknown-field", "tool_result", after_a_call(command), ("tool_result", "tool_response"));
        assert_eq!(help, "did you mean `tool_response`?");
    }
    for (interpreter, body) in [
        ("bash", "INPUT=$(cat)\nout=$(jq -r .tool_result <<< \"$INPUT\")"),
        (
            "bash",
            "INPUT=$(cat)\nout=$(echo \"$INPUT\" | python3 -c \"\nimport json, sys\nd = json.load(sys.stdin)\nprint(d.get('tool_result', ''))\")",
        ),
        ("python3", "def main():\n    data = json.load(sys.stdin)\n    data.get(\"tool_result\", {})"),
        (
            "python3",
            "def a(data: dict):\n    data.get('tool_result')\ntry:\n    data = json.load(sys.stdin)\n    a(data)",
        ),
        ("bash", "if true; then\n  out=$(jq -r .tool_result)\nfi"),
        ("python3", "d = json.load(sys.stdin)\nif d['hook_event_name'] == 'PostToolUse' and 'tool_result' in d: pass"),
        ("python3", "raw = sys.stdin.read()\nevent = json.loads(raw) if raw else {}\nevent['tool_result']"),
        ("python3", "def read():\n    return json.load(sys.stdin)\n\nevent = read()\nevent['tool_result']"),
        ("node", "const event = JSON.parse(fs.readFileSync(0, 'utf8'));\nlog(event?.tool_result);"),
        ("node", "const { tool_name, tool_result } = JSON.parse(await Bun.stdin.text());"),
        (
            "node",
            "let raw = '';\nprocess.stdin.on('data', chunk => raw += chunk);\nprocess.stdin.on('end', () => {\n  const data = JSON.parse(raw);\n  log(data.tool_result);\n});",
        ),
    ] {
        twins("unknown-field", "tool_result", program(interpreter, body), ("tool_result", "tool_response"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "its hooks are written for sh, which these agents do not use on Windows")]
fn fields_differ_between_events_agents_and_tools() {
    for (file, event, matcher, faulty, mended) in [
        (SETTINGS, "PreToolUse", "", ".tool_response", ".tool_input"),
        (SETTINGS, "PreToolUse", "", ".command", ".tool_input.command"),
        (SETTINGS, "UserPromptSubmit", "", ".user_prompt", ".prompt"),
        (SETTINGS, "Stop", "", ".stop_reason", ".cwd"),
        (SETTINGS, "PreToolUse", "Edit|Write", ".tool_input.path", ".tool_input.file_path"),
        (SETTINGS, "PostToolUse", "Bash", ".tool_response.exit_code", ".tool_response.stdout"),
        (".openhands/hooks.json", "UserPromptSubmit", "", ".prompt", ".message"),
        (".github/hooks/a.json", "PostToolUse", "", ".tool_response", ".tool_result"),
        (".github/hooks/a.json", "preToolUse", "", ".tool_name", ".toolName"),
        (".gemini/settings.json", "BeforeTool", "", ".tool_use_id", ".timestamp"),
        (".codex/hooks.json", "PreToolUse", "Edit|Write", ".tool_input.file_path", ".tool_input.command"),
    ] {
        let files = vec![(file, config(event, matcher, handler(&format!("jq -r {faulty}"))))];
        twins("unknown-field", faulty.rsplit('.').next().unwrap(), files, (faulty, mended));
    }
}

#[test]
fn other_json_and_second_choices_are_sound() {
    for (interpreter, body) in [
        ("bash", "jq -r .version package.json\ngit log | jq .title\njq .count < state.json"),
        ("bash", "jq -r '.tool_response // .tool_result'"),
        ("bash", "jq -r '.tool_input | .file_path'"),
        ("bash", "e=$(cat)\ne=$(cat state.json)\necho \"$e\" | jq .count"),
        ("python3", "data = json.load(sys.stdin)\ndata = json.load(open('a'))\ndata['count']"),
        ("python3", "data = json.load(sys.stdin)\ndata['seen'] = 1\nlog(data['seen'])"),
        ("python3", "data = json.load(sys.stdin)\ndata.get('tool_response') or data.get('tool_result')"),
        ("node", "const data = JSON.parse(fs.readFileSync(0));\nrows.map(data => data.count);"),
    ] {
        assert_sound(program(interpreter, body));
    }
}

#[test]
fn every_recorded_payload_has_only_fields_that_are_known() {
    let payloads = crate::support::repository().join("conformance/hosts/payloads");
    for (directory, file) in [
        ("claude-code", SETTINGS),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".github/hooks/a.json"),
        ("copilot/camelCase", ".github/hooks/a.json"),
    ] {
        let mut events = json!({});
        for path in payloads.join(directory).read_dir().unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_file())
        {
            let payload: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            let event = path.file_stem().unwrap().to_str().unwrap().split('-').next().unwrap();
            let reads =
                payload.as_object().unwrap().keys().map(|key| json!({"hooks": [handler(&format!("jq .{key}"))]}));
            events[event] = events[event].as_array().into_iter().flatten().cloned().chain(reads).collect();
        }
        assert_sound(vec![(file, json!({"hooks": events}).to_string())]);
    }
}

#[test]
fn a_here_document_hides_the_event() {
    let body = "python3 - <<'E'\nimport json, sys\njson.load(sys.stdin)\nE";
    twins("hidden-event", "python3", program("bash", body), ("json.load(sys.stdin)", "open(sys.argv[1])"));
    assert_fault(&stage(&after_a_call("bash -s <<'E'\nevent=$(cat)\nE")), "hidden-event", "bash");
    assert_sound(program("bash", "python3 -c 'import sys; sys.stdin.read()' <<'E'\nsys.stdin.read()\nE"));
}

#[test]
#[cfg_attr(windows, ignore = "the stage's PATH leaves out Git's directories, which its bash may need")]
fn a_script_that_does_not_parse_has_only_that_fault() {
    assert_fault(&stage(&program("bash", "echo \"a\nread -r line\necho \"$line\"")), "shell-syntax", "echo");
}

#[test]
fn a_plugin_gets_only_its_own_agents_variables() {
    let plugin = vec![
        (".claude-plugin/plugin.json", r#"{"name": "p"}"#.into()),
        ("hooks/hooks.json", config("Stop", "", handler(r#"cat "${PLUGIN_ROOT}/a""#))),
    ];
    twins("unset-variable", "PLUGIN_ROOT", plugin, ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"));
}
