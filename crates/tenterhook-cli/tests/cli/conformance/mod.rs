//! Replays the cases that were recorded from the real agents.

pub mod windows;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::server::{Server, response};
use crate::support::{Stage, feed, files_in, in_json, repository, system};

#[test]
fn claude_code() {
    replay("claude-code.jsonl");
}

#[test]
fn claude_code_more() {
    replay("claude-code-more.jsonl");
}

#[test]
fn claude_code_events() {
    replay("claude-code-events.jsonl");
}

#[test]
fn openhands() {
    replay("openhands.jsonl");
}

#[test]
fn openhands_more() {
    replay("openhands-more.jsonl");
}

#[test]
fn the_readme_counts_the_cases() {
    let files = files_in(&repository().join("conformance"));
    let recordings = files.iter().filter(|file| file.extension().is_some_and(|it| it == "jsonl"));
    let text: String = recordings.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let departures = cases.iter().filter(|case| case.get("departure").is_some()).count();
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let figure = readme.lines().find(|line| line.contains("[cases recorded from")).unwrap().replace(',', "");
    assert!(figure.contains(&format!("All {} ", cases.len())), "there are {} cases", cases.len());
    assert!(figure.contains(&format!(" {departures} of them with")), "there are {departures} departures");
}

/// The file's cases, or with `CASES=text` those whose id holds it.
fn picked(file: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(file).unwrap();
    assert!(!text.is_empty(), "{} has no case", file.display());
    let only = std::env::var("CASES").unwrap_or_default();
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    cases.filter(|case| case["id"].as_str().unwrap().contains(&only)).collect()
}

/// `CASES` may well pick nothing from one file, but it must from some.
fn is_any_picked(folder: &Path) -> bool {
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|it| it == "jsonl")).any(|file| !picked(&file).is_empty())
}

fn replay(file: &str) {
    let folder = repository().join("conformance");
    let cases = picked(&folder.join(file));
    assert!(!cases.is_empty() || is_any_picked(&folder), "CASES matches no case");
    let cases = Mutex::new(cases.iter().filter(|case| cfg!(unix) || windows::reason_to_leave_out(case).is_none()));
    let failures = Mutex::new(Vec::new());
    let next = || cases.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let found = differences(case);
                    failures.lock().unwrap().extend(found.iter().map(|it| format!("{}: {it}", case["id"])));
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} differences:\n{}", failures.len(), failures.join("\n"));
}

fn differences(case: &Value) -> Vec<String> {
    let mut seen = observe(case);
    if case["more_may_run"] == true {
        seen["ran"].as_array_mut().unwrap().retain(|line| case["expect"]["ran"].as_array().unwrap().contains(line));
    }
    let mut expected = case["expect"].as_object().unwrap().clone();
    expected.extend(case["departure"]["expect"].as_object().cloned().unwrap_or_default());
    let wrong = expected.iter().filter(|(key, wanted)| seen[key] != **wanted);
    wrong.map(|(key, wanted)| format!("{key}: expected {wanted}, got {}", seen[key])).collect()
}

fn observe(case: &Value) -> Value {
    let stage = Stage::in_folder(case["folder"].as_str().unwrap_or("project"));
    let endpoint = case.get("http").filter(|http| http["closed"] != true).map(|http| endpoint(http.clone(), &stage));
    let model = case["model_reply"].as_str().map(|reply| model(reply.to_owned()));
    // Nothing listens on port 1.
    let url = |server: &Option<Server>| server.as_ref().map_or("http://127.0.0.1:1".to_owned(), |it| it.url.clone());
    let places = [
        ("@PROJECT@", in_json(&stage.project)),
        ("@HOME@", in_json(&stage.home)),
        ("@URL@", url(&endpoint)),
        ("@BIG@", "x".repeat(140_000)),
    ];
    // On Windows an event has paths with backslashes, and a bash hook has them with forward slashes.
    let mut for_bash = places.clone().map(|(name, real)| (name, real.replace(r"\\", "/"))).to_vec();
    // There, an absolute pattern names the drive as `//C/`.
    for_bash.insert(0, ("/@PROJECT@", format!("/{}", windows::from_the_root(&for_bash[0].1))));
    let fill = |value: &Value, places: &[(&str, String)]| {
        places.iter().fold(value.to_string(), |text, (name, real)| text.replace(name, real))
    };
    let unfill = |text: &str| {
        for_bash.iter().chain(&places).fold(text.to_owned(), |text, (name, real)| text.replace(real, name))
    };

    for (name, content) in serde_json::from_str::<Value>(&fill(&case["files"], &for_bash)).unwrap().as_object().unwrap()
    {
        stage.write(name, content.as_str().map_or_else(|| format!("{content:#}"), str::to_owned));
    }
    let texts = |key: &str| case[key].as_array().into_iter().flatten().map(|it| it.as_str().unwrap());
    for name in texts("not_executable") {
        system::set_mode(&stage.path(name), 0o644);
    }
    let mut command = stage.command(&["run", "--json"]);
    command.args(texts("plugins").flat_map(|plugin| ["--plugin", plugin]));
    command.env("ANTHROPIC_BASE_URL", url(&model)).env("ANTHROPIC_API_KEY", "made-up");
    command.envs(case["env"].as_object().into_iter().flatten().map(|(name, value)| (name, value.as_str().unwrap())));
    let done = feed(&mut command, fill(&case["event"], &places));
    std::thread::sleep(Duration::from_secs_f64(case["settle"].as_f64().unwrap_or(0.0)));

    let mut seen: Value = serde_json::from_str(&unfill(&done.json().to_string())).unwrap();
    assert_eq!(done.code, if seen["decision"] == "block" { 2 } else { 0 }, "{}", case["id"]);
    let mut ran: Vec<String> = stage.read("~/ran").lines().map(unfill).collect();
    ran.sort();
    seen["for_model"] = json!(marks(&json!([seen["for_model"], seen["updated_output"]]).to_string()));
    seen["ran"] = json!(ran);
    seen
}

/// Cases trace where a hook's words go by these tokens, not by the wording around them.
fn marks(text: &str) -> BTreeSet<String> {
    let word =
        |rest: &str| rest.chars().take_while(|it| it.is_ascii_lowercase() || it.is_ascii_digit()).collect::<String>();
    text.split("MARK_").skip(1).map(word).filter(|word| !word.is_empty()).map(|word| format!("MARK_{word}")).collect()
}

fn endpoint(answer: Value, stage: &Stage) -> Server {
    let log = stage.path("~/ran");
    Server::start(move |request| {
        let mut log = std::fs::File::options().create(true).append(true).open(&log).unwrap();
        log.write_all(format!("POST {} x-token={}\n", request.path, request.header("x-token")).as_bytes()).unwrap();
        std::thread::sleep(Duration::from_secs_f64(answer["delay"].as_f64().unwrap_or(0.0)));
        let headers = answer["headers"].as_object().into_iter().flatten();
        let headers: Vec<_> = headers.map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect();
        response(answer["status"].as_u64().unwrap_or(200) as u16, &headers, answer["body"].as_str().unwrap_or_default())
    })
}

fn model(reply: String) -> Server {
    Server::start(move |request| {
        let request: Value = serde_json::from_slice(&request.body).unwrap();
        let message = json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "stop_reason": "end_turn",
            "content": [{"type": "text", "text": reply}], "usage": {"input_tokens": 1, "output_tokens": 1},
        });
        response(200, &[("content-type", "application/json")], message.to_string())
    })
}
