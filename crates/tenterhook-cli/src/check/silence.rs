//! The three ways to silence a code: a flag, the project's `check.json`, and a comment.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use tenterhook::Environment;
use tenterhook_core::config::document::{Document, Syntax};
use tenterhook_core::os::files;

use super::codes::{self, Code};
use super::finding::Finding;

const FILE: &str = ".tenterhook/check.json";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    ignore: Vec<Ignore>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a code, or an object with `code` and `path`")]
enum Ignore {
    Everywhere(String),
    Under { code: String, path: PathBuf },
}

#[derive(Default)]
pub struct Silence {
    silent: Vec<SilentCode>,
}

struct SilentCode {
    code: &'static Code,
    /// The file or directory that it is silent in. `None` is everywhere.
    path: Option<PathBuf>,
}

impl Silence {
    pub fn load(environment: &Environment, flags: &[&'static Code]) -> anyhow::Result<Self> {
        let mut silent: Vec<_> = flags.iter().map(|code| SilentCode { code, path: None }).collect();
        let path = environment.project().join(FILE);
        let text = files::read(&path).context(FILE)?.unwrap_or_default();
        let document = Document::new(path, FILE.to_owned(), text, Syntax::Jsonc);
        let root = document.parse().map_err(|it| anyhow!("{FILE}:{}: {}", document.position(it.offset).0, it.cause))?;
        for ignore in Option::<Settings>::deserialize(root).context(FILE)?.into_iter().flat_map(|it| it.ignore) {
            let (name, path) = match ignore {
                Ignore::Everywhere(code) => (code, None),
                Ignore::Under { code, path } => (code, Some(environment.project().join(path))),
            };
            let code = codes::find(&name).map_err(|cause| anyhow!("{FILE}: {cause}"))?;
            silent.push(SilentCode { code, path });
        }
        Ok(Self { silent })
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        let is_under = |path: &PathBuf| finding.document.path.starts_with(path);
        self.silent
            .iter()
            .any(|SilentCode { code, path }| code.name == finding.code.name && path.as_ref().is_none_or(is_under))
            || is_waived_by_comment(finding)
    }
}

/// A comment counts on the finding's line, or alone on the line above.
fn is_waived_by_comment(finding: &Finding) -> bool {
    let text = &finding.document.text;
    let start = text[..text.floor_char_boundary(finding.span.start)].rfind('\n').map_or(0, |newline| newline + 1);
    let above = text[..start].lines().next_back().filter(|line| line.trim_start().starts_with(['#', '/']));
    let mut lists = text[start..].lines().take(1).chain(above).filter_map(|it| it.split_once("tenterhook-ignore:"));
    lists.any(|(_, list)| list.split([',', ' ', '"']).any(|name| name == finding.code.name))
}
