//! A conversation as Claude Code writes it down, for the hooks that read `transcript_path`.

mod line;
mod of_session;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::line::Entry;
pub(super) use self::of_session::SessionTranscript;
use crate::audit::mask::Secrets;
use crate::config::hook::{Handler, Hook};
use crate::dialect::Dialect;
use crate::event::Event;
use crate::event::table::{Boundary, CallStep};
use crate::os::environment::Environment;
use crate::os::{file_size, state};
use crate::verdict::{Verdict, Warning};

/// All that follows a line's message fits in this many bytes.
const END_OF_A_LINE: usize = 8192;

/// The files of one conversation. It keeps nothing in memory, so each process of `hook` can make its own.
pub struct Transcript {
    path: PathBuf,
    working_dir: PathBuf,
    secrets: Secrets,
}

/// Whether the hook is told of a transcript, and has a way to open it.
pub fn could_read(hook: &Hook) -> bool {
    hook.dialect() == Dialect::ClaudeCode
        && !matches!(hook.handler, Handler::Rule(_) | Handler::Prompt(_) | Handler::Withheld(_))
}

impl Transcript {
    pub fn new(path: PathBuf, environment: &Environment) -> Self {
        Self { path, working_dir: environment.working_dir().to_owned(), secrets: Secrets::of(environment) }
    }

    /// Writes what the model has said, which hooks expect to find. Gives the fields that tell them where.
    fn before_hooks(&self, event: &Event) -> Result<Vec<(&'static str, Value)>, Warning> {
        let spec = event.spec();
        let entry = match event.text("last_assistant_message") {
            Some(text) if spec.is_stop() => Some(Entry::Said(text)),
            _ => (spec.call == Some(CallStep::Starts)).then_some(Entry::Call),
        };
        self.write(event, entry)?;
        let mut fields = vec![("transcript_path", self.path.to_string_lossy().into())];
        if spec.boundary == Some(Boundary::SubagentEnds) {
            fields.push(("agent_transcript_path", self.path_for(event).to_string_lossy().into()));
        }
        Ok(fields)
    }

    /// The same under an agent that has a transcript of its own: only the hooks from Claude Code's files get this one.
    pub fn offer_to_includes(&self, event: &mut Event) -> Result<(), Warning> {
        event.for_claude_codes_hooks = self.before_hooks(event)?;
        Ok(())
    }

    /// Writes what the model is given next, now that hooks have had their say.
    pub fn after_hooks(&self, event: &Event, verdict: &Verdict) -> Result<(), Warning> {
        let (spec, reasons) = (event.spec(), verdict.for_model.join("\n"));
        let text = |key| event.text(key).unwrap_or_default();
        let entry = match spec.call {
            Some(CallStep::Starts | CallStep::AsksPermission) if verdict.is_blocked() => Entry::Error(&reasons),
            Some(CallStep::Succeeds) => {
                Entry::Result(verdict.updated_output.as_ref().or(event.get("tool_response")).unwrap_or(&Value::Null))
            }
            Some(CallStep::Fails) => Entry::Error(text("error")),
            Some(CallStep::IsDenied) => Entry::Error(text("reason")),
            _ if spec.is_stop() && verdict.is_blocked() => Entry::Feedback(&reasons),
            _ if spec.boundary == Some(Boundary::TurnStarts) && !verdict.is_blocked() => Entry::Prompt(text("prompt")),
            _ => return Ok(()),
        };
        self.write(event, Some(entry))
    }

    /// Writes text of the model's that no event carries. `context` has the conversation's fields.
    fn said(&self, context: &Event, text: &str) -> Result<(), Warning> {
        self.write(context, Some(Entry::Said(text)))
    }

    /// A subagent has a file of its own, so that the last line of the main one is always the main agent's.
    fn path_for(&self, event: &Event) -> PathBuf {
        match event.text("agent_id") {
            Some(id) => self.path.with_extension(format!("{}l", state::file_name(id.as_bytes()))),
            None => self.path.clone(),
        }
    }

    fn write(&self, event: &Event, entry: Option<Entry>) -> Result<(), Warning> {
        self.append(event, entry).map_err(|error| {
            Warning::new("transcript", format!("the transcript cannot be written to {}: {error}", self.path.display()))
        })
    }

    fn append(&self, event: &Event, entry: Option<Entry>) -> io::Result<()> {
        let path = self.path_for(event);
        if path != self.path {
            open(&self.path)?;
        }
        let mut file = open(&path)?;
        let Some(entry) = entry else { return Ok(()) };
        let body = entry.body(event, &self.secrets);
        // A stop repeats the last message, which the program may have given already.
        let repeated = matches!(entry, Entry::Said(_)).then(|| body["message"]["content"].to_string());
        let size = file.metadata()?.len();
        let last = end_of_last_line(&mut file, size, END_OF_A_LINE + repeated.as_ref().map_or(0, String::len))?;
        if repeated.is_some_and(|content| last.contains(&content)) {
            return Ok(());
        }
        let line = line::around(body, line::uuid_in(&last), event, &self.working_dir);
        file_size::check(size as usize + line.len())?;
        file.write_all(line.as_bytes())
    }

    /// Removes the conversation's file, and those of its subagents.
    fn remove(&self) {
        let (Some(folder), Some(stem)) = (self.path.parent(), self.path.file_stem()) else { return };
        for file in folder.read_dir().into_iter().flatten().flatten() {
            if file.file_name().as_encoded_bytes().starts_with(stem.as_encoded_bytes()) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path).or_else(|_| state::make_room(path).and_then(|()| options.open(path)))
}

fn end_of_last_line(file: &mut File, size: u64, most: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(most as u64)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).lines().next_back().unwrap_or_default().to_owned())
}
