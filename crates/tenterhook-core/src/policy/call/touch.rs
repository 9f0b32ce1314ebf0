//! The files that a call touches.

use std::collections::BTreeMap;

use super::operands::{self, Basis, Effect, Operand};
use crate::base::limits;
use crate::policy::call::Call;
use crate::policy::path_pattern::Folders;
use crate::policy::shell::{
    ANY_CHARACTER, ANY_NAME, Command, Direction, Line, Origin, SOME_NAME, UNKNOWN, find, is_among,
};

#[derive(Debug)]
pub struct Touch {
    /// Resolved, and still with the marks of a word's shape. An unknown directory is `/` and [`UNKNOWN`].
    pub path: String,
    pub effect: Effect,
    pub basis: Basis,
    /// The shape that the call gives.
    shape: String,
    /// The indices of the commands that touch it so. Empty for a file tool.
    pub commands: Vec<usize>,
}

impl Touch {
    pub fn as_written(&self) -> String {
        self.shape.replace([UNKNOWN, SOME_NAME], "…").replace(ANY_NAME, "*").replace(ANY_CHARACTER, "?")
    }

    /// Such as `/dev/null`, where nothing is stored.
    pub fn is_device(&self) -> bool {
        let name = self.path.strip_prefix("/dev/").unwrap_or_default();
        is_among(name, "null stdin stdout stderr tty zero random urandom") || name.starts_with("fd/")
    }
}

/// Each path once, however many commands touch it in the same way.
struct Touches<'a> {
    folders: &'a Folders,
    all: Vec<Touch>,
    places: BTreeMap<(String, Effect, Basis), usize>,
}

impl Touches<'_> {
    fn add(&mut self, folder: &str, operands: Vec<Operand>, command: Option<usize>) {
        for Operand { shape, effect, basis } in operands.into_iter().filter(|each| !each.shape.is_empty()) {
            let path = resolve(self.folders, folder, &shape);
            let place = *self.places.entry((path.clone(), effect, basis)).or_insert(self.all.len());
            if place == self.all.len() {
                self.all.push(Touch { path, effect, basis, shape, commands: Vec::new() });
            }
            let commands = &mut self.all[place].commands;
            if commands.last() != command.as_ref() {
                commands.extend(command);
            }
        }
    }
}

pub fn all<'a>(call: &'a Call) -> &'a [Touch] {
    call.findings.touches.get_or_init(|| {
        let folders = call.folders();
        let mut touches = Touches { folders, all: Vec::new(), places: BTreeMap::new() };
        match call.line() {
            Some(line) => of_line(line, &mut touches),
            None => touches.add(&folders.cwd, of_tool(call), None),
        }
        touches.all
    })
}

/// What the line's command of this index touches.
pub fn of_command<'a>(call: &'a Call, index: usize) -> impl Iterator<Item = &'a Touch> {
    let touches = all(call);
    let by_command = call.findings.touches_by_command.get_or_init(|| {
        let mut places = vec![Vec::new(); call.commands().len()];
        for (place, touch) in touches.iter().enumerate() {
            touch.commands.iter().for_each(|command| places[*command].push(place));
        }
        places
    });
    by_command[index].iter().map(|place| &touches[*place])
}

pub fn resolve(folders: &Folders, folder: &str, shape: &str) -> String {
    // `~name` is the home of another user.
    let (first, rest) = shape.split_once('/').unwrap_or((shape, ""));
    if first.len() > 1 && first.starts_with('~') && first[1..].bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return folders.resolve("", &format!("{UNKNOWN}/{rest}"));
    }
    folders.resolve(if shape.starts_with(UNKNOWN) { "" } else { folder }, shape)
}

fn of_tool(call: &Call) -> Vec<Operand> {
    let effect = match call.tool_name {
        "apply_patch" => return operands::patched([&*call.patch()].into_iter()),
        "Read" | "Grep" | "Glob" => Effect::Read,
        _ if call.removes_a_tree() => Effect::WriteTree,
        _ => Effect::Write,
    };
    let mut shapes = Vec::from_iter(call.path().map(str::to_owned));
    let globs = match call.tool_name {
        "Grep" | "Glob" => call.field("glob").unwrap_or_default(),
        _ => "",
    };
    for glob in patterns(globs).filter(|glob| !glob.starts_with('!')).flat_map(find::own_glob) {
        shapes.push(format!("{}/{glob}", call.path().unwrap_or(".")));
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

fn of_line(line: &Line, touches: &mut Touches) {
    let folders = touches.folders;
    let mut visited: Vec<String> = Vec::new();
    for change in &line.folder_changes {
        let from = change.from.and_then(|index| visited.get(index)).unwrap_or(&folders.cwd);
        let to = resolve(folders, from, &change.to.as_path());
        // Each later path repeats the directory, so one that is absurdly long would cost its square.
        visited.push(if to.len() <= folders.cwd.len() + 512 { to } else { format!("/{UNKNOWN}") });
    }
    let mut piped_patches_read = false;
    let mut all: Vec<Vec<Operand>> = line.commands.iter().map(operands_of).collect();
    // The names that one command prints may be those that another opens, as in `cat $(ls .env)`.
    let opens_unknown = |operand: &Operand| operand.effect > Effect::List && operand.shape.contains(UNKNOWN);
    if !line.doubts.is_empty() || all.iter().flatten().any(opens_unknown) {
        let captured = all.iter_mut().zip(&line.commands).filter(|(_, command)| prints_names(command));
        for operand in captured.flat_map(|(operands, _)| operands).filter(|it| it.effect == Effect::List) {
            operand.effect = Effect::Read;
        }
    }
    for (index, (command, operands)) in line.commands.iter().zip(all).enumerate() {
        let folder = command.folder.and_then(|index| visited.get(index)).unwrap_or(&folders.cwd);
        touches.add(folder, operands, Some(index));
        if !piped_patches_read && command.program() == "apply_patch" {
            piped_patches_read = true;
            let piped = line.commands.iter().filter(|each| each.captured);
            let texts = piped.flat_map(|each| each.texts().chain(each.arguments())).chain(&line.values);
            touches.add(folder, operands::patched(texts.map(|word| word.text.as_str())), Some(index));
        }
    }
}

fn prints_names(command: &Command) -> bool {
    command.captured && !command.usage.program.has("tests")
}

fn operands_of(command: &Command) -> Vec<Operand> {
    // Prose reads as a command too, so only a guess at a known program counts.
    let row = command.usage.program;
    if command.origin == Origin::RemoteGuess || command.origin == Origin::Guess && (!row.exists() || row.has("verb")) {
        return Vec::new();
    }
    let mut operands = Vec::new();
    for variant in command.variants() {
        operands.extend(operands::of(&variant));
        operands.extend(variant.redirections.iter().filter_map(|each| match each.direction {
            Direction::Read => Some(Operand::new(each.target.as_path(), Effect::Read)),
            // `> >(tee log)` is a pipe.
            Direction::Write if each.target.text.starts_with(">(") => None,
            Direction::Write => Some(Operand::new(each.target.as_path(), Effect::Write)),
            Direction::Text => None,
        }));
    }
    if command.origin == Origin::Guess {
        operands.iter_mut().for_each(|operand| operand.basis = Basis::Guess);
    }
    operands
}
