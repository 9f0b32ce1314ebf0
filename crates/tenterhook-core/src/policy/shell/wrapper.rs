//! Adds a command to the line, and with it all that the command goes on to run.

use super::inner::{Inner, behind_launcher, guesses, inners};
use super::options::is_among;
use super::word::{MAX_CHOICES, Word, is_wild};
use super::{Command, Direction, Doubt, FolderChange, Origin, Reader, Redirection, Usage, find, windows};
use crate::tools::ShellKind;

/// Behind how many wrappers and scripts a guess may lead to another.
const MAX_GUESS_DEPTH: usize = 6;

/// The paths that go down a pipeline.
pub(super) struct Found {
    pipeline: Option<usize>,
    shapes: Vec<String>,
}

impl Reader {
    pub(super) fn add(&mut self, mut command: Command) {
        let program = if self.is_for_rules { command.likely_program() } else { command.program() };
        command.usage = Usage::in_shell(self.shell, &program, command.arguments());
        command.origin = self.origin;
        if self.has_computed_program(&command) {
            self.doubt(Doubt::ComputedProgram);
            command.is_doubtful = true;
        }
        let found = self.follow_find(&program, &command);
        let mut inners = match self.script_for_windows(&program, &command) {
            Some(script) => vec![script],
            None => inners(&program, &command, &found),
        };
        command.wraps = program != "find" && inners.iter().any(|inner| !matches!(inner, Inner::Doubt(_)));
        if command.wraps {
            // Variables for the inner command, and a script's `$1`.
            let given = command.arguments().iter().enumerate();
            let is_shell = command.usage.program.has("shell");
            let values = given.filter(|(index, word)| if is_shell { *index > 1 } else { word.is_variable() });
            self.line.values.extend(values.map(|(_, word)| word.clone()));
        }
        let place =
            Command { folder: command.folder, captured: command.captured, stage: command.stage, ..Command::default() };
        // What `find` finds reaches its actions as if through a pipe.
        command.captured |= !command.wraps && !inners.is_empty();
        // A launcher does not count as wrapping: its own arguments may name files, as in `--env-file .env`.
        if self.is_for_rules {
            inners.extend(behind_launcher(&mut command));
        }
        command.usage.may_launch &= self.is_for_rules && inners.is_empty();
        command.is_doubtful |= inners.iter().any(|inner| match inner {
            Inner::Command { .. } => false,
            Inner::Script(words) | Inner::ScriptFor(_, words) => words.iter().any(|word| word.known().is_none()),
            Inner::Doubt(_) => true,
        });
        let guesses =
            if command.usage.may_launch && self.depth < MAX_GUESS_DEPTH { guesses(&command) } else { Vec::new() };
        let origin = if command.usage.action.has("remote") { Origin::RemoteGuess } else { Origin::Guess };
        let input: Vec<_> = if inners.is_empty() {
            Vec::new()
        } else {
            command.redirections.iter().filter(|each| each.direction != Direction::Write).cloned().collect()
        };
        self.line.commands.push(command);
        self.add_inners(inners, &place, &input);
        if !guesses.is_empty() {
            self.add_guesses(guesses, &place, origin);
        }
    }

    /// An `if` follows Claude Code, which does not look into these.
    fn script_for_windows(&self, program: &str, command: &Command) -> Option<Inner> {
        if !self.is_for_rules {
            return None;
        }
        if self.shell == ShellKind::PowerShell && is_among(program, "iex invoke-expression") && command.words.len() > 1
        {
            let words = command.arguments().iter().filter(|word| !word.text.eq_ignore_ascii_case("-command"));
            return Some(Inner::ScriptFor(self.shell, words.cloned().collect()));
        }
        windows::inner_line(program, command.arguments()).map(|(shell, words)| Inner::ScriptFor(shell, words))
    }

    fn has_computed_program(&mut self, command: &Command) -> bool {
        let Some(first) = command.words.first() else { return false };
        let variable = first.text.trim_matches(['$', '{', '}']);
        let is_telling = first.is_computed() && command.usage.program.has("variable") && !variable.contains([':', '/']);
        if is_telling && self.variables.is_inherited(variable) {
            return false;
        }
        let name = first.shape().rsplit('/').next().unwrap_or_default();
        // Whatever its name, `scripts/$name.py` is a script, and rules do not see into those.
        let has_ending =
            |shape: &str| shape.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, "py sh js ts"));
        let is_script = has_ending(name) || !first.choices.is_empty() && first.choices.iter().all(|it| has_ending(it));
        if self.is_for_rules
            && is_script
            && first.shape().split_once('/').is_some_and(|(top, _)| !top.contains(is_wild))
        {
            return false;
        }
        let splits = first.splits && first.after_variable("HOME").is_none();
        // `a[i + 1]=x` would be an assignment, with the program still to come.
        splits || name.contains(is_wild) || name.find('[').is_some_and(|index| index > 0)
    }

    /// The paths that this command has from a `find`, if it is that or an `xargs` behind it.
    fn follow_find(&mut self, program: &str, command: &Command) -> Vec<String> {
        let pipeline = self.line.stages.get(command.stage).map(|stage| stage.pipeline);
        let row = command.usage.program;
        if program == "find" && self.is_for_rules {
            let shapes = find::results(command.arguments());
            let prints_more = command.arguments().iter().any(|word| is_among(&word.text, "-printf -ls"));
            let prints_paths =
                !prints_more && find::actions(command.arguments()).iter().all(|it| find::searched(it).is_some());
            self.found = prints_paths.then(|| Found { pipeline, shapes: shapes.clone() });
            return self.if_affordable(shapes, command);
        }
        if self.is_for_rules
            && self.found.as_ref().is_none_or(|found| found.pipeline != pipeline)
            && let Some(shapes) = find::searched(&command.words)
        {
            self.found = Some(Found { pipeline, shapes });
            return Vec::new();
        }
        let Some(found) = self.found.take().filter(|found| found.pipeline == pipeline) else { return Vec::new() };
        if program == "xargs" {
            return self.if_affordable(found.shapes, command);
        }
        if row.has("filters") || row.has("wraps") {
            self.found = Some(found);
        }
        Vec::new()
    }

    /// Each word of the command may get a copy of the shapes.
    fn if_affordable(&mut self, shapes: Vec<String>, command: &Command) -> Vec<String> {
        let bytes = shapes.iter().map(String::len).sum::<usize>().saturating_mul(command.words.len());
        if shapes.len() <= MAX_CHOICES && self.spend_spare(bytes) { shapes } else { Vec::new() }
    }

    /// `place` says where in the line they stand, and `input` what they are fed.
    fn add_inners(&mut self, inners: Vec<Inner>, place: &Command, input: &[Redirection]) {
        let outer = (self.folder, self.captured, self.stage);
        for inner in inners {
            (self.folder, self.captured, self.stage) = (place.folder, place.captured, Some(place.stage));
            match inner {
                Inner::Doubt(doubt) => self.doubt(doubt),
                Inner::Script(words) => self.run_text(ShellKind::Posix, &words),
                Inner::ScriptFor(shell, words) => self.run_text(shell, &words),
                Inner::Command { words, folder: to } => {
                    let copied = words.iter().chain(input.iter().map(|each| &each.target));
                    if !self.afford(copied.map(|word| word.text.len() + 1).sum()) {
                        break;
                    }
                    if let Some(to) = to {
                        self.folder = Some(self.line.folder_changes.len());
                        self.line.folder_changes.push(FolderChange { from: place.folder, to: Word::literal(to) });
                    }
                    self.depth += 1;
                    self.add(Command { words, redirections: input.to_vec(), folder: self.folder, ..place.clone() });
                    self.depth -= 1;
                }
            }
        }
        (self.folder, self.captured, self.stage) = outer;
    }

    /// Guesses add commands to the line, and leave the rest of it as it is.
    fn add_guesses(&mut self, guesses: Vec<Inner>, place: &Command, origin: Origin) {
        let (outer, values, functions) = (self.origin, self.line.values.len(), self.line.functions.len());
        let bytes = |guess: &Inner| match guess {
            Inner::Command { words, .. } | Inner::Script(words) | Inner::ScriptFor(_, words) => {
                words.iter().map(|word| word.text.len() + 1).sum()
            }
            Inner::Doubt(_) => 0,
        };
        let mut allowance = self.budget;
        if outer == Origin::Line {
            allowance = 4 * guesses.iter().map(bytes).sum::<usize>() + 256;
            if !self.spend_spare(allowance / 4) {
                return self.doubt(Doubt::TooLarge);
            }
        }
        let budget = std::mem::replace(&mut self.budget, allowance);
        self.origin = origin.max(outer);
        self.add_inners(guesses, place, &[]);
        self.origin = outer;
        if outer == Origin::Line {
            self.budget = budget;
        }
        self.line.values.truncate(values);
        self.line.functions.truncate(functions);
    }

    fn run_text(&mut self, shell: ShellKind, words: &[Word]) {
        if words.iter().any(|word| word.known().is_none()) {
            self.doubt(Doubt::ComputedScript);
        }
        let known = self.variables.swap(Vec::new());
        let outer = std::mem::replace(&mut self.shell, shell);
        let text = words.iter().map(|word| word.known().unwrap_or(&word.text)).collect::<Vec<_>>().join(" ");
        let text = self.in_posix_syntax(&text);
        self.script(&text);
        self.shell = outer;
        self.variables.swap(known);
    }
}
