//! A rule's `when` or `unless`, tried on the command or call that matched.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::conditions::Conditions;
use super::{Hit, Match, Scope, Truth};
use crate::policy::call::hosts::{self, Fetch};
use crate::policy::call::touch::{self, Touch};
use crate::policy::call::{Call, branch, written};
use crate::policy::repository::Head;
use crate::policy::wildcard;

/// How many of the paths, URLs or values of a field must match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Any,
    All,
}

impl Quantity {
    pub fn of(self, truths: impl IntoIterator<Item = Truth>) -> Truth {
        match self {
            Quantity::Any => Truth::any(truths),
            Quantity::All => Truth::all_of_some(truths),
        }
    }
}

/// What is worked out for the whole call is kept, since a line may have many matches.
pub(super) struct Qualifier<'a> {
    conditions: &'a Conditions,
    call: &'a Call<'a>,
    quantity: Quantity,
    commands: OnceCell<ByCommand>,
    content: OnceCell<ByCommand>,
    input: OnceCell<Truth>,
    /// For each command alone, which one long command may be asked for again and again.
    answers: RefCell<HashMap<usize, Truth>>,
}

/// Where a condition holds.
struct ByCommand {
    anywhere: Truth,
    each: HashMap<usize, Truth>,
}

impl ByCommand {
    fn new(places: impl Iterator<Item = (Truth, Vec<usize>)>) -> ByCommand {
        let mut all = ByCommand { anywhere: Truth::No, each: HashMap::new() };
        for (truth, commands) in places {
            all.anywhere = all.anywhere.max(truth);
            for index in commands {
                let known = all.each.entry(index).or_insert(truth);
                *known = truth.max(*known);
            }
        }
        all
    }

    fn within(&self, scope: &Scope) -> Truth {
        match scope {
            Scope::Commands(indices) => Truth::any(indices.iter().filter_map(|index| self.each.get(index).copied())),
            _ => self.anywhere,
        }
    }
}

impl<'a> Qualifier<'a> {
    pub fn when(conditions: &'a Conditions, call: &'a Call<'a>) -> Self {
        Self {
            conditions,
            call,
            quantity: Quantity::Any,
            commands: OnceCell::new(),
            content: OnceCell::new(),
            input: OnceCell::new(),
            answers: Default::default(),
        }
    }

    pub fn unless(conditions: &'a Conditions, call: &'a Call<'a>) -> Self {
        Self { quantity: Quantity::All, ..Self::when(conditions, call) }
    }

    pub fn holds(&self, scope: &Scope) -> Truth {
        match scope {
            Scope::Commands(indices) if let [index] = indices[..] => {
                *self.answers.borrow_mut().entry(index).or_insert_with(|| self.all_hold(scope))
            }
            _ => self.all_hold(scope),
        }
    }

    fn all_hold(&self, scope: &Scope) -> Truth {
        let Conditions { commands, paths, urls, content, input, branches } = self.conditions;
        let in_line = |test: fn(&Self, &Scope) -> Truth| match scope {
            Scope::Unread => Truth::Maybe,
            _ => test(self, scope),
        };
        let tests: [(bool, &dyn Fn() -> Truth); 6] = [
            (commands.is_empty(), &|| in_line(Self::commands)),
            (paths.is_empty(), &|| in_line(Self::paths)),
            (urls.is_empty(), &|| in_line(Self::urls)),
            (content.is_empty(), &|| in_line(Self::content)),
            (input.is_empty(), &|| self.input()),
            (branches.is_empty(), &|| self.branches(scope)),
        ];
        let mut truth = Truth::Yes;
        for (is_absent, test) in tests {
            if !is_absent && truth != Truth::No {
                truth = truth.min(test());
            }
        }
        truth
    }

    fn commands(&self, scope: &Scope) -> Truth {
        let place = |Match { hit, scope }| {
            let indices = if let Scope::Commands(indices) = scope { indices } else { Vec::new() };
            (if matches!(hit, Hit::Certain(_)) { Truth::Yes } else { Truth::Maybe }, indices)
        };
        let matches = || self.conditions.commands.iter().flat_map(|pattern| pattern.matches_if_run(self.call));
        self.commands.get_or_init(|| ByCommand::new(matches().map(place))).within(scope)
    }

    fn paths(&self, scope: &Scope) -> Truth {
        let touches: Vec<&Touch> = match scope {
            Scope::Commands(indices) => indices.iter().flat_map(|index| touch::of_command(self.call, *index)).collect(),
            _ => touch::all(self.call).iter().collect(),
        };
        match self.quantity {
            Quantity::Any => self.conditions.paths.match_any(&touches, self.call),
            Quantity::All => self.conditions.paths.cover_all(&touches, self.call),
        }
    }

    fn urls(&self, scope: &Scope) -> Truth {
        let all = hosts::all(self.call);
        let of_command = |index: &usize| {
            let first = all.partition_point(|fetch| fetch.command < Some(*index));
            &all[first..all.partition_point(|fetch| fetch.command <= Some(*index))]
        };
        let fetches: Vec<&Fetch> = match scope {
            Scope::Commands(indices) => indices.iter().flat_map(of_command).collect(),
            _ => all.iter().collect(),
        };
        let covers = |fetch: &Fetch| Truth::any(self.conditions.urls.iter().map(|pattern| pattern.covers(&fetch.host)));
        self.quantity.of(fetches.into_iter().map(covers))
    }

    fn content(&self, scope: &Scope) -> Truth {
        let place = |written: &written::Written| {
            let found = self.conditions.content.iter().filter_map(|expression| expression.find(&written.text));
            (Truth::any(found.map(|found| found.truth)), written.commands.clone())
        };
        self.content.get_or_init(|| ByCommand::new(written::all(self.call).iter().map(place))).within(scope)
    }

    fn input(&self) -> Truth {
        let each = self.conditions.input.iter().map(|pattern| pattern.holds(self.call, self.quantity));
        *self.input.get_or_init(|| Truth::all_of_some(each))
    }

    fn branches(&self, scope: &Scope) -> Truth {
        let holds = |command: Option<usize>| match branch::of(self.call, command) {
            Head::Branch(name) => Truth::of(self.conditions.branches.iter().any(|it| wildcard::matches(it, &name))),
            Head::NoBranch => Truth::No,
            Head::Unknown => Truth::Maybe,
        };
        match scope {
            Scope::Commands(indices) => self.quantity.of(indices.iter().map(|index| holds(Some(*index)))),
            _ => holds(None),
        }
    }
}
