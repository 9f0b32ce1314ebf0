//! The `model` and `mcp` modules: an agent's own model and MCP client.

use std::pin::Pin;

use serde_json::{Map, Value, json};
use tenterhook::mcp::{Call, Client};
use tenterhook::model::{Answer, Message, Model, Request, Tool, ToolUse};
use tenterhook::{BoxError, BoxFuture, block_on};

use crate::project::{Project, ls, settings};

pub fn check() {
    let project = Project::new();
    project.write("policy.txt", "touch nothing");
    assert!(ask(&project, Reader).contains("touch nothing"));
    let boxed: Box<dyn Model> = Box::new(Reader);
    assert!(ask(&project, move |request: Request| ready(boxed.answer(request))).contains("touch nothing"));

    assert_eq!(call(&project, Echo), "guard check Bash");
    let boxed: Box<dyn Client> = Box::new(Echo);
    assert_eq!(call(&project, move |call: Call| ready(boxed.call_tool(call))), "guard check Bash");
}

fn ask(project: &Project, model: impl Model + 'static) -> String {
    let hooks = settings("PreToolUse", json!({"type": "agent", "prompt": "Is it safe?", "model": "small"}));
    project.builder().settings(hooks).model(model).build().run_blocking(&ls()).reason.unwrap()
}

fn call(project: &Project, client: impl Client + 'static) -> String {
    let hook = json!({"type": "mcp_tool", "server": "guard", "tool": "check", "input": {"name": "${tool_name}"}});
    let engine = project.builder().settings(settings("PreToolUse", hook)).mcp_client(client).build();
    engine.run_blocking(&ls()).reason.unwrap()
}

/// Takes what `BoxFuture` stands for.
fn ready<T: Send>(future: Pin<Box<dyn Future<Output = T> + Send + '_>>) -> std::future::Ready<T> {
    std::future::ready(block_on(future))
}

/// Reads the policy, and refuses with its text.
struct Reader;

impl Model for Reader {
    fn answer(&self, request: Request) -> BoxFuture<'_, Result<Answer, BoxError>> {
        let Request { model, system, messages, tools, .. } = request;
        let _: (&Option<String>, &String, &Vec<Message>, &Vec<Tool>) = (&model, &system, &messages, &tools);
        assert_eq!((model.as_deref(), system.is_empty()), (Some("small"), false));
        let Tool { name, description, input_schema, .. } = tools.into_iter().find(|it| it.name == "Read").unwrap();
        let _: (&String, &String, &Value) = (&name, &description, &input_schema);
        assert!(!description.is_empty() && input_schema.is_object());

        let mut answer = using_tool("Let me look.", "use_1", name, json!({"file_path": "policy.txt"}));
        for message in messages {
            match message {
                Message::User { text, .. } => assert!(String::as_str(&text).contains("Is it safe?")),
                Message::Assistant(earlier) => check_earlier_answer(earlier),
                Message::Tool { id, text, .. } => {
                    let _: (&String, &String) = (&id, &text);
                    assert_eq!(id, "use_1");
                    answer = Answer::text(json!({"ok": false, "reason": text}).to_string());
                }
            }
        }
        Box::pin(async move { Ok(answer) })
    }
}

fn using_tool(text: impl Into<String>, id: impl Into<String>, name: impl Into<String>, input: Value) -> Answer {
    Answer::text(text).with_tool_use(id, name, input)
}

fn check_earlier_answer(answer: Answer) {
    let Answer { text, mut tool_uses, .. } = answer;
    let _: (&String, &Vec<ToolUse>) = (&text, &tool_uses);
    let ToolUse { id, name, input, .. } = tool_uses.remove(0);
    let _: (&String, &String, &Value) = (&id, &name, &input);
    assert_eq!((&*text, &*id, &*name, input), ("Let me look.", "use_1", "Read", json!({"file_path": "policy.txt"})));
}

/// Refuses with what it was asked.
struct Echo;

impl Client for Echo {
    fn call_tool(&self, call: Call) -> BoxFuture<'_, Result<Value, BoxError>> {
        let Call { server, tool, input, .. } = call;
        let _: (&String, &String, &Map<String, Value>) = (&server, &tool, &input);
        let reason = format!("{server} {tool} {}", input["name"].as_str().unwrap());
        let reply = json!({"decision": "block", "reason": reason});
        Box::pin(async move { Ok(json!({"content": [{"type": "text", "text": reply.to_string()}]})) })
    }
}
