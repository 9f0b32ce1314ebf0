//! The `paths` of a rule, with its `except` and `access`.

mod trial;

use self::trial::{Reach, Trial};
use super::conditions::each;
use super::path_spelling::patterns;
use super::{Access, Match, Mistake, Truth};
use crate::policy::call::Call;
use crate::policy::call::operands::{Basis, Effect};
use crate::policy::call::touch::{self, Touch};
use crate::policy::path_form;
use crate::policy::path_pattern::{Anchor, Folders, PathPattern};
use crate::policy::shell::{ANY_DEPTH, SOME_NAME, TEMPORARY, UNKNOWN, is_wild};

#[derive(Debug)]
pub(super) struct Paths {
    patterns: Vec<PathPattern>,
    except: Vec<PathPattern>,
    access: Access,
}

impl Paths {
    pub(super) fn new(paths: &[String], except: &[String], access: Access) -> Result<Paths, Mistake> {
        let all = |key, texts| each(key, texts, patterns).map(|each| each.into_iter().flatten().collect());
        Ok(Paths { patterns: all("paths", paths)?, except: all("except", except)?, access })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub(super) fn matches(&self, call: &Call) -> Vec<Match> {
        let mut matches = Vec::new();
        for pattern in &self.patterns {
            let counts = |touch: &&Touch| touch.effect > Effect::List && self.counts(touch, pattern);
            let touches: Vec<&Touch> = touch::all(call).iter().filter(counts).collect();
            for folders in folders_for(pattern, &touches, call) {
                let trial = Trial { pattern, except: &self.except, folders, call };
                let mut unknown = Vec::new();
                for touch in &touches {
                    match trial.touch(touch) {
                        Some(reach) => matches.extend(trial.matches(reach, touch)),
                        None if touch.path.contains(UNKNOWN) => unknown.push(*touch),
                        None => {}
                    }
                }
                matches.extend(trial.computed(&unknown).into_iter().flat_map(|it| trial.matches(Reach::Computed, it)));
                matches.extend(trial.unreadable());
            }
        }
        matches
    }

    /// For a `when`.
    pub(super) fn match_any(&self, touches: &[&Touch], call: &Call) -> Truth {
        let mut truth = Truth::No;
        for pattern in &self.patterns {
            for folders in folders_for(pattern, touches, call) {
                let trial = Trial { pattern, except: &self.except, folders, call };
                for touch in touches.iter().filter(|touch| touch.basis != Basis::Program && self.counts(touch, pattern))
                {
                    let may_match = known_start(&touch.path).is_some_and(|start| pattern.may_follow(start, folders));
                    let otherwise = if may_match { Truth::Maybe } else { Truth::No };
                    // A guessed command's own match is in doubt already.
                    truth = truth.max(trial.path(&touch.path, touch.effect).map_or(otherwise, Reach::truth));
                }
            }
        }
        truth
    }

    /// For an `unless`.
    pub(super) fn cover_all(&self, touches: &[&Touch], call: &Call) -> Truth {
        let is_named = |touch: &&&Touch| {
            matches!(touch.basis, Basis::Given | Basis::Guess) && !touch.is_device() && self.has_access(touch)
        };
        let is_covered = |touch: &&Touch| {
            let path = &touch.path;
            let start = known_start(path);
            let in_folders = |folders: &Folders| match start {
                Some(start) if self.patterns.iter().any(|it| it.may_follow(start, folders)) => Truth::Maybe,
                Some(_) => Truth::No,
                None => {
                    let is_in =
                        |patterns: &[PathPattern]| patterns.iter().any(|it| covers(it, path, Effect::Read, folders));
                    let truth = Truth::of(is_in(&self.patterns) && !is_in(&self.except));
                    // Where temporary files go depends on the environment.
                    if is_temporary(path) { truth.max(Truth::Maybe) } else { truth }
                }
            };
            match in_folders(call.folders()) {
                Truth::No => Truth::any(call.all_folders().skip(1).map(in_folders)),
                truth => truth,
            }
        };
        Truth::all_of_some(touches.iter().filter(is_named).map(is_covered))
    }

    fn has_access(&self, touch: &Touch) -> bool {
        self.access == Access::Any || touch.effect >= Effect::Write
    }

    fn counts(&self, touch: &Touch, pattern: &PathPattern) -> bool {
        // `cp .env backup` is not taken to write a `backup/.env`.
        let is_bare_name = pattern.anchor == Anchor::Anywhere && !pattern.glob.contains('/');
        self.has_access(touch)
            && !(touch.basis == Basis::IfFolder && is_bare_name)
            && !(touch.is_device() && pattern.literals().next().is_none())
    }
}

/// The places to try a pattern from. Their other names are only looked up if a path could match under those.
fn folders_for<'a>(
    pattern: &PathPattern,
    touches: &[&Touch],
    call: &'a Call,
) -> impl Iterator<Item = &'a Folders> + use<'a> {
    let is_promising = |touch: &&Touch| {
        touch.effect > Effect::Write
            || touch.path.contains(|next| is_wild(next) || next == SOME_NAME)
            || pattern.literals().all(|text| touch.path.contains(text))
    };
    let has_other_names = call.folders().may_have_aliases(pattern.anchor) && touches.iter().any(is_promising);
    call.all_folders().take(if has_other_names { usize::MAX } else { 1 })
}

fn is_temporary(path: &str) -> bool {
    path_form::without_private(path).starts_with(TEMPORARY)
}

/// What comes before the first unknown part of a path, if it has one.
fn known_start(path: &str) -> Option<&str> {
    path.split_once(UNKNOWN).map(|(start, _)| start)
}

/// The pattern matches the path, or all that it holds if it is a directory.
fn covers(pattern: &PathPattern, path: &str, effect: Effect, folders: &Folders) -> bool {
    pattern.literals().all(|text| path.contains(text))
        && (pattern.matches(path, folders)
            || effect != Effect::Name && pattern.matches(&format!("{path}/{ANY_DEPTH}"), folders))
}
