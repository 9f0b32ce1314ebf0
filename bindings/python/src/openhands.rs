//! The rules of OpenHands' config, for `tenterhook.openhands`.

use std::path::PathBuf;

use pyo3::prelude::*;
use tenterhook::internal::config::loader::Loader;
use tenterhook::internal::dialect::openhands::sdk;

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
pub fn openhands_file(environment: &Environment) -> Option<PathBuf> {
    Loader::new(&environment.0).openhands_path()
}
