//! The `paths` of a rule, with its `except` and `access`.

use super::{Access, Hit, strongest};
use crate::policy::call::operands::Effect;
use crate::policy::call::touch::{self, Touch};
use crate::policy::call::{Call, candidates};
use crate::policy::patch;
use crate::policy::path_pattern::{Anchor, Folders, PathPattern};
use crate::policy::shell::{self, ANY_CHARACTER, ANY_DEPTH, ANY_NAME, UNKNOWN, Word, is_wild};
use crate::policy::wildcard::could_become;

/// With more pairs than this of a computed path and a value to try in it, the rule asks.
const MAX_TRIES: usize = 4096;

#[derive(Debug)]
pub(super) struct Paths {
    patterns: Vec<PathPattern>,
    except: Vec<PathPattern>,
    access: Access,
}

fn patterns(texts: &[String]) -> Result<Vec<PathPattern>, String> {
    let mut patterns = Vec::new();
    for text in texts {
        if text.trim().is_empty() {
            return Err("a path pattern is empty".to_owned());
        }
        if text.starts_with('!') {
            return Err(format!("`{text}` is a negation; list what to leave out under `except`"));
        }
        if text.split('/').any(|name| name == "..") {
            return Err(format!("`{text}` has `..`; start a path outside the project with `//` or `~/`"));
        }
        let text = anchored(text)?;
        let globs = if text.contains('{') { shell::alternatives(&text) } else { vec![text] };
        patterns.extend(globs.iter().map(|glob| PathPattern::new(glob)));
    }
    match patterns.iter().find_map(|pattern| Some((pattern, pattern.fault()?))) {
        Some((pattern, fault)) => Err(format!("`{}` is not a path pattern: {fault}", pattern.written)),
        None => Ok(patterns),
    }
}

/// A pattern with its own anchor in the place of a leading variable.
fn anchored(text: &str) -> Result<String, String> {
    let Some((variable, rest)) = text.strip_prefix('$').and_then(|text| text.split_once('/')) else {
        return Ok(text.to_owned());
    };
    match variable.trim_matches(['{', '}']) {
        "HOME" => Ok(format!("~/{rest}")),
        "CLAUDE_PROJECT_DIR" => Ok(format!("/{rest}")),
        _ => Err(format!(
            "`{text}` has a variable; start a path with `/` in the project, `~/` at home, `//` at the root"
        )),
    }
}

impl Paths {
    pub(super) fn new(paths: &[String], except: &[String], access: Access) -> Result<Paths, String> {
        Ok(Paths { patterns: patterns(paths)?, except: patterns(except)?, access })
    }

    pub(super) fn hits(&self, call: &Call) -> impl Iterator<Item = Hit> {
        self.patterns.iter().filter_map(move |pattern| {
            let touches = || {
                let counts = |touch: &&Touch| self.access == Access::Any || touch.effect >= Effect::Write;
                let is_likely = |touch: &&Touch| !touch.is_guess || pattern.anchor != Anchor::Anywhere;
                touch::all(call).iter().filter(counts).filter(is_likely)
            };
            let has_other_names =
                matches!(pattern.anchor, Anchor::Project | Anchor::Home) && touches().next().is_some();
            let each = call.all_folders().take(if has_other_names { usize::MAX } else { 1 });
            strongest(each.filter_map(|folders| {
                let trial = Trial { pattern, except: &self.except, folders };
                strongest(touches().filter_map(|touch| trial.path(&touch.path, touch.effect)))
                    .or_else(|| trial.computed(touches().filter(|touch| touch.path.contains(UNKNOWN)).collect(), call))
                    .or_else(|| trial.unreadable(call))
            }))
        })
    }
}

/// One pattern, tried on one call.
struct Trial<'a> {
    pattern: &'a PathPattern,
    except: &'a [PathPattern],
    folders: &'a Folders,
}

impl Trial<'_> {
    fn path(&self, path: &str, effect: Effect) -> Option<Hit> {
        let written = &self.pattern.written;
        let hit = if self.covers(self.pattern, path, effect) {
            Hit::Certain(format!("a path matches `{written}`"))
        } else if !path.contains(is_wild) {
            let is_above = effect == Effect::WriteTree && self.may_reach(path, effect);
            is_above.then(|| Hit::Certain(format!("it removes or replaces a folder above `{written}`")))?
        } else if self.may_reach(path, effect) {
            Hit::Doubtful(format!("a glob or a computed path may match `{written}`"))
        } else {
            // An unknown directory is most often the project or the home.
            let rest = below_unknown_directory(path).filter(|rest| rest.contains(char::is_alphanumeric))?;
            let path = format!("{}/{rest}", self.pattern.base(self.folders));
            let possible = self.covers(self.pattern, &path, effect) || self.may_reach(&path, effect);
            (possible && !self.is_excepted(&path, effect))
                .then(|| Hit::Doubtful(format!("a path in a computed folder may match `{written}`")))?
        };
        (!self.is_excepted(path, effect)).then_some(hit)
    }

    fn is_excepted(&self, path: &str, effect: Effect) -> bool {
        self.except.iter().any(|pattern| self.covers(pattern, path, effect))
    }

    /// The pattern matches the path, or all that it holds if it is a directory.
    fn covers(&self, pattern: &PathPattern, path: &str, effect: Effect) -> bool {
        pattern.matches(path, self.folders)
            || effect != Effect::Name && pattern.matches(&format!("{path}/{ANY_DEPTH}"), self.folders)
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
        let is_telling = |names: &[&str]| {
            let tells = |name: &&str| !name.starts_with(UNKNOWN) && name.contains(|next| !is_wild(next));
            names.iter().take(wanted.len()).any(tells)
        };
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
    fn computed(&self, touches: Vec<&Touch>, call: &Call) -> Option<Hit> {
        if touches.is_empty() {
            return None;
        }
        let values: Vec<_> = candidates::values(call).iter().filter(|value| self.is_relevant(value)).collect();
        let fills = |touch: &Touch, value: &str| {
            let shape = touch.path.strip_prefix('/').filter(|rest| rest.starts_with(UNKNOWN)).unwrap_or(&touch.path);
            let filled = match shape.matches(UNKNOWN).count() {
                1 => shape.replace(UNKNOWN, value),
                _ => value.to_owned(),
            };
            self.path(&touch::resolve(self.folders, &self.folders.cwd, &filled), touch.effect).is_some()
        };
        let possible = values.len() * touches.len() > MAX_TRIES
            || touches.iter().any(|touch| values.iter().any(|value| fills(touch, value)));
        possible.then(|| Hit::Doubtful(format!("a computed path may match `{}`", self.pattern.written)))
    }

    fn unreadable(&self, call: &Call) -> Option<Hit> {
        let doubt = match call.line() {
            Some(line) => line.doubts.first()?.to_string(),
            None if call.tool_name == "apply_patch" => patch::read(call.text()).err()?,
            None => return None,
        };
        let words = candidates::mentions(call).iter().filter(|word| self.is_relevant(word));
        let mut paths = words.map(|word| touch::resolve(self.folders, &self.folders.cwd, word));
        paths
            .any(|path| path.contains(char::is_alphanumeric) && self.path(&path, Effect::WriteTree).is_some())
            .then(|| Hit::Doubtful(format!("{doubt}, and it names a path like `{}`", self.pattern.written)))
    }

    /// The word shares some text with the pattern, or is a glob that may.
    fn is_relevant(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        word.len() <= touch::MAX_PATH
            && (word.contains([ANY_NAME, ANY_CHARACTER]) && word.contains(|next| !is_wild(next))
                || self.pattern.literals().any(|text| word.contains(text)))
    }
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
