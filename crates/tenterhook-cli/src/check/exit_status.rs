//! How a shell command ends once one program in it has ended: what `|| true`, `|| exit 2` and their like make of that.

use super::consequence::{Ending, Often};
use super::script::Script;

/// One command of a list.
struct Step<'a> {
    /// The operator before it.
    operator: &'a str,
    /// Without its quoted text.
    bare: &'a str,
    start: usize,
}

impl Script {
    /// The script's ending, if the command at this offset ends so, and how often that command is reached. `None` if
    /// the ending depends on another program.
    pub fn follow(&self, at: usize, ending: Ending) -> Option<(Ending, Often)> {
        let Ending::Exit { mut code, mut stdout, mut stderr } = ending.clone() else {
            return Some((ending, Often::Always));
        };
        if !self.language.is_shell() {
            return Some((ending, Often::Always));
        }
        let steps = steps(&self.bare);
        let own = steps.iter().rposition(|step| step.start <= at)?;
        let before = self.bare.get(..at)?;
        let is_substituted = before.matches("$(").count() > before.matches(')').count();
        if is_substituted || pattern!(r"^\s*(?:if|elif|while|until|!)\s").is_match(steps[own].bare) {
            return None;
        }
        if pattern!(r"2>|&>").is_match(steps[own].bare) {
            stderr.clear();
        }
        let exits_on_error = pattern!(r"\bset -\w*e").is_match(before);
        for step in &steps[own + 1..] {
            let command = step.bare.trim_matches([' ', '\t', '{', '}', '(', ')']);
            let is_skipped = match step.operator {
                "|" | "&" => return None,
                "&&" => code != 0,
                "||" => code == 0,
                _ if exits_on_error && code != 0 => break,
                _ => false,
            };
            if is_skipped && step.bare.trim_start().starts_with(['{', '(']) {
                return None;
            }
            let mut words = command.split_whitespace();
            match (words.next(), words.next()) {
                _ if is_skipped => {}
                (None | Some("fi" | "esac"), _) => {}
                (Some("exit"), None | Some("$?")) => break,
                (Some("exit"), Some(number)) => {
                    code = number.parse().ok()?;
                    break;
                }
                (Some("true" | ":"), _) => code = 0,
                (Some("echo" | "printf"), _) if command.contains(">&2") => (code, stderr) = (0, "error".to_owned()),
                (Some("echo"), _) => {
                    let words = shlex::split(self.code.get(step.start..step.start + step.bare.len())?)?;
                    let echo = words.iter().position(|word| word == "echo")?;
                    (code, stdout) = (0, words[echo + 1..].join(" "));
                }
                _ => return None,
            }
        }
        let is_preparation = |step: &Step| pattern!(r"^\s*(?:(?:cd|cat|export|set)\b|\w+=|$)").is_match(step.bare);
        let often = if steps[..own].iter().all(is_preparation) { Often::Always } else { Often::Sometimes };
        Some((Ending::Exit { code, stdout, stderr }, often))
    }
}

fn steps(bare: &str) -> Vec<Step<'_>> {
    let (mut steps, mut operator, mut start) = (Vec::new(), "", 0);
    // Redirections and plain substitutions are matched only to be passed over.
    for found in pattern!(r"[<>]&|&>|\$\([^()]*\)|(&&|\|\||[|&;\n])").captures_iter(bare) {
        let Some(next) = found.get(1) else { continue };
        steps.push(Step { operator, bare: &bare[start..next.start()], start });
        (operator, start) = (next.as_str(), next.end());
    }
    steps.push(Step { operator, bare: &bare[start..], start });
    steps
}
