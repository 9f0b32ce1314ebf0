//! The JSON Schema of tenterhook's hook file.

#![expect(dead_code, reason = "these types exist to be described, and are never built")]

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::grammar::{
    CommandFields, CommonFields, FailureFields, HttpFields, Include, McpFields, PromptFields, RuleFields,
};
use crate::base::json::Object;
use crate::event::table::EVENTS;

/// tenterhook's hook file: Claude Code's hook grammar, with `name`, `include` and the `rule` handler.
#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("allowTrailingCommas" = true, "allowComments" = true, "patternProperties" = {"^_": {}}))]
pub struct HookFile {
    /// Where editors find this schema.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// A note for people.
    description: Option<String>,
    /// Whether gates block when a hook of this file fails. True unless set.
    strict: Option<bool>,
    /// Settings files and plugins to run as well.
    include: Option<Vec<Include>>,
    /// The groups of hooks for each event.
    hooks: Option<Events>,
}

struct Events;

impl JsonSchema for Events {
    fn schema_name() -> Cow<'static, str> {
        "Events".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let groups = generator.subschema_for::<Vec<Group>>();
        let events: Object = EVENTS.iter().map(|spec| (spec.name.to_owned(), groups.clone().into())).collect();
        json_schema!({"type": "object", "properties": events})
    }
}

/// Handlers that share a matcher.
#[derive(JsonSchema)]
struct Group {
    /// Tool names such as `Edit|Write`, or a regular expression. Without it, everything matches.
    matcher: Option<String>,
    /// They run side by side.
    hooks: Vec<Handler>,
}

#[derive(JsonSchema)]
struct Handler {
    #[serde(flatten)]
    common: CommonFields,
    #[serde(flatten)]
    failure: FailureFields,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Kind {
    Command(CommandFields),
    Rule(RuleFields),
    Http(HttpFields),
    McpTool(McpFields),
    Prompt(PromptFields),
    Agent(PromptFields),
}

/// The schema, in the draft that editors know best.
pub fn hook_file() -> Schema {
    // The loader refuses null where it takes an absent field, so the schema must not offer it.
    let without_null = schemars::transform::RecursiveTransform(|schema: &mut Schema| {
        for key in ["type", "anyOf"] {
            if let Some(choices) = schema.get_mut(key).and_then(|choices| choices.as_array_mut()) {
                choices.retain(|choice| choice != "null" && choice["type"] != "null");
            }
        }
    });
    let settings = schemars::generate::SchemaSettings::draft07().with_transform(without_null);
    settings.into_generator().into_root_schema_for::<HookFile>()
}
