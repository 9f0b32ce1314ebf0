//! Which arguments of a shell command are files, and what it does to them.

use crate::policy::patch;
use crate::policy::shell::{Command, Options, Word, is_among};

/// Their arguments are text.
pub const PRINTERS: &str = "echo printf write-host write-output";
/// Options whose value names what to leave out, or is prose.
const NOT_FILES: &str = "exclude exclude-dir ignore ignore-pattern message title body description grep regexp jq";

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// A bare word for an unknown program. In `kubectl get secrets` it is no directory.
    Name,
    Read,
    Write,
    /// Removes or replaces a directory with all that it holds.
    WriteTree,
}

pub struct Operand {
    pub shape: String,
    pub effect: Effect,
    /// The file is only there if the last argument of `cp a b` is a directory.
    pub is_guess: bool,
}

impl Operand {
    pub fn new(shape: impl Into<String>, effect: Effect) -> Operand {
        Operand { shape: shape.into(), effect, is_guess: false }
    }
}

/// A word's shape, with the variables that stand for known directories filled in.
pub fn spelt(word: &Word) -> String {
    let home = word.after_variable("HOME").map(|rest| format!("~{rest}"));
    let here = || word.after_variable("PWD").or(word.after_variable("(pwd)")).map(|rest| format!(".{rest}"));
    home.or_else(here).unwrap_or_else(|| word.shape().to_owned())
}

pub fn of(command: &Command) -> Vec<Operand> {
    let (program, arguments) = (command.program(), command.arguments());
    let mut operands = match program.as_str() {
        _ if command.wraps || is_among(&program, PRINTERS) => Vec::new(),
        "export" | "declare" | "typeset" | "local" | "readonly" | "set" | "unset" => Vec::new(),
        "rm" => removed(arguments),
        "remove-item" | "move-item" | "rename-item" | "del" | "trash" | "rimraf" => {
            each(arguments.iter().filter(|word| !word.text.starts_with('-')), Effect::WriteTree)
        }
        "set-content" | "add-content" | "clear-content" | "out-file" | "new-item" => each(arguments, Effect::Write),
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" | "copy-item" => copied(&program, arguments),
        "tee" | "rmdir" | "unlink" | "shred" | "mkdir" | "chmod" | "chown" | "chgrp" | "chattr" | "sponge"
        | "patch" => each(Options::all(arguments, "i input").1, Effect::Write),
        "touch" | "truncate" => each(Options::all(arguments, "d r s t date reference size").1, Effect::Write),
        "vi" | "vim" | "nvim" | "nano" | "ed" | "ex" | "emacs" => each(arguments, Effect::Write),
        "sed" | "gsed" | "perl" | "awk" | "gawk" | "jq" | "yq" => scripted(&program, arguments),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => searched(arguments),
        "ls" | "cd" | "pushd" | "tar" => named(arguments, Effect::Read),
        "tree" => each(Options::all(arguments, "I L").1, Effect::Read),
        "diff" => each(Options::all(arguments, "x exclude").1, Effect::Read),
        "zip" => named(arguments.split(|word| word.text == "-x").next().unwrap_or_default(), Effect::Read),
        "find" => found(arguments),
        "git" => git(arguments),
        "apply_patch" | "applypatch" => patched(command.texts().chain(arguments).map(|word| word.text.as_str())),
        _ => named(arguments, Effect::Name),
    };
    operands.extend(output(&program, arguments).map(|shape| Operand::new(shape, Effect::Write)));
    let program_file = command.words.first().filter(|word| word.text.contains('/'));
    operands.extend(each(program_file, Effect::Read));
    operands
}

pub fn patched<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<Operand> {
    let changes: Vec<_> = texts.flat_map(patch::read).flatten().collect();
    changes.iter().flat_map(|change| change.paths()).map(|path| Operand::new(path, Effect::Write)).collect()
}

fn each<'a>(words: impl IntoIterator<Item = &'a Word>, effect: Effect) -> Vec<Operand> {
    words.into_iter().map(|word| Operand::new(spelt(word), effect)).collect()
}

/// Any argument may be a file, and so may a part of one: `--file=x`, `-fx`, `@x`, `HEAD:x`.
fn named(arguments: &[Word], bare: Effect) -> Vec<Operand> {
    let mut operands = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let shape = spelt(word);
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

/// The file that an option makes the program write.
fn output<'a>(program: &str, arguments: &'a [Word]) -> Option<&'a str> {
    let names = match program {
        "dd" => return arguments.iter().find_map(|word| word.shape().strip_prefix("of=")),
        "curl" | "sort" => "o output",
        "wget" => "O output-document",
        "unzip" => "d",
        _ => return None,
    };
    Options::all(arguments, names).0.value(names)
}

fn removed(arguments: &[Word]) -> Vec<Operand> {
    let (options, files) = Options::all(arguments, "");
    each(files, if options.has("r R recursive") { Effect::WriteTree } else { Effect::Write })
}

fn copied(program: &str, arguments: &[Word]) -> Vec<Operand> {
    let valued = match program {
        "rsync" => "e f exclude filter include",
        "scp" => "F i o P",
        "install" => "g m o t target-directory",
        "copy-item" => "",
        _ => "S t suffix target-directory",
    };
    let (options, mut sources) = Options::all(arguments, valued);
    let folder = options.value("t target-directory").filter(|folder| !folder.is_empty());
    let Some(target) = folder.map(str::to_owned).or_else(|| sources.pop().map(spelt)) else { return Vec::new() };
    let is_folder = folder.is_some() || sources.len() > 1 || target.ends_with(['/', '.', '~']);
    let is_tree = program == "mv" || options.has("r R a recursive archive");
    let mut operands = each(sources.iter().copied(), if program == "mv" { Effect::WriteTree } else { Effect::Read });
    // No path is this long, and it would be copied once for each source.
    if target.len() <= super::touch::MAX_PATH {
        for source in sources.iter() {
            let name = source.shape().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let effect = if is_tree && !matches!(name, "" | "." | "..") { Effect::WriteTree } else { Effect::Write };
            operands.push(Operand { shape: format!("{target}/{name}"), effect, is_guess: !is_folder });
        }
    }
    operands.push(Operand::new(target, Effect::Write));
    operands
}

/// Programs whose first operand is a script, unless an option gives one.
fn scripted(program: &str, arguments: &[Word]) -> Vec<Operand> {
    let (valued, gives_script) = match program {
        "sed" | "gsed" => ("e f expression file", "e f expression file"),
        "perl" => ("e E I M", "e E"),
        "awk" | "gawk" => ("F f i v file", "f file"),
        _ => ("f from-file indent", "f from-file"),
    };
    let arguments = without_jq_variables(program, arguments);
    let (options, operands) = Options::all(&arguments, valued);
    let in_place = options.has("i in-place inplace");
    let skipped = usize::from(!options.has(gives_script) && program != "perl");
    let mut files = each(operands.into_iter().skip(skipped), if in_place { Effect::Write } else { Effect::Read });
    files.extend(options.value("f file from-file").map(|script| Operand::new(script, Effect::Read)));
    files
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

fn searched(arguments: &[Word]) -> Vec<Operand> {
    let valued = "A B C T e f g m t after-context before-context context exclude exclude-dir file glob include \
        max-count regexp type type-not";
    let (options, mut operands) = Options::all(arguments, valued);
    // rg's `--color` takes the next word, and grep's does not.
    if options.value("color") == Some("") && operands.first().is_some_and(|it| is_among(&it.text, "never always auto"))
    {
        operands.remove(0);
    }
    let mut files = each(operands.into_iter().skip(usize::from(!options.has("e f file regexp files"))), Effect::Read);
    let chosen =
        options.given.iter().filter(|(name, value)| is_among(name, "f g file glob include") && !value.starts_with('!'));
    files.extend(chosen.map(|(_, glob)| Operand::new(Word::glob(glob).shape(), Effect::Read)));
    files
}

fn found(arguments: &[Word]) -> Vec<Operand> {
    let text = |index: usize| arguments.get(index).map_or("", |word| word.text.as_str());
    let effect = if arguments.iter().any(|word| word.text == "-delete") { Effect::Write } else { Effect::Read };
    let roots = arguments.iter().skip_while(|word| is_among(&word.text, "-H -L -P"));
    let roots = roots.take_while(|word| !word.text.starts_with(['-', '!', '(']));
    let takes_all =
        arguments.iter().all(|it| !it.text.starts_with('-') || is_among(&it.text, "-delete -type -mindepth"));
    let mut operands = each(roots, if effect == Effect::Write && takes_all { Effect::WriteTree } else { effect });
    for (index, word) in arguments.iter().enumerate().skip(1) {
        let is_left_out = is_among(text(index.wrapping_sub(2)), "! -not") || text(index + 1) == "-prune";
        if is_among(text(index - 1), "-name -iname -path -ipath") && !is_left_out {
            operands.push(Operand::new(Word::glob(word.shape()).shape(), effect));
        }
    }
    operands
}

fn git(arguments: &[Word]) -> Vec<Operand> {
    let (global, rest) = Options::leading(arguments, "C c git-dir work-tree");
    let Some((action, arguments)) = rest.split_first() else { return Vec::new() };
    let (options, files) = Options::all(arguments, "b B m s F message source file");
    let mut operands = match action.text.as_str() {
        "check-ignore" => Vec::new(),
        "grep" => searched(arguments),
        "mv" => copied("mv", arguments),
        "rm" if !options.has("cached") => removed(arguments),
        "restore" if options.has("S staged") && !options.has("W worktree") => each(files, Effect::Read),
        "restore" | "clean" => reverted(files),
        // Without `--`, a bare word is most likely a branch.
        "checkout" if arguments.iter().any(|word| word.text == "--") => reverted(files),
        "checkout" => reverted(files.into_iter().filter(|word| word.text.contains('.'))),
        "commit" | "tag" | "merge" | "stash" | "notes" => {
            let message_file = options.value("F file").map(|file| Operand::new(file, Effect::Read));
            each(files, Effect::Name).into_iter().chain(message_file).collect()
        }
        _ => named(arguments, Effect::Name),
    };
    if let Some(folder) = global.value("C").filter(|folder| folder.len() <= super::touch::MAX_PATH) {
        let relative = operands.iter_mut().filter(|operand| !operand.shape.starts_with(['/', '~']));
        for operand in relative {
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
    words.into_iter().map(|word| Operand::new(spelt(word), effect(word))).collect()
}
