//! The git branch that is checked out when each command of a call runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::os::paths;
use crate::os::system::System;
use crate::policy::call::Call;
use crate::policy::path_pattern::Places;
use crate::policy::repository::{Checkout, Head};
use crate::policy::shell::{Command, Line, Options, Origin, SOME_NAME, Word, is_wild};

/// Past so many looks at the disk for one call, the branch is unknown.
const MAX_LOOKS: usize = 64;
const MAX_FOLDER: usize = 1024;

/// `command` is an index among the line's. Without one, a file tool's repository counts, or else the working directory's.
pub fn of(call: &Call, command: Option<usize>) -> Head {
    if let (Some(index), Some(line)) = (command, call.line()) {
        return call.findings.heads.get_or_init(|| of_line(call, line))[index].clone();
    }
    let file = call.path().and_then(|path| resolve(call.places, Some(call.places.cwd), path));
    let checkout = file.and_then(|file| Checkout::around(&file)).or_else(|| Checkout::around(call.places.cwd));
    checkout.map_or(Head::NoBranch, |checkout| checkout.head())
}

fn of_line(call: &Call, line: &Line) -> Vec<Head> {
    let places = call.places;
    let mut visited: Vec<Option<PathBuf>> = Vec::new();
    for change in &line.folder_changes {
        let from = change.from.map_or(Some(places.cwd), |index| visited.get(index)?.as_deref());
        visited.push(resolve(places, from, &change.to.as_path()));
    }
    // The line lists a substitution's commands before those that stand to its left.
    let mut order: Vec<usize> = (0..line.commands.len()).collect();
    order.sort_by_cached_key(|index| {
        let mut positions: Vec<usize> = line.stages_of(&line.commands[*index]).map(|stage| stage.position).collect();
        positions.reverse();
        positions
    });
    let mut heads = vec![Head::Unknown; line.commands.len()];
    if call.text().contains("GIT_DIR=") {
        return heads;
    }
    let mut state = State { places, roots: HashMap::new(), heads: HashMap::new(), looks: 0 };
    for index in order {
        let command = &line.commands[index];
        let folder = command.folder.map_or(Some(places.cwd), |index| visited.get(index)?.as_deref());
        let Some((folder, root)) = state.place_of(command, folder) else { continue };
        heads[index] = state.heads.get(&root).cloned().unwrap_or(Head::NoBranch);
        if command.origin == Origin::Line {
            state.follow(command, &folder, root);
        }
    }
    heads
}

/// None if the directory is not known. Unlike in path patterns, the case is kept.
fn resolve(places: Places, from: Option<&Path>, shape: &str) -> Option<PathBuf> {
    if shape.contains(|next| is_wild(next) || next == SOME_NAME) {
        return None;
    }
    let joined = match shape.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => places.home?.join(rest.trim_start_matches('/')),
        None if places.system == System::Windows && paths::drive_of(shape).is_some() => {
            paths::ordinary(places.system, Path::new(shape))
        }
        None if Path::new(shape).is_absolute() => PathBuf::from(shape),
        None => from?.join(shape),
    };
    let path = paths::without_dots(&joined);
    (path.as_os_str().len() <= MAX_FOLDER).then_some(path)
}

struct State<'a> {
    places: Places<'a>,
    /// The root of the worktree around each directory that was looked at.
    roots: HashMap<PathBuf, PathBuf>,
    /// By root, as the line has left them so far.
    heads: HashMap<PathBuf, Head>,
    looks: usize,
}

impl State<'_> {
    /// The directory that the command works in, and the root of its worktree.
    fn place_of(&mut self, command: &Command, folder: Option<&Path>) -> Option<(PathBuf, PathBuf)> {
        let mut folder = folder.map(Path::to_owned);
        if command.likely_program() == "git" {
            let before = &command.arguments()[..command.usage.subcommand.unwrap_or(0)];
            for pair in before.windows(2).filter(|pair| pair[0].text == "-C") {
                folder = resolve(self.places, folder.as_deref(), &pair[1].as_path());
            }
            if let Some(private) = Options::leading(before, command.usage.program.words("values")).0.value("git-dir") {
                let private = resolve(self.places, folder.as_deref(), private).filter(|path| path.ends_with(".git"));
                folder = Some(private?.parent()?.to_owned());
            }
        }
        let folder = folder?;
        if !self.roots.contains_key(&folder) {
            self.look()?;
            let checkout = Checkout::around(&folder);
            let on_disk = checkout.as_ref().map(|checkout| checkout.root.as_path());
            // The line itself may have made a worktree nearer by.
            let root = folder.ancestors().find(|it| self.heads.contains_key(*it) || Some(*it) == on_disk);
            let root = root.unwrap_or(&folder).to_owned();
            self.heads.entry(root.clone()).or_insert_with(|| checkout.map_or(Head::NoBranch, |it| it.head()));
            self.roots.insert(folder.clone(), root);
        }
        let root = self.roots.get(&folder)?.clone();
        Some((folder, root))
    }

    fn look(&mut self) -> Option<()> {
        self.looks += 1;
        (self.looks <= MAX_LOOKS).then_some(())
    }

    /// Notes what the command checks out.
    fn follow(&mut self, command: &Command, folder: &Path, root: PathBuf) {
        let Some(action) = command.usage.subcommand.map(|index| command.arguments()[index].shape()) else { return };
        let arguments = command.usage.arguments(command.arguments());
        let (options, operands) = Options::all(arguments, command.usage.action.words("values"));
        let texts: Vec<&str> = operands.iter().map(|word| word.shape()).collect();
        let head = match (command.likely_program().as_str(), action, texts.as_slice()) {
            ("git", "switch" | "checkout", _) => self.switched(action, arguments, &options, &operands, folder),
            ("git", "branch", [name]) if options.has("m M move") => Some(branch(name)),
            ("git", "branch", [old, new]) if options.has("m M move") && self.heads[&root] == branch(old) => {
                Some(branch(new))
            }
            ("git", "rebase", [_, name]) | ("git", "stash", ["branch", name, ..]) => Some(branch(name)),
            ("git", "symbolic-ref", ["HEAD", name]) => Some(branch(name.trim_start_matches("refs/heads/"))),
            ("gh" | "glab", _, ["checkout", ..]) => Some(Head::Unknown),
            ("git", "worktree", ["add", path, rest @ ..]) => {
                let name = options.value("b B").or(rest.first().copied()).or(path.rsplit('/').next());
                let head = name.filter(|_| !options.has("d detach")).map_or(Head::NoBranch, branch);
                return self.create(folder, &operands[1].as_path(), head);
            }
            ("git", "clone", [source, rest @ ..]) => {
                let by_default = source.trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default();
                let head = options.value("b branch").map_or(Head::Unknown, branch);
                return self.create(folder, rest.last().unwrap_or(&by_default), head);
            }
            ("git", "init", []) if root == folder && self.heads[&root] != Head::NoBranch => None,
            ("git", "init", rest) => return self.create(folder, rest.last().unwrap_or(&"."), Head::Unknown),
            _ => None,
        };
        if let Some(head) = head {
            self.heads.insert(root, head);
        }
    }

    fn create(&mut self, folder: &Path, shape: &str, head: Head) {
        if let Some(root) = resolve(self.places, Some(folder), shape) {
            self.roots.retain(|known, _| !known.starts_with(&root));
            self.heads.insert(root, head);
        }
    }

    /// None if `git checkout` only puts files back.
    fn switched(
        &mut self,
        action: &str,
        arguments: &[Word],
        options: &Options,
        operands: &[&Word],
        folder: &Path,
    ) -> Option<Head> {
        if let Some(name) = options.value("b B c C create force-create orphan") {
            return Some(branch(name));
        }
        if options.has("d detach") {
            return Some(Head::NoBranch);
        }
        if arguments.iter().any(|word| word.text == "-" || word.text.starts_with("@{")) {
            return Some(Head::Unknown);
        }
        let [operand] = operands else { return None };
        let name = operand.shape();
        if options.has("t track") {
            return Some(branch(name.split_once('/').map_or(name, |(_, local)| local)));
        }
        if action == "switch" {
            return Some(branch(name));
        }
        let is_after_separator = arguments.iter().rev().skip(1).any(|word| word.text == "--");
        if is_after_separator || options.has("p patch ours theirs") || matches!(name, "HEAD" | "@") {
            return None;
        }
        if operand.is_computed() || self.look().is_none() {
            return Some(Head::Unknown);
        }
        let checkout = Checkout::around(folder);
        let has_ref = |kind: &str| checkout.as_ref().is_some_and(|it| it.has_ref(&format!("refs/{kind}/{name}")));
        let is_commit = name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
            || name.contains(['~', '^'])
            || name.starts_with("origin/");
        if has_ref("heads") || has_ref("remotes/origin") {
            Some(branch(name))
        } else if is_commit || has_ref("tags") || has_ref("remotes") {
            Some(Head::NoBranch)
        } else if name.contains(is_wild) || folder.join(name).exists() {
            None
        } else {
            Some(branch(name))
        }
    }
}

fn branch(shape: &str) -> Head {
    if shape.contains(is_wild) || shape.len() > MAX_FOLDER { Head::Unknown } else { Head::Branch(shape.to_owned()) }
}
