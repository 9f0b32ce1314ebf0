//! The loop of a small coding agent: two tools, calls side by side, and every hook obeyed.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tenterhook::{BoxError, Decision, Engine, Session, ToolCall, Verdict};

pub trait Person {
    fn tell(&self, text: &str);
    async fn allows(&self, question: &str) -> bool;
}

/// Works on one prompt, from the session's start to its end.
pub async fn run(engine: &Engine, api: &Api, person: &impl Person, prompt: &str) -> Result<(), BoxError> {
    let agent = Agent { engine, session: engine.session(), person };
    let outcome = agent.converse(api, prompt).await;
    agent.hear(&agent.session.end("other").await, &mut Next::default());
    outcome
}

struct Agent<'a, P> {
    engine: &'a Engine,
    session: Session,
    person: &'a P,
}

/// What goes into the next message to the model, unless a hook has ended the turn.
#[derive(Default)]
struct Next {
    results: Vec<Value>,
    texts: Vec<String>,
    halt: bool,
}

impl<P: Person> Agent<'_, P> {
    async fn converse(&self, api: &Api, prompt: &str) -> Result<(), BoxError> {
        let (mut messages, mut next) = (Vec::new(), Next { texts: vec![prompt.to_owned()], ..Next::default() });
        self.hear(&self.session.start("startup").await, &mut next);
        next.halt |= self.hear(&self.session.user_prompt_submit(prompt).await, &mut next) == Decision::Block;

        while !next.halt {
            let Next { mut results, texts, .. } = std::mem::take(&mut next);
            results.extend(texts.iter().map(|text| json!({"type": "text", "text": text})));
            messages.push(json!({"role": "user", "content": results}));
            let blocks = api.answer(&messages).await?;
            messages.push(json!({"role": "assistant", "content": blocks}));
            let said: String = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
            self.person.tell(&said);

            let uses = blocks.iter().filter(|block| block["type"] == "tool_use");
            for done in join_all(uses.map(|block| self.use_tool(block))).await {
                next.results.extend(done.results);
                next.texts.extend(done.texts);
                next.halt |= done.halt;
            }
            if next.results.is_empty() && self.hear(&self.session.stop(&said).await, &mut next) != Decision::Block {
                break;
            }
        }
        Ok(())
    }

    /// Does what every verdict asks, whatever its event.
    fn hear(&self, verdict: &Verdict, next: &mut Next) -> Decision {
        verdict.warnings.iter().for_each(|warning| self.person.tell(&warning.message));
        verdict.for_user.iter().for_each(|text| self.person.tell(text));
        next.texts.extend_from_slice(&verdict.for_model);
        next.halt |= verdict.halt;
        verdict.decision
    }

    async fn use_tool(&self, block: &Value) -> Next {
        let text = |key: &str| block[key].as_str().unwrap_or_default();
        let (mut call, mut next) =
            (ToolCall::new(text("name"), block["input"].clone()).with_id(text("id")), Next::default());
        let outcome = if self.is_permitted(&mut call, &mut next).await {
            let outcome = self.carry_out(&call).await.map_err(|error| error.to_string());
            let verdict = match &outcome {
                Ok(output) => self.session.post_tool_use(call, json!(output)).await,
                Err(error) => self.session.post_tool_use_failure(call, error).await,
            };
            self.hear(&verdict, &mut next);
            let as_text = |output: Value| output.as_str().map_or_else(|| output.to_string(), str::to_owned);
            verdict.updated_output.map(as_text).map_or(outcome, Ok)
        } else {
            Err(format!("The call was refused. {}", std::mem::take(&mut next.texts).join("\n")))
        };
        let (is_error, Ok(content) | Err(content)) = (outcome.is_err(), outcome);
        next.results
            .push(json!({"type": "tool_result", "tool_use_id": text("id"), "content": content, "is_error": is_error}));
        next
    }

    async fn is_permitted(&self, call: &mut ToolCall, next: &mut Next) -> bool {
        let mut decision = self.hear(&self.session.pre_tool_use(call).await, next);
        // This agent's own policy: reading is free, and anything else needs a yes.
        if decision == Decision::Proceed && call.name() == "Read" {
            return true;
        }
        if matches!(decision, Decision::Proceed | Decision::Ask) {
            decision = self.hear(&self.session.permission_request(call).await, next);
        }
        match decision {
            Decision::Allow => true,
            Decision::Block => false,
            _ => self.person.allows(&format!("Allow {} {}?", call.name(), call.input())).await,
        }
    }

    async fn carry_out(&self, call: &ToolCall) -> Result<String, BoxError> {
        let argument = |key: &str| call.input()[key].as_str().ok_or(format!("`{key}` is missing"));
        let environment = self.engine.environment();
        match call.name() {
            "Read" => Ok(std::fs::read_to_string(environment.working_dir().join(argument("file_path")?))?),
            "Bash" => {
                let script = format!("exec 2>&1\n{}\n{}", self.session.env_script(), argument("command")?);
                let mut shell = std::process::Command::new("sh");
                shell.args(["-c", &script]).current_dir(environment.working_dir()).env_clear().envs(environment.vars());
                let done = tokio::task::spawn_blocking(move || shell.output()).await??;
                let printed = String::from_utf8_lossy(&done.stdout).into_owned();
                if done.status.success() { Ok(printed) } else { Err(format!("{}\n{printed}", done.status).into()) }
            }
            other => Err(format!("there is no tool `{other}`").into()),
        }
    }
}

/// Anthropic's Messages API.
pub struct Api {
    pub web: reqwest::Client,
    pub url: String,
    pub key: String,
}

pub fn web() -> reqwest::ClientBuilder {
    #[allow(deprecated, reason = "ring is the provider that this build has")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}

impl Api {
    async fn answer(&self, messages: &[Value]) -> Result<Vec<Value>, BoxError> {
        let tool = |name: &str, description: &str, key: &str| {
            let schema = json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key]});
            json!({"name": name, "description": description, "input_schema": schema})
        };
        let tools = [tool("Bash", "Runs a shell command.", "command"), tool("Read", "Reads a file.", "file_path")];
        let body = json!({"model": "claude-haiku-4-5", "max_tokens": 4096, "tools": tools, "messages": messages});
        let request = self.web.post(format!("{}/v1/messages", self.url)).body(body.to_string());
        let request = request.header("content-type", "application/json").header("anthropic-version", "2023-06-01");
        let response = request.header("x-api-key", &self.key).send().await?.error_for_status()?;
        let mut answer: Value = serde_json::from_slice(&response.bytes().await?)?;
        Ok(serde_json::from_value(answer["content"].take())?)
    }
}
