//! The words that an unknown part of a call could turn out to be. A rule asks only if one of them would match it.

use std::collections::{BTreeSet, HashSet};

use super::operands;
use crate::policy::call::Call;
use crate::policy::shell::{self, Word, is_among};

/// What a computed word may turn out to hold, as far as the line itself tells. These are shapes.
pub fn values<'a>(call: &'a Call) -> &'a [String] {
    call.findings.values.get_or_init(|| {
        let Some(line) = call.line() else { return Vec::new() };
        let functions: HashSet<&str> = line.functions.iter().map(String::as_str).collect();
        let mut values: Vec<String> = line.values.iter().map(operands::spelt).collect();
        for command in &line.commands {
            let program = command.program();
            let sets_variables = is_among(&program, "export declare typeset local readonly set read mapfile readarray")
                || program == "printf" && command.arguments().first().is_some_and(|word| word.text == "-v")
                || command.words.first().is_some_and(|word| functions.contains(word.text.as_str()));
            if sets_variables || command.captured && is_among(&program, operands::PRINTERS) {
                values.extend(command.arguments().iter().map(operands::spelt));
            } else if command.captured {
                values.extend(operands::of(command).into_iter().map(|operand| operand.shape));
            }
            if sets_variables || command.captured || command.wraps || command.words.is_empty() {
                values.extend(command.texts().map(operands::spelt));
            }
        }
        tokens(values.iter().map(String::as_str))
    })
}

/// Every word in the text of the call, wherever it stands.
pub fn mentions<'a>(call: &'a Call) -> &'a [String] {
    call.findings.mentions.get_or_init(|| {
        let text = call.text().replace("\\\n", "");
        let unquoted = unescaped(&text.replace(['\'', '"'], ""));
        let is_small = |word: &&str| word.len() <= 64 && matches!(word.matches('{').count(), 1..=3);
        let expanded: Vec<String> =
            unquoted.split_whitespace().filter(is_small).flat_map(shell::alternatives).collect();
        let commands = call.line().into_iter().flat_map(|line| &line.commands);
        let words = commands.flat_map(|command| command.words.iter().chain(command.texts())).map(Word::shape);
        let values = values(call).iter().chain(&expanded).map(String::as_str);
        tokens([text.as_str(), &unquoted].into_iter().chain(words).chain(values))
    })
}

/// Without backslashes, however many layers of quoting have added, and with `\x2d` and `\055` decoded.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('\\');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code = part.split_at_checked(3).and_then(|(code, rest)| {
            let (digits, radix) = code.strip_prefix('x').map_or((code, 8), |digits| (digits, 16));
            Some((char::from(u8::from_str_radix(digits, radix).ok()?), rest))
        });
        plain.extend(code.map(|(character, _)| character));
        plain.push_str(code.map_or(part, |(_, rest)| rest));
    }
    plain
}

fn tokens<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_gap = |next: char| next.is_whitespace() || ";&|()<>{}=,$`'\"".contains(next);
    let mut tokens = BTreeSet::new();
    for token in texts.flat_map(|text| text.split(is_gap)) {
        tokens.insert(token);
        // `printf` and `echo -e` turn these into gaps too.
        if token.contains('\\') {
            tokens.extend(token.split("\\n").flat_map(|part| part.split("\\t")).flat_map(|part| part.split("\\0")));
        }
    }
    tokens.into_iter().filter(|token| !token.is_empty()).map(str::to_owned).collect()
}
