//! The test files. This is a stored format: a later release may add keys, and never changes what one means.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::Spanned;
use tenterhook::Environment;
use tenterhook_core::base::json::Object;
use tenterhook_core::config::flaw::{closest, did_you_mean};
use tenterhook_core::config::hook::shorten;
use tenterhook_core::os::files;

use super::expect::{Expect, present};
use super::step::Step;
use crate::agents::{self, Agent};

pub const FOLDER: &str = ".tenterhook/tests";

pub struct Case {
    pub name: String,
    pub file: String,
    pub line: u64,
    /// The agents that it is for.
    pub agents: Vec<&'static Agent>,
    pub steps: Vec<Step>,
}

/// A case or one of its steps, as it stands in the file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    name: Option<String>,
    hosts: Option<Vec<HostName>>,
    steps: Option<Vec<Spanned<Written>>>,
    pub bash: Option<String>,
    pub read: Option<String>,
    pub write: Option<String>,
    pub prompt: Option<String>,
    pub result: Option<String>,
    pub error: Option<String>,
    pub event: Option<Value>,
    payload: Option<Object>,
    #[serde(default, deserialize_with = "present")]
    pub expect: Option<Spanned<Expect>>,
}

/// The name of one of the agents.
#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct HostName(pub String);

impl TryFrom<String> for HostName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if agents::named(&name).is_some() {
            return Ok(Self(name));
        }
        let names: Vec<&str> = agents::all().map(|agent| agent.name).collect();
        let help = did_you_mean(closest(&name, names.clone())).unwrap_or_else(|| format!("use {}", names.join(", ")));
        Err(format!("`{name}` is no agent; {help}"))
    }
}

/// Every case of the project, in the order of the files' names.
pub fn load(environment: &Environment) -> anyhow::Result<Vec<Case>> {
    let (folder, mut paths, mut cases) = (environment.project().join(FOLDER), Vec::new(), Vec::new());
    if folder.exists() {
        find(&folder, &mut paths)?;
    }
    paths.sort();
    for path in paths {
        let label = environment.label(&path);
        let text = files::read(&path).with_context(|| format!("cannot read {label}"))?.unwrap_or_default();
        cases.extend(read(&label, &text, environment)?);
    }
    ensure!(
        !cases.is_empty(),
        "there is no case in {}; write a .yaml file there, such as: {{bash: git push --force, expect: {{decision: block}}}}",
        folder.display()
    );
    Ok(cases)
}

fn find(folder: &Path, paths: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        let is_yaml = |ending: &std::ffi::OsStr| ["yaml", "yml"].iter().any(|it| ending.eq_ignore_ascii_case(it));
        // Editors and macOS leave hidden files beside the real ones.
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        } else if path.is_dir() {
            find(&path, paths)?;
        } else if path.extension().is_some_and(is_yaml) {
            paths.push(path);
        }
    }
    Ok(())
}

pub fn read(label: &str, text: &str, environment: &Environment) -> anyhow::Result<Vec<Case>> {
    let written: Vec<Spanned<Written>> = match parse(label, text)? {
        Value::Null => Vec::new(),
        Value::Array(_) => parse(label, text)?,
        Value::Object(_) => vec![parse(label, text)?],
        _ => bail!("{label}:1: expected a case, or a list of cases"),
    };
    written.into_iter().map(|case| Case::new(label, case, environment)).collect()
}

fn parse<T: DeserializeOwned>(label: &str, text: &str) -> anyhow::Result<T> {
    // `yes` and `no` are words, and a command.
    serde_saphyr::from_str_with_options(text, serde_saphyr::options! { strict_booleans: true }).map_err(|error| {
        let message = error.without_snippet().to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        anyhow!("{label}:{}: {}", error.location().map_or(1, |at| at.line()), in_plain_words(cause))
    })
}

/// The parser's message for the common mistakes, with what to change.
fn in_plain_words(cause: &str) -> String {
    let plain = [
        ("multiple YAML documents", "a second `---` document begins; put the cases in one list"),
        ("mapping values are not allowed", "a `: ` stands where no key can; quote the text, or fix the indent"),
        ("while scanning a plain scalar", "YAML cannot read what follows; indent with spaces, and not with tabs"),
        ("expected mapping start", "expected keys with values, such as {decision: block}"),
    ];
    if let Some((_, words)) = plain.iter().find(|(start, _)| cause.starts_with(start)) {
        return (*words).to_owned();
    }
    let suggested = || {
        let (key, known) = cause.strip_prefix("unknown field `")?.split_once('`')?;
        let known = known.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        Some(format!("unknown key `{key}`; {}", did_you_mean(closest(key, known.filter(|it| *it != "expected")))?))
    };
    suggested().unwrap_or_else(|| {
        cause.split(", set DuplicateKeyPolicy").next().unwrap_or(cause).replace("unknown field", "unknown key")
    })
}

impl Case {
    fn new(label: &str, case: Spanned<Written>, environment: &Environment) -> anyhow::Result<Self> {
        let (line, mut case) = (case.referenced.line(), case.value);
        let (name, hosts) = (case.name.take(), case.hosts.take());
        let agents = hosts
            .map_or(agents::ALL.to_vec(), |names| names.iter().filter_map(|name| agents::named(&name.0)).collect());
        ensure!(!agents.is_empty(), "{label}:{line}: `hosts` names no agent");
        let written = match case.steps.take() {
            Some(steps) => {
                let is_bare =
                    case.subject().is_none() && case.event.is_none() && case.payload.is_none() && case.expect.is_none();
                ensure!(is_bare, "{label}:{line}: with `steps`, each event and its `expect` go in a step");
                steps.into_iter().map(|step| (step.referenced.line(), step.value)).collect()
            }
            None => vec![(line, case)],
        };
        let subject = written.first().and_then(|(_, step)| step.subject()).map(shorten);

        let mut steps: Vec<Step> = Vec::new();
        for (line, step) in written {
            let is_plain = step.name.is_none() && step.hosts.is_none() && step.steps.is_none();
            ensure!(is_plain, "{label}:{line}: `name`, `hosts` and `steps` belong to the case, not to a step");
            if let Some(expect) = &step.expect {
                expect.value.validate().with_context(|| format!("{label}:{}", expect.referenced.line()))?;
            }
            steps.push(step.into_step(&agents, &steps, environment).with_context(|| format!("{label}:{line}"))?);
        }
        ensure!(
            steps.iter().any(|step| step.expect.is_some()),
            "{label}:{line}: the case expects nothing; add, say, `expect: {{decision: block}}`"
        );
        let name = name.or(subject).unwrap_or_else(|| steps[0].event.name().to_owned());
        Ok(Self { name, file: label.to_owned(), line, agents, steps })
    }

    pub fn matches(&self, filter: &str) -> bool {
        let file = self.file.get(FOLDER.len()..).unwrap_or_default();
        [&self.name, file].iter().any(|text| text.to_lowercase().contains(&filter.to_lowercase()))
            || Path::new(&self.file).ends_with(filter.trim_start_matches("./"))
    }
}

impl Written {
    fn into_step(
        mut self,
        agents: &[&'static Agent],
        earlier: &[Step],
        environment: &Environment,
    ) -> anyhow::Result<Step> {
        let Some(payload) = self.payload.take() else { return Step::new(self, earlier, environment) };
        ensure!(self.subject().is_none() && self.event.is_none(), "`payload` is the whole event, so give no other");
        let [agent] = agents else { bail!("a `payload` is one agent's; name that one under `hosts`") };
        Step::as_sent_by(agent, payload, self.expect.map(|expect| expect.value))
    }

    fn subject(&self) -> Option<&str> {
        [&self.bash, &self.read, &self.write, &self.prompt, &self.result, &self.error]
            .into_iter()
            .find_map(Option::as_deref)
    }
}
