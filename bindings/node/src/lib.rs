//! The native part of the npm package. `lib/native.ts` declares it, and only `lib/` calls it.
//!
//! Values cross as JSON text, in which JavaScript escapes a lone surrogate and the engine's reader then replaces it.

mod engine;
mod job;
mod options;
mod session;

use napi_derive::napi;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenterhook::model::{Answer, Request};
use tenterhook::{BoxError, Progress, Unapproved, Verdict, mcp};
use tenterhook_core::{config, dialect, event};

/// The JSON Schemas that the package's types are generated from.
#[napi]
pub fn schemas() -> String {
    let mut sent = SchemaSettings::draft07().for_serialize().into_generator();
    let mut taken = SchemaSettings::draft07().into_generator();
    sent.subschema_for::<(Verdict, Progress, Unapproved, Request, mcp::Call)>();
    taken.subschema_for::<Answer>();
    let mut results = sent.take_definitions(true);
    results.extend(taken.take_definitions(true));
    json!({
        "config": config::schema::hook_file(),
        "events": {"definitions": dialect::schema::definitions()},
        "results": {"definitions": results},
    })
    .to_string()
}

/// Reads a value, and names the key that is wrong.
fn read<T: DeserializeOwned>(value: Value) -> Result<T, BoxError> {
    Ok(serde_path_to_error::deserialize(value)?)
}

/// Reads the data of an event, within an event's limits.
fn read_payload<T: DeserializeOwned>(payload: &str) -> Result<T, BoxError> {
    read(event::read_payload(payload.as_bytes())?.into())
}

fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
