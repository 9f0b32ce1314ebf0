//! Whether one path, which may have wildcards and unknown parts, reaches what one pattern matches.

use super::{covers, is_temporary, known_start};
use crate::os::paths::MAX_PATH;
use crate::policy::call::operands::{Basis, Effect};
use crate::policy::call::touch::{self, Touch};
use crate::policy::call::{Call, candidates};
use crate::policy::path_pattern::{Anchor, Folders, PathPattern};
use crate::policy::rule::{Match, Scope, Truth, quoted};
use crate::policy::shell::{ANY_CHARACTER, ANY_DEPTH, ANY_NAME, SOME_NAME, UNKNOWN, Word, is_wild};
use crate::policy::wildcard::could_become;
use crate::policy::{patch, path_form};

/// With more pairs than this of a computed path and a value to try in it, the rule asks.
const MAX_TRIES: usize = 4096;

/// How a path comes to match.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Itself,
    FolderAbove,
    FolderFilled,
    Glob,
    ComputedFolder,
    Computed,
    Guess,
}

impl Reach {
    pub fn truth(self) -> Truth {
        match self {
            Reach::Itself | Reach::FolderAbove | Reach::FolderFilled => Truth::Yes,
            Reach::Glob | Reach::ComputedFolder | Reach::Computed | Reach::Guess => Truth::Maybe,
        }
    }

    /// The pattern follows this.
    fn phrase(self) -> &'static str {
        match self {
            Reach::Itself => "a path matches",
            Reach::FolderAbove => "it removes or replaces a folder above",
            Reach::FolderFilled => "it changes files in a folder above",
            Reach::Glob => "a glob or a computed path may match",
            Reach::ComputedFolder => "a path in a computed folder may match",
            Reach::Computed => "a computed path may match",
            Reach::Guess => "the command may come to use a path that matches",
        }
    }
}

/// One pattern, tried on one call.
pub(super) struct Trial<'a> {
    pub pattern: &'a PathPattern,
    pub except: &'a [PathPattern],
    pub folders: &'a Folders,
    pub call: &'a Call<'a>,
}

impl Trial<'_> {
    /// One for each command that touches the path.
    pub fn matches(&self, reach: Reach, touch: &Touch) -> Vec<Match> {
        let written = &self.pattern.written;
        let part = format!("the path {}", quoted(&touch.as_written()));
        let matched =
            |scope| Match::new(reach.truth(), format!("{} `{written}`", reach.phrase()), written, &part, scope);
        if touch.commands.is_empty() {
            return vec![matched(Scope::Call)];
        }
        touch.commands.iter().map(|index| matched(Scope::of(Some(*index)))).collect()
    }

    pub fn touch(&self, touch: &Touch) -> Option<Reach> {
        let reach = self.path(&touch.path, touch.effect)?;
        Some(if touch.basis == Basis::Guess { Reach::Guess } else { reach })
    }

    pub fn path(&self, path: &str, effect: Effect) -> Option<Reach> {
        let reach = if self.covers(path, effect) {
            if self.may_be_excepted(path) { Reach::Computed } else { Reach::Itself }
        } else if let Some(reach) = self.searched(path, effect) {
            reach
        } else if effect >= Effect::Fill && self.is_on_the_way(path) {
            match effect {
                _ if path.rsplit('/').next().is_some_and(|name| name.contains(is_wild)) => Reach::Glob,
                Effect::Fill => Reach::FolderFilled,
                _ => Reach::FolderAbove,
            }
        } else if !path.contains(is_wild) {
            (effect == Effect::WriteTree && self.may_reach(path, effect)).then_some(Reach::FolderAbove)?
        } else if self.may_reach(path, effect) {
            Reach::Glob
        } else {
            // An unknown directory is most often the project or the home.
            let rest = below_unknown_directory(path).filter(|rest| rest.contains(char::is_alphanumeric))?;
            let path = format!("{}/{rest}", self.pattern.base(self.folders));
            let possible = self.covers(&path, effect) || self.may_reach(&path, effect);
            (possible && !self.is_excepted(&path, effect)).then_some(Reach::ComputedFolder)?
        };
        (!self.is_excepted(path, effect)).then_some(reach)
    }

    fn covers(&self, path: &str, effect: Effect) -> bool {
        covers(self.pattern, path, effect, self.folders)
    }

    fn is_excepted(&self, path: &str, effect: Effect) -> bool {
        let under = |folders| self.except.iter().any(|pattern| covers(pattern, path, effect, folders));
        let has_other_names = self.except.iter().any(|it| self.folders.may_have_aliases(it.anchor));
        under(self.folders) || has_other_names && self.call.all_folders().any(under)
    }

    /// Only what is not known of the path keeps it from being excepted.
    fn may_be_excepted(&self, path: &str) -> bool {
        let start = if is_temporary(path) { Some("/") } else { known_start(path) };
        let mut anchored = self.except.iter().filter(|pattern| pattern.anchor != Anchor::Anywhere);
        let may_follow = |pattern: &PathPattern, start| self.call.all_folders().any(|it| pattern.may_follow(start, it));
        // A pattern such as `.env` matches by the name, wherever that is.
        self.pattern.anchor != Anchor::Anywhere
            && start.is_some_and(|start| anchored.any(|pattern| may_follow(pattern, start)))
    }

    /// The path is one of the directories that the pattern names, as `pkg/.claude` is for `**/.claude/settings.json`.
    fn is_on_the_way(&self, path: &str) -> bool {
        let Some(scope) = self.pattern.scope(path, self.folders) else { return false };
        let wanted: Vec<&str> =
            self.pattern.glob.split('/').take_while(|name| !name.contains(['*', '?', '['])).collect();
        let is_prefix = |count: usize| {
            let mut names = scope.rsplit('/');
            let mut pairs = wanted[..count].iter().rev().map(|wanted| (names.next().unwrap_or_default(), wanted));
            pairs.all(|(name, wanted)| is_telling(name) && overlap(name, wanted))
                && (self.pattern.anchor == Anchor::Anywhere || scope.matches('/').count() == count)
        };
        (1..=wanted.len().min(self.pattern.glob.matches('/').count())).any(is_prefix)
    }

    /// For the path of a search, which stands for its last name at any depth below its root.
    fn searched(&self, path: &str, effect: Effect) -> Option<Reach> {
        let (folder, name) = path.rsplit_once('/')?;
        let root = folder.strip_suffix(SOME_NAME)?.strip_suffix('/')?;
        let wanted = Word::glob(self.pattern.glob.rsplit('/').next()?);
        let fits = is_telling(name) && is_telling(wanted.shape()) && overlap(name, wanted.shape());
        let takes_all = effect >= Effect::Write && name.chars().all(|next| next == SOME_NAME || next == ANY_NAME);
        let is_guarded_folder =
            effect == Effect::WriteTree && self.is_on_the_way(&format!("{}/{name}", self.pattern.base(self.folders)));
        if (fits || takes_all) && self.is_on_the_way(root) {
            return Some(if effect >= Effect::Write { Reach::FolderFilled } else { Reach::Glob });
        }
        // `find . -name '*.json' -exec cat` is a search of a parent folder, as `grep -r` is.
        let has_cause = fits && (effect >= Effect::Write || !name.contains(is_wild)) || is_guarded_folder;
        (has_cause && self.may_reach(root, Effect::WriteTree)).then_some(Reach::Glob)
    }

    /// Whether a path with wildcards may be one that the pattern matches, or the path a directory above one.
    fn may_reach(&self, path: &str, effect: Effect) -> bool {
        let glob = Word::glob(&self.pattern.glob);
        let wanted: Vec<&str> = glob.shape().split('/').take_while(|name| *name != ANY_DEPTH).collect();
        let is_whole = wanted.len() == without_final_any_depth(glob.shape()).split('/').count();
        let base: Vec<&str> = self.pattern.base(self.folders).split('/').collect();
        let names: Vec<&str> = path.split('/').collect();
        let fits =
            |names: &[&str], wanted: &[&str]| names.iter().zip(wanted).all(|(name, wanted)| overlap(name, wanted));
        // `cat *` is no reason to ask about every file that a rule names, but `cat .e*` is.
        let is_telling = |names: &[&str]| names.iter().take(wanted.len()).any(|name| is_telling(name));
        let below_base = names.get(base.len()..).unwrap_or_default();
        let from_base = fits(&names, &base)
            && fits(below_base, &wanted)
            && (is_whole && below_base.len() >= wanted.len()
                || effect == Effect::WriteTree && below_base.len() <= wanted.len())
            && (is_telling(below_base) || effect >= Effect::Write && !path.contains(UNKNOWN));
        let at_any_depth = || {
            let scope: Vec<&str> = self.pattern.scope(path, self.folders).unwrap_or_default().split('/').collect();
            let is_wild = |names: &[&str]| names.iter().any(|name| name.contains(is_wild));
            scope.windows(wanted.len().max(1)).any(|names| is_wild(names) && fits(names, &wanted) && is_telling(names))
        };
        // After a `**`, only the last name is compared.
        let past_any_folders = || {
            let (last, wanted_last) =
                (names.last().unwrap_or(&""), glob.shape().rsplit('/').next().unwrap_or_default());
            let fits_last =
                last.contains(is_wild) && last.contains(|next| !is_wild(next)) && overlap(last, wanted_last);
            below_base.len() > wanted.len() && fits(&names, &base) && fits(below_base, &wanted) && fits_last
        };
        from_base
            || if is_whole { self.pattern.anchor == Anchor::Anywhere && at_any_depth() } else { past_any_folders() }
    }

    /// Tries the line's own values in the place of what is unknown.
    pub fn computed<'t>(&self, touches: &[&'t Touch]) -> Vec<&'t Touch> {
        if touches.is_empty() {
            return Vec::new();
        }
        let values = candidates::paths_in_values(self.call);
        let values: Vec<_> = values.iter().filter(|value| self.is_relevant(value)).collect();
        let fills = |touch: &Touch, value: &str| {
            let shape = touch.path.strip_prefix('/').filter(|rest| rest.starts_with(UNKNOWN)).unwrap_or(&touch.path);
            let filled = match shape.matches(UNKNOWN).count() {
                1 => shape.replace(UNKNOWN, value),
                _ => value.to_owned(),
            };
            self.path(&touch::resolve(self.folders, &self.folders.cwd, &filled), touch.effect).is_some()
        };
        let are_too_many = values.len() * touches.len() > MAX_TRIES;
        touches.iter().copied().filter(|touch| are_too_many || values.iter().any(|value| fills(touch, value))).collect()
    }

    pub fn unreadable(&self) -> Option<Match> {
        let call = self.call;
        let doubt = match call.line() {
            Some(line) => line.doubts.first()?.to_string(),
            None if call.tool_name == "apply_patch" => patch::read(&call.patch()).err()?,
            None => return None,
        };
        let mut words = candidates::mentions(call).iter().filter(|word| self.is_relevant(word));
        let word = words.find(|word| {
            let path = touch::resolve(self.folders, &self.folders.cwd, word);
            path.contains(char::is_alphanumeric) && self.path(&path, Effect::WriteTree).is_some()
        })?;
        let written = &self.pattern.written;
        let why = format!("{doubt}, and it names a path like `{written}`");
        let part = format!("the word {}", quoted(&word.replace(|next| is_wild(next) || next == SOME_NAME, "…")));
        Some(Match::new(Truth::Maybe, why, written, &part, Scope::Unread))
    }

    /// The word shares some text with the pattern, or is a glob that may.
    fn is_relevant(&self, word: &str) -> bool {
        let word = path_form::fold(word);
        word.len() <= MAX_PATH
            && (word.contains([ANY_NAME, ANY_CHARACTER]) && word.contains(|next| !is_wild(next))
                || self.pattern.literals().any(|text| word.contains(text)))
    }
}

/// Something of the name is known, and not only its end.
fn is_telling(name: &str) -> bool {
    !name.starts_with(UNKNOWN) && name.contains(|next| !is_wild(next) && next != SOME_NAME)
}

/// Whether a name, which may have wildcards, plainly stands for one that `wanted` matches.
/// That both could match some odd name, as `*.md` and `secret*` do, is not enough.
fn overlap(name: &str, wanted: &str) -> bool {
    let shortest = |shape: &str| shape.replace([UNKNOWN, ANY_NAME], "");
    if !name.contains(is_wild) {
        return could_become(wanted, name);
    }
    let skips_dot = wanted.starts_with('.') && name.starts_with([ANY_NAME, ANY_CHARACTER]);
    !skips_dot && (could_become(name, &shortest(wanted)) || could_become(wanted, &shortest(name)))
}

/// The rest of a resolved path that starts in an unknown directory, as `$DIR/rest` does.
fn below_unknown_directory(path: &str) -> Option<&str> {
    path.strip_prefix('/')?.strip_prefix(UNKNOWN)?.strip_prefix('/')
}

/// The shape of a glob, without each `/**` at its end.
fn without_final_any_depth(mut shape: &str) -> &str {
    while let Some(parent) = shape.strip_suffix(ANY_DEPTH).and_then(|rest| rest.strip_suffix('/')) {
        shape = parent;
    }
    shape
}
