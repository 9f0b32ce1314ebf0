//! The rules of OpenHands' hooks, for `tenterhook.openhands`.

use std::path::PathBuf;

use pyo3::prelude::*;
use tenterhook_core::config::loader::Loader;
use tenterhook_core::engine::openhands_sdk;
use tenterhook_core::event::table;

use crate::engine::Environment;
use crate::from_json;

#[pyfunction]
pub fn openhands_matches(matcher: &str, tool_name: Option<&str>) -> bool {
    openhands_sdk::matches(matcher, tool_name)
}

#[pyfunction]
pub fn openhands_event_name(key: &str) -> Option<&'static str> {
    openhands_sdk::event_name(key)
}

#[pyfunction]
pub fn openhands_refusal(handler: &str) -> PyResult<Option<String>> {
    Ok(openhands_sdk::refusal(from_json(handler)?))
}

#[pyfunction]
pub fn openhands_can_block(event_name: &str) -> bool {
    table::spec(event_name).block.decides()
}

#[pyfunction]
pub fn openhands_file(environment: &Environment) -> Option<PathBuf> {
    Loader::new(&environment.0).openhands_path()
}
