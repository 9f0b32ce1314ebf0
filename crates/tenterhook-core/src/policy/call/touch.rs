//! The files that a call touches.

use std::collections::BTreeSet;

use super::operands::{self, Effect, Operand};
use crate::base::limits;
use crate::policy::call::Call;
use crate::policy::path_pattern::Folders;
use crate::policy::shell::{self, ANY_NAME, Direction, Line, UNKNOWN, Word};

/// Linux opens no longer path.
pub const MAX_PATH: usize = 4096;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Touch {
    /// Resolved, and still with the marks of a word's shape. An unknown directory is `/` and [`UNKNOWN`].
    pub path: String,
    pub effect: Effect,
    pub is_guess: bool,
}

pub fn all<'a>(call: &'a Call) -> &'a [Touch] {
    call.findings.touches.get_or_init(|| {
        let folders = call.folders();
        let mut touches = BTreeSet::new();
        let mut add = |folder: &str, operands: Vec<Operand>| {
            for Operand { shape, effect, is_guess } in operands.into_iter().filter(|each| !each.shape.is_empty()) {
                touches.insert(Touch { path: resolve(folders, folder, &shape), effect, is_guess });
            }
        };
        match call.line() {
            Some(line) => of_line(line, folders, add),
            None => add(&folders.cwd, of_tool(call)),
        }
        touches.into_iter().collect()
    })
}

pub fn resolve(folders: &Folders, folder: &str, shape: &str) -> String {
    folders.resolve(if shape.starts_with(UNKNOWN) { "" } else { folder }, shape)
}

fn of_tool(call: &Call) -> Vec<Operand> {
    let effect = match call.tool_name {
        "apply_patch" => return operands::patched([call.text()].into_iter()),
        "Read" | "Grep" | "Glob" => Effect::Read,
        _ if call.removes_a_tree() => Effect::WriteTree,
        _ => Effect::Write,
    };
    let mut shapes = Vec::from_iter(call.path().map(str::to_owned));
    let globs = match call.tool_name {
        "Grep" | "Glob" => call.field("glob").unwrap_or_default(),
        _ => "",
    };
    for glob in patterns(globs).filter(|glob| !glob.starts_with('!')).flat_map(shell::alternatives) {
        let (folder, glob) = (call.path().unwrap_or("."), Word::glob(glob.trim_start_matches("**/")));
        shapes.push(format!("{folder}/{}", glob.shape()));
        // Unlike the shell's, this `*` matches a leading dot.
        if let Some(rest) = glob.shape().strip_prefix(ANY_NAME).filter(|rest| rest.contains(char::is_alphanumeric)) {
            shapes.push(format!("{folder}/.{}", rest.trim_start_matches('.')));
        }
    }
    shapes.into_iter().map(|shape| Operand::new(shape, effect)).collect()
}

/// The patterns in a search's `glob`. White space separates them, and so do commas outside braces.
fn patterns(globs: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let separates = move |letter: char| {
        match letter {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter.is_whitespace() || letter == ',' && depth == 0
    };
    globs.split(separates).filter(|glob| !glob.is_empty()).take(limits::IMPLIED_CALLS)
}

fn of_line(line: &Line, folders: &Folders, mut add: impl FnMut(&str, Vec<Operand>)) {
    let mut visited: Vec<String> = Vec::new();
    for change in &line.folder_changes {
        let from = change.from.and_then(|index| visited.get(index)).unwrap_or(&folders.cwd);
        let to = resolve(folders, from, &operands::spelt(&change.to));
        // Each later path repeats the directory, so one that is absurdly long would cost its square.
        visited.push(if to.len() <= folders.cwd.len() + 512 { to } else { format!("/{UNKNOWN}") });
    }
    let mut piped_patches_read = false;
    for command in &line.commands {
        let folder = command.folder.and_then(|index| visited.get(index)).unwrap_or(&folders.cwd);
        let redirected = command.redirections.iter().filter_map(|each| match each.direction {
            Direction::Read => Some(Operand::new(operands::spelt(&each.target), Effect::Read)),
            Direction::Write => Some(Operand::new(operands::spelt(&each.target), Effect::Write)),
            Direction::Text => None,
        });
        add(folder, operands::of(command).into_iter().chain(redirected).collect());
        if !piped_patches_read && command.program() == "apply_patch" {
            piped_patches_read = true;
            let piped = line.commands.iter().filter(|each| each.captured);
            let texts = piped.flat_map(|each| each.texts().chain(each.arguments())).chain(&line.values);
            add(folder, operands::patched(texts.map(|word| word.text.as_str())));
        }
    }
}
