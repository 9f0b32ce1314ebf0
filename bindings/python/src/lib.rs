//! The native half of the Python package. Values cross as JSON text, and `_native.pyi` describes every name.
//!
//! Nothing here calls into Python: a [`run::Run`] hands each request to the thread that drives it. So no thread of
//! ours ever wants the GIL, and none can be caught with it when the interpreter exits.

mod engine;
mod event;
mod openhands;
mod run;
mod runtime;
mod session;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::engine::{Engine, Environment};
    #[pymodule_export]
    use crate::event::{Event, ToolCall};
    #[pymodule_export]
    use crate::openhands::{
        openhands_can_block, openhands_event_name, openhands_file, openhands_matches, openhands_refusal,
    };
    #[pymodule_export]
    use crate::run::Run;
    #[pymodule_export]
    use crate::runtime::shut_down;
    #[pymodule_export]
    use crate::session::Session;
    #[pymodule_export]
    use crate::{result_text, schemas};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// The JSON Schemas that `tenterhook.types` is generated from.
#[pyfunction]
fn schemas() -> String {
    to_json(&tenterhook_core::dialect::schema::definitions())
}

/// What a tool's result says, for an agent whose tools give text.
#[pyfunction]
fn result_text(output: &str) -> PyResult<String> {
    Ok(tenterhook_core::tools::result::result_text(&from_json(output)?))
}

fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    tenterhook_core::base::json::parse(text).and_then(serde_json::from_value).map_err(invalid)
}

fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("JSON values with text keys serialize")
}
