//! One conversation.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use serde_json::Value;
use tenterhook::AuditLog;

use crate::event::{Event, ToolCall};
use crate::run::{Done, Run};
use crate::runtime::{Unforked, lock};
use crate::{from_json, invalid, to_json};

#[pyclass(frozen)]
pub struct Session(pub Unforked<(tenterhook::Engine, tenterhook::Session)>);

impl Session {
    fn session(&self) -> PyResult<&tenterhook::Session> {
        Ok(&self.0.get()?.1)
    }

    fn start<W>(&self, py: Python, work: impl FnOnce(tenterhook::Session) -> W) -> PyResult<Run>
    where
        W: Future<Output: Into<Done>> + Send + 'static,
    {
        let (engine, session) = self.0.get()?;
        Run::new(py, engine, work(session.clone()))
    }
}

#[pymethods]
impl Session {
    fn id(&self) -> PyResult<String> {
        Ok(self.session()?.id().to_owned())
    }

    fn set(&self, key: &str, value: &str) -> PyResult<()> {
        self.session()?.set(key, from_json::<Value>(value)?);
        Ok(())
    }

    fn log_to(&self, host: &str, folder: Option<PathBuf>) -> PyResult<()> {
        let (engine, session) = self.0.get()?;
        session.log_to(folder.into_iter().fold(AuditLog::new(engine.environment()), AuditLog::with_folder), host);
        Ok(())
    }

    fn set_tools(&self, tools: &str) -> PyResult<String> {
        Ok(to_json(&self.session()?.set_tools(from_json(tools)?)))
    }

    fn wait_at_stop(&self, seconds: f64) -> PyResult<()> {
        self.session()?.wait_at_stop(limit(seconds)?);
        Ok(())
    }

    fn assistant_message(&self, py: Python, text: &str) -> PyResult<()> {
        let (session, text) = (self.session()?, from_json::<String>(text)?);
        py.detach(|| session.assistant_message(&text));
        Ok(())
    }

    fn save(&self) -> PyResult<String> {
        Ok(self.session()?.save())
    }

    fn wait_for_background(&self, py: Python, seconds: f64) -> PyResult<Run> {
        let limit = limit(seconds)?;
        self.start(py, |session| async move { Done::Plain(session.wait_for_background(limit).await.into()) })
    }

    fn add_skill(&self, file: PathBuf) -> PyResult<String> {
        Ok(to_json(&self.session()?.add_skill(file)))
    }

    fn remove_skill(&self, file: PathBuf) -> PyResult<()> {
        self.session()?.remove_skill(file);
        Ok(())
    }

    fn add_subagent(&self, agent_id: &str, file: PathBuf) -> PyResult<String> {
        Ok(to_json(&self.session()?.add_subagent(agent_id, file)))
    }

    fn env_script(&self) -> PyResult<String> {
        Ok(self.session()?.env_script())
    }

    fn run(&self, py: Python, event: &Event) -> PyResult<Run> {
        let event = Arc::clone(&event.0);
        self.start(py, |session| async move { session.run(Arc::unwrap_or_clone(event)).await })
    }

    fn rewake(&self, py: Python) -> PyResult<Run> {
        self.start(py, |session| async move { Done::Plain(session.rewake().await.into()) })
    }

    /// Calls the typed method of this name, of those that take only text.
    fn tell(&self, py: Python, method: &str, texts: &str) -> PyResult<Run> {
        let mut texts = from_json::<Vec<String>>(texts)?.into_iter();
        let [a, b, c] = std::array::from_fn(|_| texts.next().unwrap_or_default());
        match method {
            "start" => self.start(py, |session| async move { session.start(&a).await }),
            "user_prompt_submit" => self.start(py, |session| async move { session.user_prompt_submit(&a).await }),
            "stop" => self.start(py, |session| async move { session.stop(&a).await }),
            "subagent_start" => self.start(py, |session| async move { session.subagent_start(&a, &b).await }),
            "subagent_stop" => self.start(py, |session| async move { session.subagent_stop(&a, &b, &c).await }),
            "pre_compact" => self.start(py, |session| async move { session.pre_compact(&a).await }),
            "end" => self.start(py, |session| async move { session.end(&a).await }),
            other => Err(invalid(format!("a session has no method `{other}`"))),
        }
    }

    #[pyo3(signature = (call, *, is_permission_request))]
    fn before(&self, py: Python, call: &ToolCall, is_permission_request: bool) -> PyResult<Run> {
        let shared = Arc::clone(&call.0);
        self.start(py, |session| async move {
            let mut call = lock(&shared).clone();
            let verdict = match is_permission_request {
                true => session.permission_request(&mut call).await,
                false => session.pre_tool_use(&mut call).await,
            };
            *lock(&shared) = call;
            verdict
        })
    }

    fn post_tool_use(&self, py: Python, call: &ToolCall, response: &str) -> PyResult<Run> {
        let (call, response) = (lock(&call.0).clone(), from_json(response)?);
        self.start(py, |session| async move { session.post_tool_use(call, response).await })
    }

    fn post_tool_use_failure(&self, py: Python, call: &ToolCall, error: &str) -> PyResult<Run> {
        let (call, error) = (lock(&call.0).clone(), from_json::<String>(error)?);
        self.start(py, |session| async move { session.post_tool_use_failure(call, &error).await })
    }

    fn permission_denied(&self, py: Python, call: &ToolCall, reason: &str) -> PyResult<Run> {
        let (call, reason) = (lock(&call.0).clone(), from_json::<String>(reason)?);
        self.start(py, |session| async move { session.permission_denied(call, &reason).await })
    }
}

fn limit(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| invalid(format!("{seconds} is no number of seconds to wait")))
}
