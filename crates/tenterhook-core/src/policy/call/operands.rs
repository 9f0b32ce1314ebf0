//! Which arguments of a shell command are files, and what it does to them.

use super::windows_programs;
use crate::os::paths::MAX_PATH;
use crate::policy::programs::Row;
use crate::policy::shell::{Command, Options, SOME_NAME, Word, cmdlet, find, is_among};
use crate::policy::{patch, path_form};

/// Options whose value names what to leave out, or is prose.
const NOT_FILES: &str = "exclude exclude-dir ignore ignore-pattern message title body description grep regexp jq";

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The program neither reads nor changes it.
    List,
    /// A bare word for an unknown program. In `kubectl get secrets` it is no directory.
    Name,
    Read,
    Write,
    /// Changes files in a directory, and does not say which.
    Fill,
    /// Removes or replaces a directory with all that it holds.
    WriteTree,
}

/// Why a path counts as one that the call touches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Given,
    /// It is the program itself, as in `./run.sh`.
    Program,
    /// It is only there if the last argument of `cp a b` is a directory.
    IfFolder,
    /// The command may not run, or may do something else.
    Guess,
}

pub struct Operand {
    pub shape: String,
    pub effect: Effect,
    pub basis: Basis,
}

impl Operand {
    pub fn new(shape: impl Into<String>, effect: Effect) -> Operand {
        Operand { shape: shape.into(), effect, basis: Basis::Given }
    }
}

pub fn of(command: &Command) -> Vec<Operand> {
    let (program, usage) = (command.likely_program(), command.usage);
    let all = command.arguments();
    let own = &all[..all.len().saturating_sub(command.launched)];
    let mut operands = match program.as_str() {
        _ if command.wraps => Vec::new(),
        "zip" => named(own.split(|word| word.text == "-x").next().unwrap_or_default(), Effect::Read),
        "tar" => archived(own),
        "dd" => {
            let written = own.iter().filter_map(|word| word.shape().strip_prefix("of="));
            named(own, Effect::Name)
                .into_iter()
                .chain(written.map(|shape| Operand::new(shape, Effect::Write)))
                .collect()
        }
        "find" => found(own),
        "findstr" => windows_programs::of_findstr(own),
        "robocopy" => windows_programs::of_robocopy(own),
        "xcopy" => by_row(command, &windows_programs::without_switches(own)),
        "git" => git(command, own),
        "jq" | "yq" => by_row(command, &without_jq_variables(&program, own)),
        "apply_patch" | "applypatch" => patched(command.texts().chain(own).map(|word| word.text.as_str())),
        _ if usage.action.has("cmdlet") => by_row(command, &cmdlet::as_unix_arguments(usage.action, own)),
        _ if usage.action.exists() => by_row(command, own),
        _ => named(own, Effect::Name),
    };
    let program_file = command.words.first().filter(|word| word.text.contains('/'));
    operands.extend(
        program_file.map(|word| Operand { basis: Basis::Program, ..Operand::new(word.as_path(), Effect::Read) }),
    );
    operands
}

pub fn patched<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<Operand> {
    let changes: Vec<_> = texts.flat_map(patch::read).flatten().collect();
    changes.iter().flat_map(|change| change.paths()).map(|path| Operand::new(path, Effect::Write)).collect()
}

fn each<'a>(words: impl IntoIterator<Item = &'a Word>, effect: Effect) -> Vec<Operand> {
    words.into_iter().map(|word| Operand::new(word.as_path(), effect)).collect()
}

/// What the table says of the arguments.
fn by_row(command: &Command, arguments: &[Word]) -> Vec<Operand> {
    let (program, row) = (command.usage.program, command.usage.action);
    let (options, mut files) = Options::all(arguments, row.words("values"));
    if row.get("script").is_some_and(|givers| !options.has(givers)) && !files.is_empty() {
        files.remove(0);
    }
    let abbreviates = program.has("abbreviates");
    let is_given = |wanted: &str| {
        let is_it = |name: &str| name == wanted || abbreviates && name.len() > 2 && wanted.starts_with(name);
        options.given.iter().any(|(name, _)| is_it(name))
    };
    let mut holding = row.facts().filter(|(_, names)| names.is_empty() || names.split(' ').any(is_given));
    let described = holding.find_map(|(fact, _)| {
        let files = files.iter().copied();
        Some(match fact {
            "prints" | "ignores" => Vec::new(),
            "lists" => each(files, Effect::List),
            "may-read" => each(files, Effect::Name),
            "reads" => each(files, Effect::Read),
            "writes" => each(files, Effect::Write),
            "fills" => each(files, Effect::Fill),
            "reverts" => reverted(files),
            "removes" => each(files, Effect::WriteTree),
            "copies" | "moves" => copied(command, &options, files.collect()),
            _ => return None,
        })
    });
    let mut operands = described.unwrap_or_else(|| named(arguments, Effect::Name));
    if program.has("expands") {
        let globs = operands.iter().filter(|operand| operand.shape.contains('*') && !operand.shape.starts_with(':'));
        let expanded: Vec<Operand> = globs.flat_map(|operand| own_glob(&operand.shape, operand.effect)).collect();
        operands.extend(expanded);
    }
    for (fact, effect) in [("input", Effect::Read), ("output", Effect::Write), ("output-folder", Effect::Fill)] {
        operands
            .extend(options.values(row.words(fact)).map(|shape| Operand::new(value_as_path(shape, arguments), effect)));
    }
    let globs = options.values(row.words("globs")).filter(|glob| !glob.starts_with('!'));
    operands.extend(globs.flat_map(|glob| own_glob(glob, Effect::Read)));
    operands
}

/// An option's value that is a word of its own may start with a known variable, such as `$HOME`.
fn value_as_path(shape: &str, arguments: &[Word]) -> String {
    let word = arguments.iter().take(256).find(|word| std::ptr::eq(word.shape(), shape));
    word.map_or_else(|| shape.to_owned(), Word::as_path)
}

fn own_glob(glob: &str, effect: Effect) -> impl Iterator<Item = Operand> + use<> {
    find::own_glob(glob).into_iter().map(move |shape| Operand::new(shape, effect))
}

/// Any argument may be a file, and so may a part of one: `--file=x`, `-fx`, `@x`, `HEAD:x`.
fn named(arguments: &[Word], bare: Effect) -> Vec<Operand> {
    let mut operands = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let shape = word.as_path();
        let option = shape.strip_prefix("--").map(|option| option.split('=').next().unwrap_or(option));
        if option.is_some_and(|name| is_among(name, NOT_FILES)) {
            if !shape.contains('=') {
                words.next();
            }
            continue;
        }
        let mut parts = vec![shape.as_str()];
        if shape.contains("://") {
            parts = Vec::from_iter(shape.strip_prefix("file://"));
        } else if !shape.contains(char::is_whitespace) {
            parts.extend(shape.split(['=', '@', ':', ',']).filter(|part| part.len() < shape.len()));
            if shape.starts_with('-') && option.is_none() {
                parts.extend(shape.get(2..));
            }
        }
        let effect = |part: &str| if part.contains(['/', '.']) { Effect::Read } else { bare };
        let files = parts.into_iter().filter(|part| !part.starts_with('-'));
        operands.extend(files.map(|part| Operand::new(part, effect(part))));
    }
    operands
}

fn copied<'a>(command: &'a Command, options: &Options, mut sources: Vec<&'a Word>) -> Vec<Operand> {
    let (row, arguments) = (command.usage.action, command.arguments());
    let folder = options.value(row.words("destination")).filter(|folder| !folder.is_empty());
    let target = folder.map(|shape| value_as_path(shape, arguments)).or_else(|| sources.pop().map(Word::as_path));
    let Some(target) = target else { return Vec::new() };
    let is_folder = folder.is_some() || sources.len() > 1 || target.ends_with(['/', '.', '~']);
    let is_tree = row.has("moves") || options.has("r R a recursive archive");
    let mut operands = each(sources.iter().copied(), if row.has("moves") { Effect::WriteTree } else { Effect::Read });
    // No path is this long, and it would be copied once for each source.
    if target.len() <= MAX_PATH {
        for source in sources.iter() {
            let name = source.shape().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let effect = if is_tree && !matches!(name, "" | "." | "..") { Effect::WriteTree } else { Effect::Write };
            let basis = if is_folder { Basis::Given } else { Basis::IfFolder };
            operands.push(Operand { shape: format!("{target}/{name}"), effect, basis });
        }
    }
    // These stand for what a directory holds, which then lands in the target itself.
    let is_contents = |source: &&Word| {
        source.shape().ends_with("/.")
            || source.shape() == "."
            || source.shape().ends_with('/') && command.program() == "rsync"
    };
    let is_merged = sources.iter().any(is_contents) || options.has("T no-target-directory");
    let deletes = options.given.iter().any(|(name, _)| name.starts_with("del"));
    if is_merged && deletes {
        operands.push(Operand::new(&target, Effect::WriteTree));
    } else if is_merged {
        operands.push(Operand::new(&target, Effect::Fill));
    } else if !is_folder && (is_tree || options.has("s symbolic")) && !sources.iter().all(|it| has_extension(it)) {
        // If the target is not there yet, the source becomes it.
        operands.push(Operand { basis: Basis::Guess, ..Operand::new(&target, Effect::Fill) });
    }
    operands.push(Operand::new(target, Effect::Write));
    operands
}

fn has_extension(word: &Word) -> bool {
    word.text.rsplit('/').next().is_some_and(|name| !name.starts_with('.') && name.contains('.'))
}

fn archived(arguments: &[Word]) -> Vec<Operand> {
    let options = Options::all(arguments, "C f directory file").0;
    // The first word may hold options without a dash.
    let letters = arguments.first().map(|word| word.text.as_str()).filter(|text| !text.starts_with('-'));
    let extracts = options.has("x extract get") || letters.is_some_and(|letters| letters.contains('x'));
    let mut operands = named(arguments, Effect::Read);
    if extracts {
        let folders = options.values("C directory");
        operands.extend(folders.map(|shape| Operand::new(value_as_path(shape, arguments), Effect::Fill)));
    }
    operands
}

/// Leaves out what stands before a filter and is no file: `--arg name value`, and yq's `eval`.
fn without_jq_variables(program: &str, arguments: &[Word]) -> Vec<Word> {
    let (mut kept, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        match (program, word.text.as_str()) {
            ("jq" | "yq", "--arg" | "--argjson") => {
                // The name and the value.
                words.nth(1);
            }
            ("yq", "e" | "eval" | "ea" | "eval-all") if kept.is_empty() => {}
            _ => kept.push(word.clone()),
        }
    }
    kept
}

/// What `-exec` does counts for the command that it runs.
fn found(arguments: &[Word]) -> Vec<Operand> {
    let deletes = arguments.iter().any(|word| word.text == "-delete");
    let takes_all =
        arguments.iter().all(|it| !it.text.starts_with('-') || is_among(&it.text, "-delete -type -mindepth"));
    let effect = if deletes { Effect::Write } else { Effect::List };
    let of_roots = if deletes && takes_all { Effect::WriteTree } else { effect };
    let roots = find::roots(arguments).into_iter().map(|root| Operand::new(root, of_roots));
    let mut operands: Vec<Operand> = roots.collect();
    let results = find::results(arguments).into_iter().filter(|shape| deletes || !shape.contains(SOME_NAME));
    operands.extend(results.map(|shape| Operand::new(shape, effect)));
    for pair in arguments.windows(2) {
        match pair[0].text.as_str() {
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => operands.extend(each([&pair[1]], Effect::Write)),
            "-files0-from" => operands.extend(each([&pair[1]], Effect::Read)),
            _ => {}
        }
    }
    operands
}

fn git(command: &Command, all: &[Word]) -> Vec<Operand> {
    let Some(action) = command.usage.subcommand.and_then(|index| all.get(index)) else { return Vec::new() };
    let arguments = command.usage.arguments(all);
    let (_, files) = Options::all(arguments, command.usage.action.words("values"));
    let has_separator = arguments.iter().any(|word| word.text == "--");
    let mut operands = match (action.shape(), files.first().map(|word| word.shape())) {
        ("checkout", _) if has_separator => reverted(files),
        // Without `--`, a bare word is most likely a branch.
        ("checkout", _) => reverted(files.into_iter().filter(|word| word.text.contains('.'))),
        ("stash", Some("push")) => reverted(files.into_iter().skip(1)),
        ("stash", _) if has_separator => reverted(files),
        ("stash", _) => each(files, Effect::Name),
        _ => by_row(command, arguments),
    };
    let global = Options::leading(all, Row::of("git").words("values")).0;
    if let Some(folder) = global.value("C").filter(|folder| folder.len() <= MAX_PATH) {
        let folder = value_as_path(folder, all);
        let is_absolute = |shape: &str| shape.starts_with(['/', '~']) || path_form::split_drive(shape).is_some();
        for operand in operands.iter_mut().filter(|operand| !is_absolute(&operand.shape)) {
            operand.shape = format!("{folder}/{}", operand.shape);
        }
    }
    operands
}

/// A directory that git puts back or cleans counts for what it holds. The whole tree does not: that is everyday work.
fn reverted<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<Operand> {
    let effect = |word: &Word| {
        if word.text.trim_matches(['.', '/', '*']).is_empty() { Effect::Write } else { Effect::WriteTree }
    };
    words.into_iter().map(|word| Operand::new(word.as_path(), effect(word))).collect()
}
