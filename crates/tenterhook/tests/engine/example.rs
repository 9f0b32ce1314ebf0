//! Runs the example agent against a scripted model.

#[path = "../../../../examples/agent-loop/agent.rs"]
mod agent;

use std::sync::Mutex;

use serde_json::json;

use crate::handlers::server::{Server, message, words};
use crate::scene::Scene;

#[derive(Default)]
struct Agreeable(Mutex<Vec<String>>);

impl agent::Person for Agreeable {
    fn tell(&self, text: &str) {
        self.0.lock().unwrap().push(text.to_owned());
    }

    async fn allows(&self, question: &str) -> bool {
        self.tell(question);
        true
    }
}

#[test]
fn the_example_agent_obeys_its_plugin() {
    let bash = |id, command: &str| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    // Neither call ends unless the other runs beside it.
    let meet = |me, other| format!("touch {me}; until [ -e {other} ]; do sleep 0.02; done; echo $HOUSE_RULES");
    let read = |id, path| json!({"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": path}});
    let model = Server::start(move |number, _| match number {
        0 => message(json!([
            bash("u1", &meet("a", "b")),
            bash("u2", &meet("b", "a")),
            read("u3", ".env"),
            read("u4", "gone")
        ])),
        1 => words("Done."),
        2 => message(json!([bash("u5", "echo Met. >NOTES.md")])),
        _ => words("Noted."),
    });
    let (scene, person) = (Scene::new(), Agreeable::default());
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/agent-loop/house-rules");
    let engine = scene.write(".env", "SECRET").builder().plugin(plugin).build();
    assert_eq!(engine.warnings(), []);
    // The example would take a proxy from the process.
    let web = agent::web().no_proxy().tls_certs_only([]).build().unwrap();
    let api = agent::Api { web, url: model.url.clone(), key: "made-up".into() };
    tenterhook::block_on(agent::run(&engine, &api, &person, "Meet.")).unwrap();

    let requests = model.requests();
    let (messages, told) = (&requests.last().unwrap().body["messages"], person.0.lock().unwrap());
    assert_eq!(requests.len(), 4);
    assert!(messages[0].to_string().contains("House rules:"));
    let results = messages[2]["content"].as_array().unwrap();
    let gist = results.iter().map(|result| json!([result["tool_use_id"], result["is_error"]]));
    assert_eq!(json!(Vec::from_iter(gist)), json!([["u1", false], ["u2", false], ["u3", true], ["u4", true]]));
    assert_eq!(results[0]["content"], "on\n");
    assert!(results[2].to_string().contains("holds secrets") && !messages.to_string().contains("SECRET"));
    assert!(messages[4].to_string().contains("NOTES.md"));
    assert_eq!(scene.await_line("NOTES.md"), "Met.");
    assert_eq!((told.iter().filter(|it| it.starts_with("Allow Bash")).count(), &**told.last().unwrap()), (3, "Noted."));
}
