//! What a case expects of one event, and where the agent would differ.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use tenterhook::{Decision, Outcome};

use super::file::HostName;
use crate::agents::Agent;
use crate::agents::profile::stand_in::Heard;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Expect {
    /// Any one of these.
    #[serde(deserialize_with = "decisions")]
    decision: Option<Vec<Decision>>,
    #[serde(deserialize_with = "texts")]
    for_model: Option<Vec<String>>,
    /// Null expects no rewrite.
    #[serde(deserialize_with = "present")]
    updated_input: Option<Value>,
    #[serde(deserialize_with = "texts")]
    ran: Option<Vec<String>>,
    #[serde(deserialize_with = "texts")]
    not_run: Option<Vec<String>>,
    under: BTreeMap<HostName, Expect>,
}

/// A key that is there, even if it holds nothing.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// One text or a list. An empty text would be found anywhere, so it is an error.
fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let text = |value: Value| match value {
        Value::String(text) if !text.trim().is_empty() => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(de::Error::custom("expected a text that is not empty, or a list of them; quote one that holds `: `")),
    };
    match Value::deserialize(deserializer)? {
        Value::Array(values) => values.into_iter().map(text).collect::<Result<_, _>>().map(Some),
        value => Ok(Some(vec![text(value)?])),
    }
}

fn decisions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Decision>>, D::Error> {
    let decision = |word: String| {
        // `deny` is what a rule says.
        let help = if word == "deny" { "did you mean `block`?" } else { "use block, proceed, allow, ask or defer" };
        let unknown = format!("`{word}` is not a decision; {help}");
        serde_json::from_value(word.into()).map_err(|_| de::Error::custom(unknown))
    };
    texts(deserializer)?.map(|words| words.into_iter().map(decision).collect()).transpose()
}

impl Expect {
    pub fn validate(&self) -> anyhow::Result<()> {
        let Self { decision, for_model, updated_input, ran, not_run, under } = self;
        ensure!(
            decision.is_some() || updated_input.is_some() || [for_model, ran, not_run].iter().any(|it| it.is_some()),
            "this expects nothing; give `decision`, `for_model`, `updated_input`, `ran` or `not_run`"
        );
        ensure!(decision.as_ref().is_none_or(|any| !any.is_empty()), "`decision` is empty");
        ensure!(not_run.as_ref().is_none_or(|names| !names.is_empty()), "`not_run` is empty");
        ensure!(
            updated_input.as_ref().is_none_or(|input| input.is_null() || input.is_object()),
            "`updated_input` must be fields, such as {{command: ls}}, or null for no rewrite"
        );
        ensure!(under.values().all(|other| other.under.is_empty()), "`under` cannot hold another `under`");
        under.values().try_for_each(Self::validate)
    }

    pub fn under(&self, agent: &'static Agent) -> &Self {
        self.under.get(&HostName(agent.name.to_owned())).unwrap_or(self)
    }

    pub fn not_run(&self) -> &[String] {
        self.not_run.as_deref().unwrap_or_default()
    }

    pub fn wants_a_block(&self) -> bool {
        self.decision.as_ref().is_some_and(|any| any.contains(&Decision::Block))
    }

    /// Each way in which what the agent heard is not what is expected.
    pub fn differences(&self, heard: &Heard) -> Vec<String> {
        let mut found = Vec::new();
        if let Some(any) = self.decision.as_ref().filter(|any| !any.contains(&heard.decision)) {
            let any: Vec<String> = any.iter().map(Decision::to_string).collect();
            found.push(format!("expected {}, but the decision is {}", any.join(" or "), heard.decision));
        }

        let told = heard.for_model.join("\n");
        if self.for_model.as_ref().is_some_and(Vec::is_empty) && !told.is_empty() {
            found.push("expected no text for the model, but there is some".to_owned());
        }
        let unheard = self.for_model.iter().flatten().filter(|text| !told.contains(text.trim()));
        found.extend(unheard.map(|text| format!("expected the model to be told `{}`, but it is not", text.trim())));

        match (&self.updated_input, &heard.updated_input) {
            (None, _) | (Some(Value::Null), None) => {}
            (Some(Value::Null), Some(input)) => found.push(format!("expected no rewrite, but the input is {input}")),
            (Some(wanted), None) => found.push(format!("expected the input to become {wanted}, but it does not")),
            (Some(wanted), Some(input)) => {
                if wanted.as_object().into_iter().flatten().any(|(key, value)| input[key] != *value) {
                    found.push(format!("expected the input to become {wanted}, but it becomes {input}"));
                }
            }
        }

        let ran = heard.hooks.iter().filter(|hook| hook.outcome != Outcome::Skipped);
        let ran: Vec<&str> = ran.map(|hook| hook.name.as_str()).collect();
        if self.ran.as_ref().is_some_and(Vec::is_empty)
            && let Some(first) = ran.first()
        {
            found.push(format!("expected no hook to run, but `{first}` does"));
        }
        let absent = self.ran.iter().flatten().filter(|name| !ran.contains(&name.as_str()));
        found.extend(absent.map(|name| format!("expected `{name}` to run, but it does not")));
        let unwanted = self.not_run.iter().flatten().filter(|name| ran.contains(&name.as_str()));
        found.extend(unwanted.map(|name| format!("expected `{name}` not to run, but it does")));
        found
    }
}
