//! Events and tool calls.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use serde_json::Value;
use tenterhook_core::base::json::Object;
use tenterhook_core::event::read_payload;

use crate::runtime::lock;
use crate::{from_json, invalid, to_json};

#[pyclass(frozen)]
pub struct Event(pub Arc<tenterhook::Event>);

#[pymethods]
impl Event {
    #[new]
    fn new(py: Python, payload: &[u8]) -> PyResult<Self> {
        Ok(Self(py.detach(|| tenterhook::Event::from_json(payload)).map_err(invalid)?.into()))
    }

    #[staticmethod]
    fn from_openhands(payload: &[u8]) -> PyResult<Self> {
        Ok(Self(tenterhook::Event::from_openhands(read_payload(payload).map_err(invalid)?).into()))
    }

    fn with_fields(&self, fields: &str) -> PyResult<Self> {
        let fields = from_json::<Object>(fields)?.into_iter();
        Ok(Self(fields.fold((*self.0).clone(), |event, (key, value)| event.with(&key, value)).into()))
    }

    fn json(&self) -> String {
        to_json(&*self.0)
    }
}

#[pyclass(frozen)]
pub struct ToolCall(pub Arc<Mutex<tenterhook::ToolCall>>);

#[pymethods]
impl ToolCall {
    #[new]
    fn new(name: &str, input: &str, id: Option<&str>, fields: &str) -> PyResult<Self> {
        let mut call = tenterhook::ToolCall::new(name, from_json::<Value>(input)?);
        call = from_json::<Object>(fields)?.into_iter().fold(call, |call, (key, value)| call.with(&key, value));
        if let Some(id) = id {
            call = call.with_id(id);
        }
        Ok(Self(Arc::new(Mutex::new(call))))
    }

    fn id(&self) -> String {
        lock(&self.0).id().to_owned()
    }

    fn name(&self) -> String {
        lock(&self.0).name().to_owned()
    }

    fn input(&self) -> String {
        to_json(lock(&self.0).input())
    }
}
