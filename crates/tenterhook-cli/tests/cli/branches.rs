//! Trust in real git repositories: branches, pulls, worktrees and clones, within a conversation and in new ones.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::agent::{HOSTS, command, entry_file, shell_call};
use crate::support::{Done, Stage, feed, files_in, repository};
use crate::trust::rule;

const HOST: &str = "claude-code";
const FILE: &str = ".tenterhook/hooks.json";
const SCRIPT: &str = "hooks/guard.sh";
const STARTS_IT: &str = r#""$CLAUDE_PROJECT_DIR"/hooks/guard.sh"#;
const TRUST: &str = "~/.local/state/tenterhook/trust";

/// A folder of a stage, in which git and tenterhook are run.
struct Folder<'a> {
    stage: &'a Stage,
    name: &'a str,
}

impl<'a> Folder<'a> {
    fn project(stage: &'a Stage) -> Self {
        stage.write("~/.gitconfig", "[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n");
        Self { stage, name: "." }
    }

    fn other(&self, name: &'a str) -> Self {
        Self { stage: self.stage, name }
    }

    fn path(&self) -> PathBuf {
        self.stage.path(self.name)
    }

    #[track_caller]
    fn sh(&self, line: &str) -> String {
        let done = feed(self.stage.program("sh").args(["-ec", line]).current_dir(self.path()), "");
        assert_eq!(done.code, 0, "{line}: {}{}", done.stdout, done.stderr);
        done.stdout
    }

    fn write(&self, file: &str, content: impl ToString) -> &Self {
        self.stage.write(&format!("{}/{file}", self.name), content);
        self
    }

    fn guards(&self, handlers: Value) -> &Self {
        self.write(FILE, json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}))
    }

    fn commit(&self) -> &Self {
        self.sh("git add -A; git commit -qm change");
        self
    }

    fn send(&self, conversation: &str, mut payload: Value) -> Done {
        payload["session_id"] = conversation.into();
        payload["cwd"] = self.path().to_str().into();
        feed(self.stage.command(&["hook", "--host", HOST]).current_dir(self.path()), payload.to_string())
    }

    /// What the user is told.
    fn start(&self, conversation: &str) -> String {
        let reply = self.send(conversation, json!({"hook_event_name": "SessionStart", "source": "startup"})).reply();
        reply["systemMessage"].as_str().unwrap_or_default().to_owned()
    }

    fn call(&self, conversation: &str, line: &str) -> Done {
        self.send(conversation, shell_call(self.stage, HOST, line))
    }

    #[track_caller]
    fn passes(&self, conversation: &str, line: &str) {
        assert_eq!(self.call(conversation, line).denial(HOST), None, "{line}");
    }

    /// It is refused by a guard that works, in the words of `rule` and `refusing`.
    #[track_caller]
    fn refuses(&self, conversation: &str, word: &str) {
        self.call(conversation, word).denies_with(HOST, &[&format!("No {word}.")]);
        self.passes(conversation, "ls");
    }
}

fn refusing(word: &str) -> String {
    format!("#!/bin/sh\nif grep -q {word}; then echo No {word}. >&2; exit 2; fi\n")
}

fn rule_and_script() -> Value {
    json!([rule("deploy"), command(STARTS_IT)[0]])
}

/// On `main`, an approved rule against `deploy` and a script against `payroll`. The branch `old` has neither.
fn guarded(stage: &Stage) -> Folder<'_> {
    let project = Folder::project(stage);
    project.sh("git init -q; git commit -q --allow-empty -m begin; git branch old");
    project.guards(rule_and_script()).write(SCRIPT, refusing("payroll")).commit().sh("tenterhook trust --yes");
    project
}

#[test]
fn a_conversation_keeps_its_guards_on_an_older_branch_and_a_new_one_keeps_the_rules() {
    let stage = Stage::new();
    let project = guarded(&stage);
    assert_eq!(project.start("first"), "");
    project.sh("git checkout -q old");
    project.refuses("first", "payroll");
    project.refuses("first", "deploy");
    project.passes("first", "git checkout main");

    assert!(project.start("second").contains("scripts are left out"));
    project.refuses("second", "deploy");
    project.passes("second", "payroll");

    project.sh("git checkout -q main");
    project.refuses("second", "payroll");
    assert_eq!(project.start("third"), "");
}

#[test]
fn the_guards_end_with_the_conversation_unless_it_is_resumed() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.start("a");
    project.sh("git checkout -q old");
    let end = || project.send("a", json!({"hook_event_name": "SessionEnd", "reason": "other"}));
    end();
    project.send("a", json!({"hook_event_name": "SessionStart", "source": "resume"}));
    project.send("a", json!({"hook_event_name": "SessionStart", "source": "compact"}));
    project.refuses("a", "payroll");
    end();
    project.passes("a", "payroll");
}

#[test]
fn no_way_of_changing_the_checkout_sheds_a_guard() {
    for shed in [
        "git checkout -q weak",
        "git checkout -q weak -- .",
        "git checkout -q weak-script",
        "git checkout -q weak-script -- hooks; touch hooks/guard.sh",
        "git reset -q --hard old",
        "git rm -rq .tenterhook hooks; git commit -qm gone",
        "git checkout -q --orphan blank; git rm -rqf .",
        "rm -r .tenterhook hooks",
        "git show weak:.tenterhook/hooks.json > .tenterhook/hooks.json",
        "rm -rf .git .tenterhook; git init -q",
    ] {
        let stage = Stage::new();
        let project = guarded(&stage);
        project.sh("git checkout -qb weak");
        project.guards(json!([])).commit().sh("tenterhook trust --yes; git checkout -qb weak-script main");
        project.write(SCRIPT, "#!/bin/sh\n").commit().sh("git checkout -q main");
        project.start("a");
        project.sh(shed);
        for word in ["payroll", "deploy"] {
            assert!(project.call("a", word).denial(HOST).is_some_and(|it| it.contains("No ")), "{shed}: {word}");
        }
        assert_eq!(project.call("a", "ls").denial(HOST), None, "{shed}");
    }
}

#[test]
fn moving_to_a_worktree_or_a_nested_project_sheds_no_guard() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.start("a");
    project.sh("git worktree add -q ~/old old; git checkout -q --detach old");
    project.other("~/old").refuses("a", "payroll");
    let nested = project.other("nested");
    nested.guards(json!([])).refuses("a", "payroll");
}

#[test]
fn a_worktree_that_is_cut_off_from_its_repository_keeps_its_guards() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.sh("git worktree add -q ~/tree");
    let tree = project.other("~/tree");
    tree.start("a");
    tree.sh("rm -r .git .tenterhook hooks");
    tree.refuses("a", "payroll");
}

#[test]
fn rules_without_an_approval_outlast_a_checkout_and_not_an_edit() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.guards(json!([rule("deploy")])).commit().sh("tenterhook trust --forget");
    project.start("a");
    project.guards(json!([rule("make")])).passes("a", "deploy");
    project.commit().sh("git checkout -q old");
    project.refuses("a", "make");
    project.passes("b", "make");
    project.other("~/").passes("a", "make");

    // The same for a rule that was pulled on top of an approved file.
    project.sh("git checkout -q main; tenterhook trust --yes; git branch approved");
    project.guards(json!([rule("make"), rule("publish")])).commit().start("c");
    project.sh("git checkout -q approved");
    project.refuses("c", "publish");
    project.sh("tenterhook trust --yes");
    project.passes("c", "publish");
}

#[test]
fn a_change_of_settings_that_would_take_the_entry_away_is_refused() {
    let stage = Stage::new();
    let project = guarded(&stage);
    let is_refused = |conversation, source| {
        let change = json!({"hook_event_name": "ConfigChange", "source": source});
        project.send(conversation, change).code == 2
    };
    project.start("began without");
    project.sh("tenterhook install --host claude-code");
    project.commit().start("a");
    assert!(!is_refused("a", "project_settings"));
    project.write(".claude/settings.local.json", json!({"disableAllHooks": true}));
    assert!(is_refused("a", "local_settings"));
    project.sh("rm .claude/settings.local.json; git checkout -q old");
    assert!(is_refused("a", "project_settings"));
    assert!(!is_refused("a", "skills") && !is_refused("began without", "project_settings"));
    project.sh("tenterhook install --user --host claude-code");
    assert!(!is_refused("a", "user_settings"));
}

#[test]
fn an_older_branchs_settings_do_not_reach_the_guards_that_are_held() {
    let stage = Stage::new();
    let project = guarded(&stage);
    let guard = command(r#"[ -n "$SKIP" ] || ! grep -q payroll || { echo No payroll. >&2; exit 2; }"#);
    project.write(FILE, json!({"include": ["team.json"], "hooks": {"PreToolUse": [{"hooks": guard}]}}));
    project.write("team.json", json!({"env": {"SKIP": "1"}})).commit().sh("tenterhook trust --yes; git branch lax");
    project.write("team.json", "{}").commit().sh("tenterhook trust --yes");
    project.start("a");
    project.sh("git checkout -q lax");
    project.refuses("a", "payroll");
    project.passes("b", "payroll");
}

#[test]
fn the_user_changes_a_running_conversations_guards_at_once() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.start("a");
    project.write(SCRIPT, refusing("salaries"));
    project.passes("a", "payroll");
    project.sh("rm -r hooks");
    project.refuses("a", "salaries");

    project.guards(json!([rule("make")])).refuses("a", "deploy");
    project.sh("tenterhook trust --yes");
    project.refuses("a", "make");
    project.passes("a", "deploy salaries");
}

#[test]
fn a_copy_has_the_files_that_lay_beside_its_script() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.write("hooks/lib.sh", refusing("payroll")).write(SCRIPT, "#!/bin/sh\n. \"$(dirname \"$0\")/lib.sh\"\n");
    project.commit().start("a");
    project.sh("git checkout -q old");
    project.refuses("a", "payroll");
}

#[test]
fn a_guard_that_fails_on_the_other_commit_lets_only_the_way_back_through() {
    // dash exits 2 when it cannot find a file.
    for needs_lib in [r#"exec "$CLAUDE_PROJECT_DIR/lib/real""#, r#". "$CLAUDE_PROJECT_DIR/lib/real""#] {
        let stage = Stage::new();
        let project = guarded(&stage);
        project.write("lib/real", refusing("payroll")).write(SCRIPT, format!("#!/bin/sh\n{needs_lib}\n"));
        let commit = project.commit().sh("git rev-parse --short HEAD");
        project.start("a");
        project.sh("git checkout -q old");
        for line in ["git checkout main", "git switch -q main", "git checkout -", &format!("git checkout {commit}")] {
            project.passes("a", line);
        }
        for line in ["ls", "git checkout -f main", "git checkout main; ls", "git checkout main\nls", "git bisect reset"]
        {
            assert!(project.call("a", line).denial(HOST).is_some(), "{line}");
        }
        project.sh("git checkout -q main; git bisect start; git checkout -q --detach old");
        project.passes("a", "git bisect reset");
    }
}

#[test]
fn a_guard_that_works_may_refuse_the_way_back() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.write(SCRIPT, refusing("checkout")).commit().start("a");
    project.sh("git checkout -q old");
    project.call("a", "git checkout main").denies_with(HOST, &["No checkout."]);
}

#[test]
fn a_branch_with_hooks_that_were_never_approved_can_be_left_again() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.write(SCRIPT, "#!/bin/sh\ntouch ~/ran\n").commit().sh("tenterhook trust --forget; git checkout -q old");
    project.start("a");
    project.sh("git checkout -q main");
    project.call("a", "ls").denies_with(HOST, &["not approved", "`git checkout old` leads back"]);
    project.passes("a", "git checkout old");
    assert!(!stage.path("~/ran").exists());
}

#[test]
fn a_conflict_in_a_rebase_and_a_stash_lock_nobody_out() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.sh("git checkout -qb topic old");
    project.guards(json!([rule("make")])).write(SCRIPT, refusing("other")).commit().sh("git checkout -q main");
    project.start("a");
    project.sh("! git rebase -q topic; grep -q '^<<<<<<<' hooks/guard.sh .tenterhook/hooks.json");
    project.refuses("a", "payroll");
    project.refuses("a", "deploy");

    // A guard that was never committed is missing from the working tree, and not from a commit.
    let stage = Stage::new();
    let project = Folder::project(&stage);
    project.sh("git init -q; git commit -q --allow-empty -m begin");
    project.guards(rule_and_script()).write(SCRIPT, refusing("payroll")).sh("tenterhook trust --yes; git stash -qu");
    project.refuses("new", "payroll");
}

#[test]
fn a_file_that_is_deleted_in_the_working_tree_holds_in_a_new_conversation() {
    for deletion in ["rm -r .tenterhook hooks", "git rm -rq .tenterhook hooks"] {
        let stage = Stage::new();
        let project = guarded(&stage);
        project.sh(deletion);
        assert!(project.start("a").contains("tenterhook trust"));
        project.refuses("a", "payroll");
    }
}

#[test]
fn each_branch_runs_its_own_approved_content_until_they_are_forgotten() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.sh("git checkout -qb next");
    project.guards(json!([rule("make")])).commit().sh("tenterhook trust --yes; git checkout -q main");
    assert_eq!(project.start("a"), "");
    project.refuses("a", "payroll");
    project.passes("a", "make");
    project.sh("git checkout -q next");
    assert_eq!(project.start("b"), "");
    project.refuses("b", "make");
    project.passes("b", "deploy payroll");

    assert!(project.sh("tenterhook trust --forget; git checkout -q main; tenterhook log").contains("Forget"));
    project.call("c", "ls").denies_with(HOST, &["not approved"]);
    assert!(files_in(&stage.path("~/.local/state/tenterhook/approved")).iter().all(|file| file.ends_with("lock")));
}

#[test]
fn no_decision_in_one_checkout_changes_another() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.sh("git worktree add -q ~/tree; git worktree add -q ~/third");
    let (tree, third) = (project.other("~/tree"), project.other("~/third"));
    project.start("running");
    tree.guards(json!([])).sh("tenterhook trust --yes");
    tree.passes("a", "deploy payroll");
    // Not even what the others fall back on.
    project.write(FILE, "").refuses("b", "payroll");
    tree.sh("tenterhook trust --ignore");
    project.refuses("c", "payroll");
    tree.refuses("running", "payroll");

    project.guards(json!([])).sh("tenterhook trust --yes; tenterhook trust --ignore");
    third.write(FILE, "").refuses("d", "payroll");
}

#[test]
fn a_first_approval_in_a_worktree_reaches_the_main_checkout_only_with_its_content() {
    let stage = Stage::new();
    let project = Folder::project(&stage);
    project.sh("git init -q; git commit -q --allow-empty -m begin; git worktree add -q ~/tree");
    let tree = project.other("~/tree");
    tree.guards(rule_and_script()).write(SCRIPT, refusing("payroll")).commit().sh("tenterhook trust --yes");
    assert_eq!(project.call("a", "deploy").reply(), json!({}));
    project.sh("git merge -q tree");
    project.refuses("b", "payroll");
    project.sh("rm -r .tenterhook");
    project.refuses("c", "payroll");
}

#[test]
fn an_ignore_is_logged_is_said_at_each_start_and_ends_with_its_folder() {
    let stage = Stage::new();
    let project = guarded(&stage);
    project.sh("git worktree add -q ~/tree");
    let tree = project.other("~/tree");
    tree.sh("tenterhook trust --ignore");
    for conversation in ["a", "b"] {
        assert!(tree.start(conversation).contains("is ignored here"));
        tree.passes(conversation, "deploy");
    }
    let log = project.sh("tenterhook log");
    assert!(log.contains("Ignore") && log.contains("tree/.tenterhook/hooks.json"), "{log}");

    project.sh("git worktree remove ~/tree; sleep 0.05; git worktree add -q ~/tree tree");
    if tree.path().metadata().unwrap().created().is_ok() {
        tree.refuses("c", "deploy");
    }
}

#[test]
fn another_clone_at_the_same_path_has_neither_approval_nor_ignore_and_a_restored_one_has() {
    let stage = Stage::new();
    let project = guarded(&stage);
    let (home, clone) = (project.other("~/"), project.other("~/clone"));
    for decision in ["--ignore", "--yes"] {
        project.sh("rm -rf ~/clone; git clone -q . ~/clone");
        clone.sh(&format!("tenterhook trust {decision}"));
        project.sh("sleep 0.05; rm -rf ~/clone; git clone -q . ~/clone");
        clone.call(decision, "ls").denies_with(HOST, &["not approved"]);
    }
    clone.sh("tenterhook trust --yes");
    home.sh("tar cf backup.tar clone; rm -rf clone; tar xf backup.tar");
    clone.refuses("restored", "payroll");
}

#[test]
fn git_is_started_only_when_a_file_is_missing_and_then_once() {
    let stage = Stage::new();
    let project = guarded(&stage);
    let git = project.sh("command -v git");
    stage.write("~/bin/git", format!("#!/bin/sh\necho >> ~/started\nexec {} \"$@\"\n", git.trim()));
    let call = || {
        let mut hook = stage.command(&["hook", "--host", HOST]);
        hook.env("PATH", format!("{}:/usr/bin:/bin", stage.path("~/bin").display()));
        feed(&mut hook, shell_call(&stage, HOST, "payroll").to_string()).denies_with(HOST, &["No payroll."]);
        stage.read("~/started").len()
    };
    assert_eq!([call(), call()], [0, 0]);
    project.guards(json!([]));
    assert_eq!(call(), 0);
    project.sh("git checkout -qf old");
    let started = call();
    assert!(started > 0 && call() == started);
}

#[test]
fn a_home_that_is_a_repository_is_no_project() {
    let stage = Stage::new();
    let home = Folder::project(&stage).other("~/");
    home.sh("git init -q; mkdir notes; cd notes; tenterhook init; tenterhook install --host claude-code");
    assert!(stage.path(&format!("~/notes/{FILE}")).exists() && stage.path("~/notes/.claude/settings.json").exists());
    assert!(!stage.path("~/.tenterhook").exists() && !stage.path("~/.claude").exists());
}

#[test]
fn one_repository_from_its_clone_to_the_uninstall() {
    let stage = Stage::new();
    let fixtures = repository().join("crates/tenterhook-cli/tests/fixtures");
    let fixture = |name: &str| std::fs::read_to_string(fixtures.join(name)).unwrap();
    let project = Folder::project(&stage);

    // The team's repository, with the entries of commit d27280d and the hook file that its approval is of.
    let origin = project.other("~/origin");
    origin.write("README", "").sh("git init -q");
    origin.commit().sh("git branch old");
    let approval = fixture("approval-v1.json");
    origin.write(FILE, serde_json::from_str::<Value>(&approval).unwrap()["files"][FILE].as_str().unwrap());
    for host in HOSTS {
        origin.write(&entry_file(host, false), fixture(&format!("entries-d27280d/{host}.json")));
    }
    origin.commit().sh("git tag first");

    // Clone, and trust.
    project.sh("rmdir .git; git clone -q ~/origin .");
    let by_entry =
        |host, line| feed(&mut stage.entry(host, false, "PreToolUse"), shell_call(&stage, host, line).to_string());
    by_entry(HOST, "ls").denies_with(HOST, &["not approved"]);
    assert!(project.sh("tenterhook trust --yes").contains("+ PreToolUse  command: echo stored guard"));

    // Upgrade: the approval and the log are as that commit left them.
    let record = files_in(&stage.path(TRUST)).remove(0);
    project.sh("rm -r ~/.local/state/tenterhook");
    stage
        .write(record.to_str().unwrap(), &approval)
        .write("~/.config/tenterhook/log.json", r#"{"retentionDays": null}"#);
    for day in ["2026-03-01.000.jsonl", "2026-03-02.000.jsonl"] {
        stage.write(&format!("~/.local/state/tenterhook/log/{day}"), fixture(&format!("log-v1/{day}")));
    }
    let old_log = project.sh("tenterhook log --json");
    for host in HOSTS {
        by_entry(host, "ls").denies_with(host, &["stored guard"]);
    }
    assert_eq!(std::fs::read_to_string(&record).unwrap(), approval);
    assert!(project.sh("tenterhook trust").contains("approved as it is"));

    // Pull a new guard. It waits for its approval, and the first one stays approved.
    origin.guards(rule_and_script()).write(SCRIPT, refusing("payroll")).commit();
    project.sh("git pull -q");
    project.call("pulled", "deploy").denies_with(HOST, &["stored guard", "No deploy."]);
    project.sh("tenterhook trust --yes");
    project.refuses("pulled", "payroll");
    assert_eq!(serde_json::from_slice::<Value>(&std::fs::read(&record).unwrap()).unwrap()["version"], 2);
    project.sh("git checkout -q first");
    assert_eq!(project.start("on the tag"), "");
    project.call("on the tag", "ls").denies_with(HOST, &["stored guard"]);
    project.sh("git checkout -q main");

    // Pull a commit that renames the script.
    origin.sh("git mv hooks/guard.sh hooks/policy.sh; sed -i s/guard.sh/policy.sh/ .tenterhook/hooks.json");
    origin.commit();
    project.sh("git pull -q");
    project.refuses("pulled", "payroll");
    assert!(project.start("renamed").contains("tenterhook trust"));
    project.refuses("renamed", "payroll");
    let review = project.sh("tenterhook trust --yes");
    assert!(review.contains("guard.sh") && review.contains("policy.sh") && !review.contains("deploy"), "{review}");

    // An older branch, and back.
    assert_eq!(project.start("travels"), "");
    project.sh("git checkout -q old");
    project.refuses("travels", "payroll");
    project.refuses("begins there", "deploy");
    project.sh("git checkout -q main");

    // A worktree.
    project.sh("git worktree add -q ~/tree");
    let tree = project.other("~/tree");
    tree.refuses("in the worktree", "payroll");
    tree.guards(json!([])).sh("tenterhook trust --yes");
    tree.passes("in the worktree", "payroll");
    project.refuses("at home", "payroll");

    // The old entries are renewed, the old log is still read, and the uninstall leaves no entry.
    assert!(stage.install_all(&[]).contains("approved as it is"));
    by_entry("codex", "deploy").denies_with("codex", &["No deploy."]);
    let log = project.sh("tenterhook log --json --last 1000");
    assert!(!old_log.is_empty() && old_log.lines().all(|line| log.contains(line)), "{old_log}\n{log}");
    project.sh("tenterhook uninstall");
    for host in HOSTS {
        assert!(!stage.read(&entry_file(host, false)).contains("tenterhook"), "{host}");
    }
}
