//! Follows the structure of a list: its pipelines, its groups, and how far an assignment is sure to hold.

use super::{Command, Line, MAX_DEPTH, Reader};

/// One place in a pipeline. A command that has no pipe is a pipeline of one.
#[derive(Debug, Clone, Copy)]
pub struct Stage {
    /// The index of the pipeline's first stage.
    pub pipeline: usize,
    /// The stage's own index. Later stages of a pipeline have higher ones.
    pub position: usize,
    /// The stage of the group, the substitution or the script that it stands in.
    within: Option<usize>,
}

impl Line {
    /// The command's stage, and then those of all that it stands in.
    pub fn stages_of(&self, command: &Command) -> impl Iterator<Item = &Stage> {
        std::iter::successors(self.stages.get(command.stage), |stage| self.stages.get(stage.within?)).take(MAX_DEPTH)
    }
}

#[derive(Default)]
pub(super) struct Flow {
    /// The stage that the whole list stands in.
    outer: Option<usize>,
    stage: Option<usize>,
    /// An operator awaits its right side.
    continues: bool,
    groups: Vec<Group>,
    /// How many variables were known before the first `&&` or `||` of this chain.
    conditional: Option<usize>,
    /// The last command is one that is expected to succeed, such as `cd`.
    pub last_succeeds: bool,
}

/// An open subshell, brace group, loop, `if` or `case`.
struct Group {
    stage: usize,
    variables: usize,
    conditional: Option<usize>,
}

impl Flow {
    pub fn within(outer: Option<usize>) -> Flow {
        Flow { outer, ..Flow::default() }
    }

    /// The stage of the command that starts here.
    pub fn stage(&mut self, reader: &mut Reader) -> usize {
        self.continues = false;
        let within = self.groups.last().map(|group| group.stage).or(self.outer);
        *self.stage.get_or_insert_with(|| {
            let position = reader.line.stages.len();
            reader.line.stages.push(Stage { pipeline: position, position, within });
            position
        })
    }

    pub fn pipe(&mut self, reader: &mut Reader) {
        let before = self.stage(reader);
        let stages = &mut reader.line.stages;
        let position = stages.len();
        stages.push(Stage { position, ..stages[before] });
        self.stage = Some(position);
        self.continues = true;
    }

    pub fn separate(&mut self, separator: &str, reader: &mut Reader) {
        // A line may end in an operator, and `|&` is a pipe.
        if self.continues && matches!(separator, "\n" | "&") {
            return;
        }
        self.stage = None;
        self.continues = matches!(separator, "&&" | "||");
        if separator != "&&"
            && let Some(count) = self.conditional.take()
        {
            reader.variables.keep(count);
        }
        if separator == "||" || separator == "&&" && !self.last_succeeds {
            self.conditional.get_or_insert(reader.variables.count());
        }
    }

    pub fn keyword(&mut self, keyword: &str, reader: &mut Reader) {
        match keyword {
            "(" | "{" | "if" | "while" | "until" | "for" | "select" | "case" => {
                let stage = self.stage(reader);
                self.groups.push(Group { stage, variables: reader.variables.count(), conditional: self.conditional });
                (self.stage, self.conditional) = (None, None);
            }
            "else" | "elif" | ";;" => {
                if let Some(group) = self.groups.last() {
                    reader.variables.keep(group.variables);
                }
            }
            ")" | "}" | "fi" | "done" | "esac" => {
                if let Some(group) = self.groups.pop() {
                    reader.variables.keep(group.variables);
                    (self.stage, self.conditional) = (Some(group.stage), group.conditional);
                }
            }
            _ => {}
        }
        self.last_succeeds = false;
    }
}
