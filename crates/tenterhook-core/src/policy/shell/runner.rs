//! Looks behind package runners, such as `uv run` and `npx`.
//!
//! Their options are many and keep changing, so none is listed. A word after an option may be that option's value or
//! the program, and is tried as both.

use super::options::is_among;
use super::word::Word;

struct Runner {
    /// With spaces between.
    names: &'static str,
    /// The subcommands that run a program, if it needs one.
    verbs: &'static str,
}

const RUNNERS: [Runner; 6] = [
    Runner { names: "npx pnpx bunx uvx", verbs: "" },
    Runner { names: "uv pipx poetry pdm pipenv hatch pixi conda mamba micromamba", verbs: "run" },
    Runner { names: "npm", verbs: "exec x" },
    Runner { names: "pnpm yarn", verbs: "exec dlx" },
    Runner { names: "bun", verbs: "x" },
    Runner { names: "bundle", verbs: "exec" },
];

/// Each run of words that may be the command which `program` starts.
pub(super) fn commands<'a>(program: &str, arguments: &'a [Word]) -> Vec<&'a [Word]> {
    let Some(Runner { verbs, .. }) = RUNNERS.into_iter().find(|runner| is_among(program, runner.names)) else {
        return Vec::new();
    };
    let arguments = if program == "uv" { after("tool", arguments).unwrap_or(arguments) } else { arguments };
    starts(if verbs.is_empty() { arguments } else { after(verbs, arguments).unwrap_or_default() })
}

/// `prisma@latest` names the program `prisma`.
pub(super) fn without_version(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| first.is_literal())
        && let Some((name, _)) = first.text.rsplit_once('@').filter(|(name, _)| !name.is_empty())
    {
        *first = Word::literal(name);
    }
    words
}

fn after<'a>(verbs: &str, words: &'a [Word]) -> Option<&'a [Word]> {
    starts(words).into_iter().find(|start| is_among(&start[0].text, verbs)).map(|start| &start[1..])
}

/// The words from each one that may be the first operand.
fn starts(words: &[Word]) -> Vec<&[Word]> {
    let (mut starts, mut may_be_value) = (Vec::new(), false);
    for (index, word) in words.iter().enumerate() {
        if word.text.starts_with('-') {
            may_be_value = word.text != "--" && !word.text.contains('=');
            continue;
        }
        starts.push(&words[index..]);
        if !std::mem::take(&mut may_be_value) {
            break;
        }
    }
    starts
}
