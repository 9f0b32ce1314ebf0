//! Whether the files of an entry do its job. This goes by their text alone, so any machine gives the same answer.

use std::path::PathBuf;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::config::HookSet;
use tenterhook_core::config::entry_ending::Shells;
use tenterhook_core::os::files;

use super::file::{damage, parse, with_entry};
use super::line::Line;
use super::{GATE, Group, Place, last_resort, shortfall};
use crate::agents::profile::entry::{EntryFile, FileKind, Level, has_its_name};
use crate::agents::profile::settings;

/// An entry as its files have it.
pub struct Written {
    /// With the folders and the words that it was installed with.
    pub place: Place,
    /// Of the entry's main file, and empty where that cannot be read.
    pub text: String,
    pub root: Value,
    /// None if no handler is left.
    pub program: Option<String>,
    pub faults: Vec<Fault>,
    /// `install` would change it.
    pub is_outdated: bool,
}

pub struct Fault {
    pub path: PathBuf,
    /// The agent's own name for the event whose handler is at fault.
    pub event: Option<String>,
    pub message: String,
    pub cure: String,
}

impl Written {
    /// None if there is no trace of an entry.
    pub fn read(place: &Place, hooks: &HookSet, environment: &Environment) -> Option<Self> {
        let mut written = Self {
            place: place.clone(),
            text: String::new(),
            root: Value::Null,
            program: None,
            faults: Vec::new(),
            is_outdated: false,
        };
        match read_file(place) {
            Ok(file) => (written.text, written.root) = file.unwrap_or_default(),
            Err(error) => {
                let message = format!("{} cannot be read: {error}", environment.label(&place.path));
                written.faults.push(Fault { path: place.path.clone(), event: None, message, cure: "fix it".into() });
                return Some(written);
            }
        }
        let handlers = handlers(place);
        let Some(first) = handlers.first() else {
            let is_emptied =
                has_its_name(&place.path) && place.path.exists() && settings::handlers(&written.root).is_empty();
            written.add_fault(place, None, format!("{} holds no entry", environment.label(&place.path)));
            return is_emptied.then_some(written);
        };
        written.program = settings::program_of(first);
        written.place.how_to_get = handlers.iter().find_map(last_resort::words_in).unwrap_or_default();
        // The entry is right to name the folders that it was installed for, whatever this shell's variables say.
        if place.level == Level::User {
            written.place.moved_dirs = Line::of(first).named_dirs();
        }

        if let Some(cause) = (place.format().why_dropped)(&written.file(), environment) {
            let message = format!("{} does not load this file: {cause}", place.agent.title);
            written.faults.push(Fault { path: place.path.clone(), event: None, message, cure: "fix it".into() });
        }
        let groups = written.place.groups(written.program.as_deref().unwrap_or_default(), hooks);
        // An earlier release wrote its scripts for sh alone, and no relays.
        let needs_relays = handlers.iter().any(|handler| Line::of(handler).shells == Shells::ShAndPowerShell);
        for (part, groups) in place.files(&groups) {
            if part.format().kind == FileKind::Relay && !needs_relays {
                continue;
            }
            if let Err(error) = written.compare(&part, groups, environment) {
                written.add_fault(&part, None, format!("{}: {error}", environment.label(&part.path)));
            }
        }
        Some(written)
    }

    pub fn file(&self) -> EntryFile<'_> {
        EntryFile { path: &self.place.path, level: self.place.level, text: &self.text, root: &self.root }
    }

    /// Whether `install` has had no part in it: that gives every handler `--event` and `--timeout`.
    pub fn is_by_hand(&self) -> bool {
        let is_installed = |line: Line| line.value_of("--event").and(line.value_of("--timeout")).is_some();
        let entries = settings::entries(&self.root);
        !self.place.format().kind.is_generated()
            && !entries.is_empty()
            && !entries.iter().any(|found| is_installed(Line::of(found.handler)))
    }

    pub fn has_gate(&self) -> bool {
        settings::entries(&self.root).iter().any(|found| self.place.agent.canonical_name(found.event) == GATE)
    }

    /// Holds one file against what `install` would make of it. An earlier release's differs, and is sound all the same.
    fn compare(&mut self, part: &Place, groups: &[Group], environment: &Environment) -> anyhow::Result<()> {
        let (format, label) = (part.format(), environment.label(&part.path));
        let Some((text, root)) = read_file(part)? else {
            anyhow::ensure!(groups.is_empty(), "it is missing");
            return Ok(());
        };
        let renewed = with_entry(Some(&text), &format, groups)?.unwrap_or_default();
        if renewed == text {
            return Ok(());
        }
        self.is_outdated = true;
        if let Some(damage) = damage(&text, &format) {
            anyhow::bail!(damage);
        }
        let mut lacks = shortfall::of(part, &root, &parse(&renewed, &format)?);
        // Each kind of lack is said once, and of the gate if that has it.
        lacks.sort_by_key(|(event, lack)| (*lack, part.agent.canonical_name(event) != GATE));
        for alike in lacks.chunk_by(|one, other| one.1 == other.1) {
            let (event, lack) = &alike[0];
            let more = if alike.len() > 1 { format!(", like {} more", alike.len() - 1) } else { String::new() };
            let message = format!("the entry in {label} is incomplete or out of date: {event} {lack}{more}");
            self.add_fault(part, Some(event.clone()), message);
        }
        Ok(())
    }

    fn add_fault(&mut self, part: &Place, event: Option<String>, message: String) {
        let cure = format!("run `{}`", part.install_command());
        self.faults.push(Fault { path: part.path.clone(), event, message, cure });
    }
}

/// The entry's handlers, in those of its files that can be read.
pub fn handlers(place: &Place) -> Vec<Value> {
    let mut handlers = Vec::new();
    for (part, _) in place.files(&[]) {
        let (_, root) = read_file(&part).ok().flatten().unwrap_or_default();
        handlers.extend(settings::entries(&root).into_iter().map(|found| found.handler.clone()));
    }
    handlers
}

/// The team's words in the entry, which are empty if it has the default ones. None if it has no gate.
pub fn how_to_get(place: &Place) -> Option<String> {
    handlers(place).iter().find_map(last_resort::words_in)
}

/// The file's text and value, if it is there.
fn read_file(place: &Place) -> anyhow::Result<Option<(String, Value)>> {
    let Some(text) = files::read(&place.path)? else { return Ok(None) };
    let root = parse(&text, &place.format())?;
    Ok(Some((text, root)))
}
