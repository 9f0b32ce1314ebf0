//! The text that a call writes into files.

use std::collections::BTreeMap;

use super::operands::Effect;
use super::touch;
use crate::policy::call::Call;
use crate::policy::patch::{self, FileChange};
use crate::policy::shell::{Command, Direction, Line, Origin, Word};
use crate::tools::{ShellKind, claude_code};

#[derive(Debug, Default)]
pub struct Written {
    pub text: String,
    /// The indices of the commands that give the text or store it. Empty for a file tool.
    pub commands: Vec<usize>,
    /// The commands may not run, or may write another text.
    pub is_guess: bool,
}

pub fn all<'a>(call: &'a Call) -> &'a [Written] {
    call.findings.written.get_or_init(|| match call.line() {
        Some(line) => of_line(call, line),
        None => of_tool(call).into_iter().map(|text| Written { text, ..Written::default() }).collect(),
    })
}

fn of_tool(call: &Call) -> Vec<String> {
    let texts = match (call.whole.added, call.tool_name) {
        (Some(added), _) => vec![Some(added)],
        (_, "apply_patch") => return added_by(&call.patch()),
        (_, "MultiEdit") => {
            call.input["edits"].as_array().into_iter().flatten().map(|edit| edit["new_string"].as_str()).collect()
        }
        (_, tool) => vec![claude_code::written_key(tool).and_then(|key| call.field(key))],
    };
    texts.into_iter().flatten().map(str::to_owned).collect()
}

fn added_by(text: &str) -> Vec<String> {
    patch::read(text).iter().flatten().map(FileChange::added).map(str::to_owned).collect()
}

/// Text counts if a command that stores it stands at the same or a later place of a pipeline around it.
fn of_line(call: &Call, line: &Line) -> Vec<Written> {
    let mut last_store: BTreeMap<usize, usize> = BTreeMap::new();
    let mut pipelines: BTreeMap<usize, Written> = BTreeMap::new();
    let mut written = Vec::new();
    for (index, command) in line.commands.iter().enumerate() {
        if matches!(command.program().as_str(), "apply_patch" | "applypatch") {
            let texts = command.texts().chain(command.arguments()).flat_map(|word| added_by(&word.text));
            written.push(Written { text: texts.collect(), commands: vec![index], is_guess: false });
        } else if stores(call, index, command)
            && let Some(stage) = line.stages_of(command).next()
        {
            // In `echo a | sh -c 'cat > b'`, the input of the whole script reaches the file.
            let reached = if command.usage.action.has("echoes") { usize::MAX } else { 1 };
            for stage in line.stages_of(command).take(reached).filter(|it| it.position != it.pipeline).chain([stage]) {
                let last = last_store.entry(stage.pipeline).or_default();
                *last = stage.position.max(*last);
                let commands = &mut pipelines.entry(stage.pipeline).or_default().commands;
                if commands.last() != Some(&index) {
                    commands.push(index);
                }
            }
        }
    }
    for (index, command) in line.commands.iter().enumerate() {
        let mut stages = line.stages_of(command);
        let stored = stages.find(|stage| last_store.get(&stage.pipeline).is_some_and(|last| stage.position <= *last));
        if let Some(written) = stored.and_then(|stage| pipelines.get_mut(&stage.pipeline))
            && let Some(text) = given_by(command)
        {
            written.text.extend([text.as_str(), "\n"]);
            written.commands.push(index);
            written.is_guess |= command.origin != Origin::Line;
        }
    }
    written.extend(pipelines.into_values().filter(|each| !each.text.is_empty()));
    if call.shell == ShellKind::PowerShell {
        written.extend(held_in_variables(line, &written));
    }
    written
}

/// PowerShell's usual way to write a file is `$text = @'…'@` and then `Set-Content file $text`. The reader does not
/// follow so long a value, so any value of the line may be the text.
fn held_in_variables(line: &Line, written: &[Written]) -> Option<Written> {
    let is_computed = |index: &usize| line.commands[*index].arguments().iter().any(Word::is_computed);
    let with_unknown_text = written.iter().filter(|each| each.commands.iter().any(is_computed));
    let commands: Vec<usize> = with_unknown_text.flat_map(|each| each.commands.clone()).collect();
    if commands.is_empty() {
        return None;
    }
    let text = line.values.iter().flat_map(|word| [value(word), "\n"]).collect();
    Some(Written { text, commands, is_guess: true })
}

fn stores(call: &Call, index: usize, command: &Command) -> bool {
    let may_store = command.usage.action.has("echoes")
        || command.redirections.iter().any(|each| each.direction == Direction::Write);
    may_store && touch::of_command(call, index).any(|touch| touch.effect >= Effect::Write && !touch.is_device())
}

fn given_by(command: &Command) -> Option<String> {
    let row = command.usage.action;
    let mut texts = Vec::new();
    if row.has("prints") || row.has("stores") {
        let words = command.arguments().iter().map(value).skip_while(|text| matches!(*text, "-e" | "-n" | "--"));
        let words: Vec<&str> = words.collect();
        let text = if command.program() == "printf" { formatted(&words) } else { words.join(" ") };
        texts.push(text.replace("\\n", "\n"));
    }
    if row.has("echoes") || row.has("filters") || command.words.is_empty() {
        texts.extend(command.texts().map(|word| value(word).to_owned()));
    }
    (!texts.is_empty()).then(|| texts.join("\n"))
}

fn value(word: &Word) -> &str {
    word.known().unwrap_or(&word.text)
}

/// What `printf` makes of its words. Those that find no `%s` follow on lines of their own.
fn formatted(words: &[&str]) -> String {
    let mut words = words.iter().copied();
    let mut parts = words.next().unwrap_or_default().split("%s");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.extend([words.next().unwrap_or_default(), part]);
    }
    text.extend(words.flat_map(|word| ["\n", word]));
    text
}
