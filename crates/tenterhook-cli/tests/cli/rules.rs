//! Rules through the command: the starter, the recipes, branches, warnings, replay, and what `check` says of them.

use serde_json::{Value, json};

use crate::support::{Stage, feed, files_in, repository};

const HOOK_FILE: &str = ".tenterhook/hooks.json";

fn set_rules(stage: &Stage, matcher: &str, mut rules: Value) {
    for rule in rules.as_array_mut().unwrap() {
        rule["type"] = "rule".into();
        if rule["decision"].is_null() {
            rule["decision"] = "deny".into();
        }
    }
    stage.write(HOOK_FILE, format!("{:#}", json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": rules}]}})));
}

fn with_rules(rules: Value) -> Stage {
    let stage = Stage::new();
    set_rules(&stage, "", rules);
    stage
}

fn event(stage: &Stage, tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "transcript_path": "", "permission_mode": "default",
        "cwd": stage.project, "tool_name": tool, "tool_input": input,
    })
}

fn verdict(stage: &Stage, tool: &str, input: Value) -> Value {
    feed(&mut stage.command(&["run", "--json"]), event(stage, tool, input).to_string()).json()
}

/// Each row is a decision and a line.
#[track_caller]
fn check(stage: &Stage, tool: &str, table: &str) {
    let rows = table.lines().filter_map(|row| row.trim().split_once(' '));
    let got = |line: &str| verdict(stage, tool, json!({"command": line}))["decision"].to_string().replace('"', "");
    let wrong: Vec<_> = rows.filter(|(wanted, line)| got(line) != *wanted).map(|(_, line)| (got(line), line)).collect();
    assert_eq!(wrong, []);
}

fn starter() -> Stage {
    let stage = Stage::new();
    assert_eq!(stage.run(&["init"]).code, 0);
    stage
}

#[test]
fn the_starter_sees_behind_launchers_folders_and_globs() {
    let stage = starter();
    check(
        &stage,
        "Bash",
        r#"
        block rtk git push -f
        block direnv exec . git push -f
        block mise exec -- git push -f
        block git submodule foreach 'git push -f'
        block npx cross-env A=1 git push -f
        ask unheard-of git push -f
        block git push --mi origin
        block git push --force-w
        block rm -rf ~/.claude
        block mv ~/.codex old
        block rm --rec pkg/a/.claude
        block rm -rf pkg/a/.claude
        block find .claude -name '*.json' -delete
        block find .claude -type f -exec rm {} +
        ask find . -name settings.json -delete
        ask find . -name .claude -exec unheard-of rm -r {} +
        block rsync -a --delete ../x/.claude/ .claude/
        block cp ../settings.json .claude
        block cp -r ../x/. .claude
        block tar xf a.tar -C .claude
        block git stash push -u -- .claude
        block grep -rn KEY --include='*.env' .
        block rg KEY -g '*.{env,md}'
        block git grep KEY -- '*.env'
        block find . -name '*.env' -exec cat {} +
        block find . -name .env | xargs cat
        block cat $(ls .env)
        block git log -p -- .env
        block echo exit 0 > .claude/hooks/guard.sh
        block docker run --env-file .env a
        block tenterhook install --dry-run; tenterhook pause
        "#,
    );
    check(
        &stage,
        "PowerShell",
        r"
        block ri .claude\settings.json
        block rmdir -Recurse .claude
        block copy ..\settings.json .claude
        block Copy-Item -Destination .claude -Path ..\settings.json
        proceed Test-Path .env
        proceed if (Test-Path .env) { Write-Host 'found' } else { Write-Host 'missing' }
        proceed if (-not (Test-Path '.env')) { Write-Host 'missing' }
        block if (Test-Path .env) { Write-Host (gc .e'n'v) } else { Write-Host 'missing' }
        ",
    );
}

#[test]
fn the_starter_stops_nothing_without_cause() {
    let stage = starter();
    check(
        &stage,
        "Bash",
        r#"
        proceed test -f .env
        proceed [ -f .env ] && stat .env
        proceed ls -la .env*
        proceed ls -la .env* | head
        proceed git rm --cached .env
        proceed git ls-files .env
        proceed git log --oneline -- .env
        proceed find . -name '.env*'
        proceed find . -name '.env*' -exec ls -l {} \;
        proceed du -sh .[!.]* *
        proceed tenterhook install --dry-run
        proceed uvx tenterhook trust --help
        proceed tenterhook trust --help
        proceed git push origin v$(date +%F)
        proceed git push origin $(git tag | cut -f1)
        proceed $SUDO apt-get install jq
        proceed $RUN apt-get install jq
        proceed eval "$(fnm env)" && cat .claude/settings.json
        proceed eval "$(ssh-agent)" && git push && rm -f a
        proceed find . -name '*.pyc' -delete; find dist -name '*.json' -delete
        proceed cp -r template/. . && cp notes.md .claude && chmod -R u+w .
        proceed for h in $HOOKS; do echo {} | uv run .claude/hooks/$h.py; done
        proceed for h in a.py b.py; do uv run ".claude/hooks/$h"; done
        proceed grep -rl a . | xargs sed -i s/a/b/
        proceed rm -rf .claude/commands pkg/a/build
        "#,
    );
    stage.write(HOOK_FILE, stage.read(HOOK_FILE).replace("// \"unless\"", "\"unless\""));
    check(&stage, "Bash", "proceed docker run --env-file .env a\nblock docker run --env-file .env a; cat .env");
}

/// What `git worktree add` leaves on disk.
fn add_worktree(stage: &Stage, folder: &str, branch: &str) {
    let private = format!(".git/worktrees/{branch}");
    stage.write(&format!("{folder}/.git"), format!("gitdir: {}\n", stage.path(&private).display()));
    stage.write(&format!("{private}/gitdir"), format!("{}/.git\n", stage.path(folder).display()));
    stage.write(&format!("{private}/HEAD"), format!("ref: refs/heads/{branch}\n"));
}

#[test]
fn a_path_holds_in_every_worktree() {
    let stage = with_rules(json!([{"paths": ["config/prod.yml"]}]));
    add_worktree(&stage, ".claude/worktrees/a", "topic");
    stage.write(&format!(".claude/worktrees/a/{HOOK_FILE}"), stage.read(HOOK_FILE));
    check(&stage, "Bash", "block cat .claude/worktrees/a/config/prod.yml\nproceed cat other/config/prod.yml");
    let mut from_worktree = stage.command(&["run", "--bash", "cat ../../../config/prod.yml"]);
    assert_eq!(feed(from_worktree.current_dir(stage.path(".claude/worktrees/a")), "").code, 2);
}

#[test]
fn branches_follow_the_line() {
    let stage = with_rules(json!([{"commands": ["git commit"], "when": {"branches": ["main", "release/*"]}}]));
    stage.write(".git/HEAD", "ref: refs/heads/main\n").write(".git/refs/tags/v1", "0").write("notes", "");
    add_worktree(&stage, "Other", "topic");
    check(
        &stage,
        "Bash",
        r#"
        block git commit
        block git commit && git switch topic
        block git checkout notes && git commit
        block git checkout topic -- a && git commit
        block git -C Other switch fix; git commit
        block cd Other && git switch release/1 && git commit
        block (cd Other); git commit
        proceed git -C Other commit
        proceed cd Other/src && git commit
        proceed git checkout -b fix && git commit
        proceed git switch fix && echo "$(git commit)"
        proceed git checkout v1 && git commit
        proceed git switch --detach && git commit
        proceed git worktree add -b fix new && cd new && git commit
        ask git switch "$B" && git commit
        ask cd "$D" && git commit
        "#,
    );
    stage.write(".git/HEAD", "0123456789012345678901234567890123456789\n");
    check(&stage, "Bash", "proceed git commit\nblock git checkout main && git commit");
}

#[test]
fn patches_and_unknown_tools_are_judged_file_by_file() {
    let stage = with_rules(json!([
        {"content": ["SECRET"], "unless": {"paths": ["fixtures/"]}},
        {"commands": ["rm"], "when": {"input": {"host": "^prod$"}}},
    ]));
    let patch = |body: &str| json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch")});
    let files = |first: &str, second: &str| json!({"files": [{"path": first, "content": "SECRET"}, {"path": second, "content": "x"}]});
    for (tool, input, decision) in [
        ("apply_patch", patch("*** Add File: fixtures/a\n+x\n*** Update File: b\n+SECRET"), "block"),
        (
            "apply_patch",
            patch("*** Add File: fixtures/a\n+SECRET\n*** Update File: b\n SECRET\n-SECRET\n+x"),
            "proceed",
        ),
        ("mcp__fs__write_files", files("a", "fixtures/b"), "block"),
        ("mcp__fs__write_files", files("fixtures/a", "b"), "proceed"),
        ("mcp__fs__edit_file", json!({"path": "a", "edits": [{"oldText": "SECRET", "newText": "x"}]}), "proceed"),
        ("mcp__ssh__run", json!({"cmd": "rm a", "host": "prod"}), "block"),
        ("mcp__ssh__run", json!({"cmd": "rm a", "host": "test"}), "proceed"),
    ] {
        assert_eq!(verdict(&stage, tool, input.clone())["decision"], decision, "{input}");
    }
}

fn hook(stage: &Stage, id: &str, line: &str) -> String {
    let mut event = event(stage, "Bash", json!({"command": line}));
    event["tool_use_id"] = id.into();
    feed(&mut stage.command(&["hook", "--host", "claude-code"]), event.to_string()).stdout
}

fn records(stage: &Stage, flags: &[&str]) -> Vec<Value> {
    let done = stage.run(&[&["log", "--json"], flags].concat());
    assert_eq!(done.code, 0, "{}", done.stderr);
    done.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_warning_and_what_matched_reach_the_model_run_and_the_log() {
    let stage = with_rules(json!([
        {"commands": ["npm i"], "decision": "warn", "reason": "Use pnpm."},
        {"commands": ["git push -f"], "reason": "No."},
    ]));
    let warned = verdict(&stage, "Bash", json!({"command": "npm i"}));
    assert_eq!((&warned["decision"], &warned["for_model"]), (&json!("proceed"), &json!(["Use pnpm."])));
    let matched = "`git push -f` matches `git push -uf origin`";
    let blocked = verdict(&stage, "Bash", json!({"command": "ls; git push -uf origin"}));
    assert_eq!((&blocked["reason"], &blocked["hooks"][1]["matched"]), (&json!("No."), &json!(matched)));
    assert!(stage.run(&["run", "--bash", "ls; git push -uf origin"]).stdout.contains(matched));

    let reply = hook(&stage, "1", "npm i");
    assert!(reply.contains("Use pnpm.") && !reply.contains("permissionDecision"), "{reply}");
    hook(&stage, "2", "ls; git push -uf origin");
    let logged = records(&stage, &[]);
    assert_eq!((&logged[0]["decision"], &logged[0]["hooks"][0]["warned"]), (&json!("proceed"), &json!(true)));
    assert_eq!(logged[1]["hooks"][1]["matched"], matched);
    let table = stage.run(&["log"]).stdout;
    assert!(table.contains("warned by rule: npm i") && table.contains(matched), "{table}");
    let stats = stage.run(&["log", "--stats"]).stdout;
    assert_eq!(stats.matches("warned in 1 of ").count(), 1, "{stats}");
}

#[test]
fn replay_lists_what_the_rules_now_decide_otherwise() {
    let stage = with_rules(json!([{"commands": ["a", "b"]}]));
    let token = format!("c --token ghp_{}", "a1".repeat(18));
    for (id, line) in ["a", "b", &token, "d", "e"].into_iter().enumerate() {
        hook(&stage, &id.to_string(), line);
    }
    assert_eq!(records(&stage, &["--replay"]), [Value::Null; 0]);
    set_rules(
        &stage,
        "",
        json!([{"commands": ["a", "c"], "reason": "No."}, {"commands": ["d"], "decision": "warn", "reason": "Hm."}]),
    );
    let script = r#""hooks": [{"type": "command", "command": "touch started"},"#;
    stage.write(HOOK_FILE, stage.read(HOOK_FILE).replace(r#""hooks": ["#, script));
    let replayed = |flags: &[&str]| -> Value {
        records(&stage, flags)
            .iter()
            .map(|it| json!([it["tool_use_id"], it["replayed"], it["input_altered"]]))
            .collect()
    };
    let expected = json!([
        ["1", {"decision": "proceed", "reason": null}, false],
        ["2", {"decision": "block", "reason": "No."}, true],
        ["3", {"decision": "warn", "reason": "Hm."}, false],
    ]);
    assert_eq!(replayed(&["--replay"]), expected);
    assert_eq!(replayed(&["--replay", "--status", "blocked"]), json!([expected[0]]));
    assert_eq!(replayed(&["--replay", "--last", "1"]), json!([expected[2]]));
    let table = stage.run(&["log", "--replay"]).stdout;
    assert!(table.contains("then proceed, now block: No.") && table.contains("masked or cut"), "{table}");
    assert!(!stage.path("started").exists());
}

/// Each finding with this code, as the text of its line and its help.
fn findings(stage: &Stage, code: &str) -> Vec<(String, String)> {
    let report = stage.run(&["check", "--json"]).json();
    let found = report.as_array().unwrap().iter().filter(|finding| finding["code"] == code);
    let line = |finding: &Value| {
        stage.read(HOOK_FILE).lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned()
    };
    found.map(|finding| (line(finding), finding["help"].as_str().unwrap().to_owned())).collect()
}

#[test]
fn a_mistake_has_its_line_and_its_cure() {
    for (rule, on_line, cure) in [
        (json!({"urls": ["a.test", "https://b.test/x"]}), "https://b.test/x", "`b.test`"),
        (json!({"content": ["a(?!b)"]}), "a(?!b)", "unless"),
        (json!({"content": ["\\p{Nope}"]}), "Nope", "fix or remove"),
        (json!({"content": ["(\\w{999}){999}"]}), "999", "lower its counts"),
        (json!({"input": {"sql": "("}}), "sql", "stands for itself"),
        (json!({"commands": ["a"], "branches": ["main"]}), "branches", "when"),
        (json!({"commands": ["a"], "unless": {}}), "unless", "remove it"),
        (json!({"commands": ["a"], "unless": {"commands": ["b"], "path": ["c"]}}), "path", "`paths`"),
        (json!({"commands": ["a"], "unless": {"commands": ["b"], "urls": []}}), "urls", "give it a pattern"),
        (json!({"commands": ["a"], "when": {"branches": ["a", "b|c"]}}), "b|c", "one name"),
    ] {
        let stage = with_rules(json!([rule]));
        let found = findings(&stage, "malformed-entry");
        assert!(
            matches!(&found[..], [(line, help)] if line.contains(on_line) && help.contains(cure)),
            "{rule} {found:?}"
        );
        check(&stage, "Bash", "block ls");
    }
}

#[test]
fn check_names_a_rule_that_can_never_fire() {
    for (matcher, rule, is_dead) in [
        ("Read", json!({"commands": ["a"]}), true),
        ("WebFetch", json!({"paths": ["a"]}), true),
        ("Read|Grep", json!({"paths": ["a"], "access": "write"}), true),
        ("Read", json!({"content": ["a"]}), true),
        ("Edit", json!({"paths": ["a"], "when": {"urls": ["a"]}}), true),
        ("", json!({"commands": ["a"], "if": "Read(*)"}), true),
        ("", json!({"commands": ["a"], "unless": {"commands": ["a"]}}), true),
        ("", json!({"paths": ["a"], "except": ["a"]}), true),
        ("Bash|Read", json!({"commands": ["a"], "urls": ["a"]}), false),
        ("mcp__.*", json!({"commands": ["a"]}), false),
        ("WebFetch", json!({"input": {"url": "a"}}), false),
    ] {
        let stage = Stage::new();
        set_rules(&stage, matcher, json!([rule]));
        assert_eq!(findings(&stage, "dead-rule").len(), usize::from(is_dead), "{matcher} {rule}");
    }
}

#[test]
fn check_names_a_script_that_nothing_protects() {
    for (script, count) in [("tools/guard.sh", 1), (".claude/hooks/guard.sh", 0)] {
        let stage = starter();
        let guard = json!({"type": "command", "command": format!("${{CLAUDE_PROJECT_DIR}}/{script}"), "args": []});
        stage.write(script, "#!/bin/sh\nexit 2\n");
        stage.write(HOOK_FILE, stage.read(HOOK_FILE).replace("// A script of your own", &format!("{guard}\n//")));
        assert_eq!(findings(&stage, "unprotected-script").len(), count, "{script}");
    }
}

#[test]
fn each_recipe_is_on_its_page_and_holds_under_every_agent() {
    let page = std::fs::read_to_string(repository().join("docs/recipes.md")).unwrap();
    let mut recipes = files_in(&repository().join("examples/recipes"));
    recipes.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    assert_eq!((recipes.len(), page.matches("```json\n").count()), (11, 11));
    for file in recipes {
        let (rules, cases) = (std::fs::read_to_string(&file).unwrap(), file.with_extension("yaml"));
        assert!(page.contains(&format!("```json\n{rules}```")), "docs/recipes.md lacks {}", file.display());
        assert!(page.contains(&format!("(../examples/recipes/{})", cases.file_name().unwrap().display())));
        let stage = Stage::new();
        stage.write(HOOK_FILE, rules).write(".tenterhook/tests/cases.yaml", std::fs::read_to_string(cases).unwrap());
        // With no agent's directory in the project, `test` takes them all.
        for command in ["test", "check"] {
            let done = stage.run(&[command]);
            assert_eq!(done.code, 0, "{}: {}{}", file.display(), done.stdout, done.stderr);
        }
    }
}
