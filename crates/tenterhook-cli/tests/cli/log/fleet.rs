//! Whose a record is, and several logs read as one.

use serde_json::{Value, json};

use super::{fleet, line_of, lines, read_version_1};
use crate::support::agent::shell_call;
use crate::support::{Stage, feed};

fn ids(stage: &Stage, args: &[&str]) -> String {
    let calls = lines(&stage.run(&[&["log", "--json"], args].concat()));
    calls.iter().map(|call| call["tool_use_id"].as_str().unwrap()).collect()
}

#[test]
#[cfg_attr(windows, ignore = "it asks Unix's uname and id")]
fn a_record_says_which_project_user_and_machine() {
    let stage = Stage::new();
    let output = |program: &str, flag: &str| feed(stage.program(program).arg(flag), "").stdout.trim().to_owned();
    let call = shell_call(&stage, "claude-code", "ls").to_string();
    let hook = || stage.command(&["hook", "--host", "claude-code"]);
    feed(hook().env("USER", "someone"), &call);
    let remotes = [
        "https://me:hunter2@git.example/acme/shop.git",
        "git@git.example:acme/shop.git",
        "ssh://git@git.example:22/acme/shop",
    ];
    for url in remotes {
        stage.write(".git/config", format!("[remote \"fork\"]\n\turl = x\n[remote \"origin\"]\n\turl = {url}\n"));
        feed(&mut hook(), &call);
    }

    let pick = |call: &Value| json!([call["project"], call["repository"], call["user"], call["machine"]]);
    let records: Vec<Value> = lines(&stage.run(&["log", "--json"])).iter().map(pick).collect();
    let machine = output("uname", "-n");
    assert_eq!(records[0], json!([stage.project, null, "someone", machine]));
    let expected = json!([stage.project, "https://git.example/acme/shop", output("id", "-un"), machine]);
    assert_eq!(records[1..], [expected.clone(), expected.clone(), expected]);

    stage.write("src/a", "").write("../other/.git/HEAD", "");
    let count = |folder: &str, project: &str| {
        lines(&feed(stage.command(&["log", "--json", "--project", project]).current_dir(stage.path(folder)), "")).len()
    };
    assert_eq!([count("src", "."), count("../other", "../project/"), count("../other", "project")], [4; 3]);
    assert_eq!([count("../other", "."), count("src", "proj"), count("src", remotes[1])], [0, 0, 3]);
}

#[test]
fn several_folders_are_read_as_one_in_every_form() {
    let stage = fleet();
    assert_eq!(ids(&stage, &["--dir", "fleet/two/log", "--dir", "fleet/one/log"]), "abcdef");
    assert_eq!(ids(&stage, &["--dir", "fleet", "--dir", "fleet/one/log/../log"]), "abcdef");
    assert_eq!(ids(&stage, &["--dir", "fleet", "-n", "3"]), "def");
    assert_eq!(ids(&stage, &["--dir", "fleet", "d"]), "d");
    let stats = stage.run(&["log", "--dir", "fleet", "--stats", "--json"]).json();
    assert_eq!([&stats["calls"], &stats["statuses"]["blocked"]], [6, 4]);
    let table = stage.succeeds(&["log", "--dir", "fleet", "-n", "1"]);
    assert!(table.contains("USER@MACHINE") && table.contains("two@two-laptop          shop  "), "{table}");
}

#[test]
fn a_fleets_records_are_filtered_by_project_user_and_machine() {
    let stage = fleet();
    for (filter, expected) in [
        (&["--project", "shop"][..], "abcdf"),
        (&["--project", "acme/blog"], "e"),
        (&["--project", "hop"], ""),
        (&["--project", "/home/one/shop-clone", "--project", "blog-clone"], "ace"),
        (&["--user", "two"], "bdf"),
        (&["--machine", "one-laptop", "--status", "blocked", "--since", "7d"], "e"),
    ] {
        assert_eq!(ids(&stage, &[&["--dir", "fleet"], filter].concat()), expected, "{filter:?}");
    }
}

#[test]
fn the_first_releases_records_are_of_the_project_that_they_were_made_in() {
    let all = lines(&read_version_1(&["--json"]));
    assert!(all.iter().all(|call| call["project"].is_null() && call["user"].is_null()));
    let made_there = all.iter().filter(|call| call["data"]["cwd"] == "/project").count();
    assert!(made_there > 0);
    for (project, count) in [("/project", made_there), ("project", made_there), ("other", 0)] {
        assert_eq!(lines(&read_version_1(&["--json", "--project", project])).len(), count, "{project}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no ulimit")]
fn more_logs_are_read_than_files_may_be_open_and_a_page_keeps_the_older_blocks() {
    let stage = Stage::new();
    for user in 0..40 {
        let block = line_of("u", "p", &format!("block-{user}"), "blocked", 9);
        stage.write(
            &format!("fleet/{user}/2026-01-01.000.jsonl"),
            block + &line_of("u", "p", "x", "failed", 1).repeat(300),
        );
    }
    let done = feed(stage.program("sh").args(["-c", "ulimit -n 24; tenterhook log --dir fleet --html page.html"]), "");
    assert!(done.stderr.contains("Wrote 5040 records to page.html, without 7000 records"), "{}", done.stderr);
    assert_eq!(stage.read("page.html").matches(r#""status":"blocked""#).count(), 40);
}
