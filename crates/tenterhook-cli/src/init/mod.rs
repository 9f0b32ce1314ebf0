//! `tenterhook init`: a commented starter file, with its schema and its tests.
//!
//! What a hook file does not carry of a settings file is listed by `carry::left_behind`, which `check` can import too.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use tenterhook_core::config::schema;
use tenterhook_core::config::search::{self, PROJECT_FILE};

use crate::ui::terminal::visible;
use crate::{agents, project};
use tenterhook_core::os::state;

const HOOKS: &str = include_str!("../../starter/hooks.jsonc");
const TESTS: &str = include_str!("../../starter/starter.yaml");

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook init
  tenterhook init --user")]
pub struct Args {
    /// Write the user's hook file, for all projects, in place of this project's
    #[arg(long)]
    user: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = project::environment_to_set_up()?;
    if !args.user {
        project::enter_project(&environment)?;
    }
    let file = if args.user {
        search::user_file(&environment).context("there is no home folder")?
    } else {
        environment.project().join(PROJECT_FILE)
    };
    let out = &mut std::io::stdout().lock();
    let is_new = file.symlink_metadata().is_err();
    let schema = format!("{:#}\n", schema::hook_file().as_value());
    let starter = starter();
    let tests = file.with_file_name("tests").join("starter.yaml");
    // The schema is ours, and follows the release. The rest is the user's from the moment that it exists.
    let schema_file = file.with_file_name("hooks.schema.json");
    let mut files = Vec::new();
    if is_new {
        files.push((&file, starter.as_str()));
    }
    files.push((&schema_file, &schema));
    if is_new && !args.user && !tests.exists() {
        files.push((&tests, TESTS));
    }
    for (path, text) in files {
        state::replace(path, text).with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(out, "Wrote {}", visible(&environment.label(path)))?;
    }
    if !is_new {
        writeln!(out, "{} is there already, and is left as it is.", visible(&environment.label(&file)))?;
    } else if args.user {
        writeln!(out, "\nNext: `tenterhook install --user` puts it under your agents.")?;
    } else {
        writeln!(out, "\nNext: `tenterhook test` tries it, and `tenterhook install` puts it under your agents.")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The starter hook file, with every agent's files among those that it protects.
fn starter() -> String {
    let files = || agents::all().flat_map(|agent| agent.protected).copied();
    let mut patterns = Vec::new();
    for pattern in files().map(str::to_owned).chain(files().filter_map(scripts_beside)) {
        let pattern = serde_json::json!(pattern).to_string();
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    HOOKS.replace(r#""@AGENTS@""#, &patterns.join(",\n              "))
}

/// Hooks' scripts are usually kept in `hooks/`, in the directory of an agent's settings.
fn scripts_beside(file: &str) -> Option<String> {
    let (folder, _) = file.strip_prefix("**/")?.split_once('/')?;
    Some(format!("**/{folder}/hooks/"))
}
