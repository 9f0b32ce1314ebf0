use std::sync::atomic::{AtomicU16, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::json;
use tenterhook::Event;

use super::{FOLDER, Running, bash, blocked_by, files, fleet, version_1, write, write_as};
use crate::support::server::{Request, Server, response};
use crate::support::{Stage, feed, spawn};

/// Takes spans while its status is 200.
struct Receiver {
    server: Server,
    status: Arc<AtomicU16>,
    taken: mpsc::Receiver<Request>,
}

impl Receiver {
    fn start() -> Self {
        let (status, (keep, taken)) = (Arc::new(AtomicU16::new(200)), mpsc::channel());
        let answer = Arc::clone(&status);
        let server = Server::start(move |request| {
            let status = if request.path == "/login" { 200 } else { answer.load(SeqCst) };
            if status == 200 {
                keep.send(request).unwrap();
            }
            response(status, &[("location", "/login")], "")
        });
        Self { server, status, taken }
    }

    fn spans(&self) -> Vec<Span> {
        self.taken.try_iter().flat_map(spans_of).collect()
    }

    fn calls(&self) -> Vec<String> {
        let call = |span: &Span| {
            Some(format!(
                "{} {}",
                get(&span.attributes, "tenterhook.tool_use_id")?,
                get(&span.attributes, "tenterhook.status")?
            ))
        };
        self.spans().iter().filter_map(call).collect()
    }
}

fn spans_of(request: Request) -> Vec<Span> {
    let resources = ExportTraceServiceRequest::decode(&*request.body).unwrap().resource_spans;
    resources.into_iter().flat_map(|it| it.scope_spans).flat_map(|it| it.spans).collect()
}

fn get<'a>(attributes: &'a [KeyValue], key: &str) -> Option<&'a str> {
    match attributes.iter().find(|it| it.key == key)?.value.as_ref()?.value.as_ref()? {
        any_value::Value::StringValue(text) => Some(text),
        _ => None,
    }
}

fn block(stage: &Stage, id: &str) {
    write_as(stage, "claude-code", &bash("PreToolUse", id, "ls"), blocked_by("guard", "no"));
}

#[test]
fn calls_become_tool_spans_with_their_hooks_inside() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    for file in std::fs::read_dir(version_1()).unwrap().map(Result::unwrap) {
        stage.write(&format!("{FOLDER}/{}", file.file_name().display()), std::fs::read_to_string(file.path()).unwrap());
    }
    assert_eq!(stage.run(&["log", "--otlp", &receiver.server.url]).stdout, "Exported 11 records.\n");
    let spans = receiver.spans();
    let call = |id| spans.iter().find(|span| get(&span.attributes, "tenterhook.tool_use_id") == Some(id)).unwrap();

    let push = call("toolu_push");
    assert_eq!((&*push.name, push.kind, push.status.as_ref().unwrap().code), ("execute_tool Bash", 1, 2));
    for (key, value) in [
        ("gen_ai.operation.name", Some("execute_tool")),
        ("gen_ai.tool.name", Some("Bash")),
        ("gen_ai.tool.call.id", Some("toolu_push")),
        ("gen_ai.conversation.id", Some("7c1e5b0a-52d4-4f0e-9a63-0b8f3e21d9c4")),
        ("error.type", Some("blocked")),
        ("gen_ai.tool.call.arguments", None),
    ] {
        assert_eq!(get(&push.attributes, key), value, "{key}");
    }
    assert_eq!(get(&call("th_one").attributes, "gen_ai.tool.call.id"), None);

    let edit = call("toolu_edit");
    let [hook] = spans.iter().filter(|span| span.parent_span_id == edit.span_id).collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!(
        (&*hook.name, &hook.trace_id, get(&hook.attributes, "error.type")),
        ("hook format.sh", &edit.trace_id, Some("exit_code"))
    );
    assert_eq!(hook.end_time_unix_nano - hook.start_time_unix_nano, 4_000_000);
    assert!(
        edit.start_time_unix_nano < hook.start_time_unix_nano && hook.end_time_unix_nano <= edit.end_time_unix_nano
    );
}

#[test]
fn an_export_resumes_and_waits_for_calls_that_are_still_running() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    let export = || assert_eq!(stage.run(&["log", "--otlp", &receiver.server.url]).code, 0);
    write(&stage, &bash("PreToolUse", "slow", "ls"));
    write(&stage, &bash("PreToolUse", "refused", "ls"));
    block(&stage, "a");
    export();
    assert_eq!(receiver.calls(), ["a blocked"]);
    export();
    assert!(receiver.spans().is_empty());
    write(&stage, &bash("PostToolUse", "slow", "ls"));
    write(&stage, &Event::new("SessionEnd").with("session_id", "s"));
    export();
    assert_eq!(receiver.calls(), ["slow succeeded", "refused unfinished"]);

    let other = Receiver::start();
    stage.run(&["log", "--otlp", &other.server.url]);
    assert_eq!(other.calls().len(), 3);
}

#[test]
fn nothing_is_lost_while_the_receiver_is_down() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    block(&stage, "a");
    for status in [503, 401, 302] {
        receiver.status.store(status, SeqCst);
        let done = stage.run(&["log", "--otlp", &receiver.server.url]);
        assert!(done.code == 1 && done.stderr.contains(&format!("it answered {status}")), "{}", done.stderr);
    }
    receiver.status.store(200, SeqCst);
    stage.run(&["log", "--otlp", &receiver.server.url]);
    assert_eq!(receiver.calls(), ["a blocked"]);
}

#[test]
fn a_web_page_is_no_receipt_and_rejected_spans_are_reported() {
    let stage = Stage::new();
    block(&stage, "a");
    let site = Server::start(|_| response(200, &[("content-type", "text/html")], "<p>Welcome"));
    let done = stage.run(&["log", "--otlp", &site.url]);
    assert!(done.code == 1 && done.stderr.contains("no OTLP receiver"), "{}", done.stderr);

    let partial_success = Some(ExportTracePartialSuccess { rejected_spans: 2, error_message: "too old".into() });
    let picky = Server::start(move |_| {
        response(200, &[], ExportTraceServiceResponse { partial_success: partial_success.clone() }.encode_to_vec())
    });
    assert!(stage.run(&["log", "--otlp", &picky.url]).stderr.contains("rejected 2 spans: too old"));
}

#[test]
fn the_standard_settings_apply() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    block(&stage, "a");
    let mut command = stage.command(&["log", "--otlp"]);
    assert!(feed(&mut command, "").stderr.contains("no receiver"));
    command.envs([
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &*format!("{}/base", receiver.server.url)),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=blue"),
        ("OTEL_RESOURCE_ATTRIBUTES", "host.name=lap%74op,service.name=agents"),
        ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "1"),
        ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true"),
    ]);
    assert_eq!(feed(&mut command, "").stderr, "");
    let request = receiver.taken.recv().unwrap();
    assert_eq!((&*request.path, request.header("x-team")), ("/base/v1/traces", "blue"));
    let resource =
        ExportTraceServiceRequest::decode(&*request.body).unwrap().resource_spans.remove(0).resource.unwrap();
    assert_eq!(
        ["host.name", "service.name"].map(|key| get(&resource.attributes, key)),
        [Some("laptop"), Some("agents")]
    );
    let [span] = &spans_of(request)[..] else { panic!("one span to a batch") };
    assert_eq!(get(&span.attributes, "gen_ai.tool.call.arguments"), Some(&*json!({"command": "ls"}).to_string()));
    assert!(feed(command.env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"), "").stderr.contains("only `http/protobuf`"));
}

#[test]
fn a_batch_is_compressed_on_request_and_sent_again_while_the_receiver_is_busy() {
    let stage = Stage::new();
    block(&stage, "a");
    let (keep, taken) = mpsc::channel();
    let status = AtomicU16::new(429);
    let server = Server::start(move |request| {
        keep.send((std::time::Instant::now(), request)).unwrap();
        response(status.swap(200, SeqCst), &[("retry-after", "1")], "")
    });
    let mut command = stage.command(&["log", "--otlp", &server.url]);
    command.env("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip").env("OTEL_EXPORTER_OTLP_HEADERS", "a=1, x-key = b%20c=");
    assert_eq!(feed(&mut command, "").stderr, "");

    let [(refused_at, _), (taken_at, request)] = &taken.try_iter().collect::<Vec<_>>()[..] else { panic!("two tries") };
    assert!(taken_at.duration_since(*refused_at).as_secs() >= 1);
    assert_eq!(
        ["content-type", "content-encoding", "x-key"].map(|name| request.header(name)),
        ["application/x-protobuf", "gzip", "b c="]
    );
    let mut body = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&*request.body), &mut body).unwrap();
    let sent = ExportTraceServiceRequest::decode(&*body).unwrap().resource_spans.remove(0).scope_spans.remove(0);
    assert_eq!(sent.scope.unwrap().name, "tenterhook");
    let call = &sent.spans[0];
    assert_eq!((call.trace_id.len(), call.span_id.len(), call.flags), (16, 8, 0x101));
    let paused = call.attributes.iter().find(|it| it.key == "tenterhook.paused").unwrap();
    assert_eq!(paused.value.clone().unwrap().value, Some(any_value::Value::BoolValue(false)));
}

#[test]
fn a_following_export_outlasts_an_outage_and_runs_alone() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    block(&stage, "a");
    receiver.status.store(503, SeqCst);
    let mut follower = Running(spawn(&mut stage.command(&["log", "--follow", "--otlp", &receiver.server.url])));
    let mut warnings = std::io::BufRead::lines(std::io::BufReader::new(follower.0.stderr.take().unwrap()));
    assert!(warnings.next().unwrap().unwrap().contains("trying again"));
    assert!(stage.run(&["log", "--otlp", &receiver.server.url]).stderr.contains("another `tenterhook log --otlp`"));
    receiver.status.store(200, SeqCst);
    for (id, next) in [("a", "b"), ("b", "c")] {
        let spans = spans_of(receiver.taken.recv().unwrap());
        assert_eq!((spans.len(), get(&spans[0].attributes, "gen_ai.tool.call.id")), (2, Some(id)));
        block(&stage, next);
    }
}

#[test]
fn spans_say_whose_they_are_and_each_machine_is_a_resource() {
    let (stage, receiver) = (fleet(), Receiver::start());
    let export = || stage.succeeds(&["log", "--dir", "fleet", "--otlp", &receiver.server.url]);
    assert_eq!([export(), export()], ["Exported 6 records.\n", "Exported 0 records.\n"]);
    let decode = |request: Request| ExportTraceServiceRequest::decode(&*request.body).unwrap().resource_spans;
    let resources: Vec<_> = receiver.taken.try_iter().flat_map(decode).collect();
    let machines: Vec<_> =
        resources.iter().map(|it| get(&it.resource.as_ref().unwrap().attributes, "host.name")).collect();
    assert_eq!(machines, [Some("one-laptop"), Some("two-laptop")]);
    let span = &resources[1].scope_spans[0].spans[0];
    let keys = ["user.name", "vcs.repository.name", "vcs.repository.url.full", "tenterhook.project"];
    let expected = ["two", "shop", "https://git.example/acme/shop", "/home/two/shop-clone"];
    assert_eq!(keys.map(|key| get(&span.attributes, key)), expected.map(Some));
}

/// Answers each request by the ids of its calls, and notes those with the time.
fn answering(
    answer: impl Fn(&str) -> (u16, &'static str) + Send + 'static,
) -> (Server, mpsc::Receiver<(std::time::Instant, String)>) {
    let (keep, seen) = mpsc::channel();
    let server = Server::start(move |request| {
        let spans = spans_of(request);
        let ids: String = spans.iter().filter_map(|span| get(&span.attributes, "tenterhook.tool_use_id")).collect();
        let (status, retry_after) = answer(&ids);
        keep.send((std::time::Instant::now(), ids)).unwrap();
        response(status, &[("retry-after", retry_after)], "")
    });
    (server, seen)
}

#[test]
fn a_batch_that_is_bad_data_is_sent_once_and_holds_up_no_later_one() {
    let stage = Stage::new();
    let (server, seen) = answering(|ids| (if ids.contains(['a', 'c']) { 400 } else { 200 }, "0"));
    block(&stage, "a");
    let done = stage.run(&["log", "--otlp", &server.url]);
    assert!(done.code == 1 && done.stderr.contains("refused 1 record"), "{}", done.stderr);
    block(&stage, "b");
    assert_eq!(stage.succeeds(&["log", "--otlp", &server.url]), "Exported 1 record.\n");
    block(&stage, "c");
    let _follower = Running(spawn(&mut stage.command(&["log", "--follow", "--otlp", &server.url])));
    assert_eq!(seen.iter().take(3).map(|(_, ids)| ids).collect::<Vec<_>>(), ["a", "b", "c"]);
    block(&stage, "d");
    assert_eq!(seen.recv().unwrap().1, "d");
}

#[test]
fn a_following_export_does_not_try_again_where_the_protocol_forbids_it() {
    let stage = Stage::new();
    block(&stage, "a");
    for status in [401, 404, 500] {
        let (server, seen) = answering(move |_| (status, "0"));
        let done = stage.run(&["log", "--follow", "--otlp", &server.url]);
        assert_eq!((done.code, seen.try_iter().count()), (1, 1), "{status}");
    }
}

#[test]
fn a_batch_that_is_too_large_is_sent_in_parts() {
    let stage = Stage::new();
    let (server, seen) = answering(|ids| (if ids.len() > 1 { 413 } else { 200 }, "0"));
    block(&stage, "a");
    block(&stage, "b");
    assert_eq!(stage.succeeds(&["log", "--otlp", &server.url]), "Exported 2 records.\n");
    assert_eq!(seen.try_iter().map(|(_, ids)| ids).collect::<Vec<_>>(), ["ab", "a", "b"]);
}

#[test]
fn a_pause_that_is_asked_for_binds_a_follower_and_the_next_export() {
    let stage = Stage::new();
    block(&stage, "a");
    let (server, seen) = answering(|_| (429, "600"));
    for _ in 0..2 {
        let done = stage.run(&["log", "--otlp", &server.url]);
        assert!(done.code == 1 && done.stderr.contains("is not to be tried for"), "{}", done.stderr);
    }
    assert_eq!(seen.try_iter().count(), 1);

    let (server, seen) = answering(|_| (503, "2"));
    let mut follow = stage.command(&["log", "--follow", "--otlp", &server.url]);
    let _follower = Running(spawn(follow.env("OTEL_EXPORTER_OTLP_TIMEOUT", "1500")));
    let [(first, _), (second, _)] = [seen.recv().unwrap(), seen.recv().unwrap()];
    assert!(second.duration_since(first).as_secs() >= 2);
}

#[test]
fn no_call_is_skipped_when_a_file_was_deleted_and_has_grown_again() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    let export = || stage.succeeds(&["log", "--otlp", &receiver.server.url]);
    write(&stage, &bash("PreToolUse", "open", "ls"));
    for ids in [&["a"][..], &["b", "c"], &["d", "e"], &["f", "g", "h"]] {
        ids.iter().for_each(|id| block(&stage, id));
        export();
        assert_eq!(receiver.calls(), ids.iter().map(|id| format!("{id} blocked")).collect::<Vec<_>>());
        std::fs::remove_file(&files(&stage)[0]).unwrap();
    }
}

#[test]
fn the_first_releases_bookmark_is_taken_up() {
    let (stage, receiver) = (Stage::new(), Receiver::start());
    block(&stage, "a");
    let (log, url) = (files(&stage).remove(0), format!("{}/v1/traces", receiver.server.url));
    let offsets = json!({log.file_name().unwrap().to_str().unwrap(): log.metadata().unwrap().len()});
    let name = format!("{FOLDER}/otlp-{:.16x}.json", <sha2::Sha256 as sha2::Digest>::digest(url));
    stage.write(&name, json!({"v": 1, "offsets": offsets, "open": []}));
    block(&stage, "b");
    stage.succeeds(&["log", "--otlp", &receiver.server.url]);
    assert_eq!(receiver.calls(), ["b blocked"]);
}
