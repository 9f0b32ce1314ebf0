//! What Claude Code's settings enforce and the other agents do not get.

use super::*;

fn left_behind(stage: &Stage) -> Vec<String> {
    let findings = check(stage, &["--json"]).json();
    let left = findings.as_array().unwrap().iter().filter(|finding| finding["code"] == "left-behind");
    left.map(|finding| format!("{} {}", finding["message"], finding["help"])).collect()
}

#[test]
fn plugins_and_denials_are_named_until_the_hook_file_carries_them() {
    let stage = stage(&vec![]);
    let settings = |denied: &[&str]| json!({"enabledPlugins": {"guard@acme": true, "off@acme": false}, "permissions": {"deny": denied}});
    stage.write(SETTINGS, settings(&["Bash(terraform apply:*)", "Read(./secrets/**)"]));
    assert!(left_behind(&stage).is_empty(), "there is no hook file to carry them");

    stage.write(".tenterhook/hooks.json", json!({"include": [SETTINGS]}));
    let left = left_behind(&stage);
    assert!(left.len() == 2 && left.iter().all(|it| it.contains("tenterhook init --adopt")), "{left:?}");
    assert!(left[0].contains("guard@acme") && !left[0].contains("off@acme"), "{left:?}");
    assert!(left[1].contains("terraform apply") && left[1].contains("secrets"), "{left:?}");

    stage.succeeds(&["init", "--adopt"]);
    assert_eq!(left_behind(&stage), [] as [String; 0]);
    stage.write(SETTINGS, settings(&["Bash(terraform apply:*)", "Bash(helm delete:*)"]));
    let left = left_behind(&stage);
    assert!(left.len() == 1 && left[0].contains("helm") && !left[0].contains("terraform"), "{left:?}");
}

#[test]
fn the_users_settings_count_only_if_they_are_included() {
    let stage = stage(&vec![(".tenterhook/hooks.json", "{}".into())]);
    stage.write("~/.claude/settings.json", json!({"permissions": {"deny": ["Bash(sudo:*)"]}}));
    assert!(left_behind(&stage).is_empty());
    stage.write("~/.config/tenterhook/hooks.json", json!({"include": ["~/.claude/settings.json"]}));
    assert!(left_behind(&stage)[0].contains("init --adopt --user"));
}
