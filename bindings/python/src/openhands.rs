//! The rules of OpenHands' hooks, for `tenterhook.openhands`.

use std::path::PathBuf;

use pyo3::prelude::*;
use tenterhook::internal::config::loader::Loader;
use tenterhook::internal::dialect::openhands::{payload, sdk};
use tenterhook::internal::event::table;

use crate::engine::Environment;
use crate::from_json;

#[pyfunction]
pub fn openhands_matches(matcher: &str, tool_name: Option<&str>) -> bool {
    sdk::matches(matcher, tool_name)
}

#[pyfunction]
pub fn openhands_event_name(key: &str) -> Option<&'static str> {
    sdk::event_name(key)
}

#[pyfunction]
pub fn openhands_refusal(handler: &str) -> PyResult<Option<String>> {
    Ok(sdk::refusal(from_json(handler)?))
}

#[pyfunction]
pub fn openhands_can_block(event_name: &str) -> bool {
    table::spec(event_name).block.decides()
}

#[pyfunction]
pub fn openhands_result_text(output: &str) -> PyResult<String> {
    Ok(payload::result_text(&from_json(output)?))
}

#[pyfunction]
pub fn openhands_file(environment: &Environment) -> Option<PathBuf> {
    Loader::new(&environment.0).openhands_path()
}
