//! Finds secrets in text, by their shape and by the name before them.

use std::ops::Range;

use super::names::{ends_with, holds_a_name, holds_a_value, is_in_word, is_secret_flag, is_secret_name};

/// The schemes of an `Authorization` header that stay visible. Any other is masked with what follows it.
#[rustfmt::skip]
const SCHEMES: [&str; 14] = [
    "bearer", "basic", "token", "apikey", "api-key", "key", "digest", "negotiate", "ntlm", "oauth", "bot", "dpop", "ssws",
    "aws4-hmac-sha256",
];
/// So many words may stand between a secret's name and its `value`, such as a line's number or `type: text`.
const MOST_WORDS_BETWEEN: usize = 4;

/// How well-known tokens start, and how many characters follow at least.
#[rustfmt::skip]
const TOKENS: [(&str, usize); 33] = [
    ("sk-", 20), ("sk_live_", 16), ("sk_test_", 16), ("rk_live_", 16), ("whsec_", 20),
    ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20), ("github_pat_", 20), ("glpat-", 20),
    ("xoxb-", 10), ("xoxp-", 10), ("xoxa-", 10), ("xoxs-", 10), ("xapp-", 10),
    ("AKIA", 16), ("ASIA", 16), ("AIza", 30), ("ya29.", 20), ("GOCSPX-", 20),
    ("npm_", 36), ("pypi-", 50), ("hf_", 30), ("gsk_", 30), ("xai-", 30), ("SG.", 40), ("hvs.", 20),
    ("dop_v1_", 40), ("dckr_pat_", 20), ("AGE-SECRET-KEY-", 40), ("eyJ", 30),
];

/// Where the run of bytes that `belongs` accepts ends, from `start` on.
fn run(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| belongs(**byte)).count()
}

/// One pass over the words. What a word gives away may lie in it or after it.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    let mut pair = Pair::default();
    while at < text.len() {
        let start = run(text, at, |byte| !is_in_word(byte));
        let end = run(text, start, is_in_word);
        let (word, rest) = (&text[start..end], &text[end..]);
        let after = |secret: Range<usize>| end + secret.start..end + secret.end;
        let is_a_secrets_value = pair.follow(word);
        let secret = match word {
            _ if let Some(token) = token_start(word) => Some(start + token..end),
            "-----BEGIN" => private_key(rest).map(after),
            "-----END" => key_before(&text[..start], found.last().map_or(0, |last: &Range<usize>| last.end), rest),
            _ if is_a_secrets_value => {
                named(if word.starts_with("--") { "--secret" } else { "secret" }, rest).map(after)
            }
            "Bearer" | "bearer" => bearer(rest).map(after),
            "-u" | "--user" => login(rest).map(after),
            _ if word.starts_with("-u") && rest.starts_with(':') => {
                login(&text[start + 2..]).map(|it| end + 1..start + 2 + it.end)
            }
            "auth" if rest.starts_with(['"', '\\']) => named("authorization", rest).map(after),
            "hooks.slack.com" => Some(after(bare_value(rest, usize::from(rest.starts_with('/'))))),
            _ if rest.starts_with("://") => url_password(word, rest).map(after),
            _ => named(word, rest).map(after),
        };
        let secret = secret.filter(|secret| !secret.is_empty());
        at = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        found.extend(secret);
    }
    found
}

/// Follows a name and a value that are given apart, as in `name: DB_PASSWORD` with `value: x` on the next line.
#[derive(Default)]
struct Pair {
    expects_a_name: bool,
    /// How many more words may come before the value of a secret.
    words_left: usize,
}

impl Pair {
    /// Takes the next word, and tells whether a secret's value comes after it.
    fn follow(&mut self, word: &str) -> bool {
        if std::mem::replace(&mut self.expects_a_name, holds_a_name(word)) {
            let is_secret = is_secret_name(word);
            self.words_left = if is_secret { MOST_WORDS_BETWEEN + 1 } else { 0 };
            self.expects_a_name &= !is_secret;
            return false;
        }
        // A diff has the old value and then the new one.
        if self.words_left > 0 && holds_a_value(word) {
            return true;
        }
        self.words_left = self.words_left.saturating_sub(1);
        false
    }
}

/// Where a token starts in `word`. It may be glued to the end of an escape (`\n`, `%3D`, a colour) or to `${NAME:-`.
fn token_start(word: &str) -> Option<usize> {
    let is_token = |word: &str| {
        let Some(rest) =
            TOKENS.iter().find_map(|(start, least)| word.strip_prefix(start).filter(|it| it.len() >= *least))
        else {
            return false;
        };
        // Unlike `npm_config_update_notifier` or `sk-learn-classifier-demo`, a token is not made of short plain words.
        rest.split(['_', '-', '.']).any(|part| part.len() > 15 || part.bytes().any(|byte| !byte.is_ascii_lowercase()))
    };
    let glue = match word.as_bytes() {
        short if short.len() < 15 => return None,
        [b'n' | b't' | b'-', ..] => 1,
        [b'm', ..] => 1,
        [b'0'..=b'9', b'm', ..] => 2,
        [b'0'..=b'9', b'0'..=b'9', b'm', ..] => 3,
        [b'2' | b'3', ..] => 2,
        _ => 0,
    };
    [0, glue].into_iter().find(|start| is_token(&word[*start..]))
}

/// The body of a PEM block, after its `-----BEGIN`.
fn private_key(rest: &str) -> Option<Range<usize>> {
    let title = run(rest, 0, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let start = run(rest, title, |byte| byte == b'-');
    // Without an end the key has been cut short, or its title is only quoted, as in a search.
    let end = || rest[start..].find("-----END").map(|length| start + length);
    let unended = || (!rest[start..].starts_with(['"', '\''])).then_some(rest.len());
    (rest[..title].contains("PRIVATE KEY") && start > title).then(|| Some(start..end().or_else(unended)?))?
}

/// The last lines of a private key whose start is not in the text, as in a diff. `rest` follows its `-----END`.
fn key_before(before: &str, from: usize, rest: &str) -> Option<Range<usize>> {
    if !rest[..run(rest, 0, |byte| byte.is_ascii_uppercase() || byte == b' ')].contains("PRIVATE KEY") {
        return None;
    }
    let is_base64 = |line: &&str| {
        let body = line.trim_start_matches(|it: char| it.is_ascii_digit() || " \t+-→".contains(it)).trim_end();
        body.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let length: usize = before[from..].split_inclusive('\n').rev().take_while(is_base64).map(str::len).sum();
    let lines = before.len() - length..before.len();
    before[lines.clone()].contains(char::is_alphabetic).then_some(lines)
}

fn bearer(rest: &str) -> Option<Range<usize>> {
    let start = run(rest, 0, |byte| byte == b' ');
    let token = start..run(rest, start, |byte| is_in_word(byte) || b"~+/=".contains(&byte));
    (start > 0 && (token.len() >= 16 || rest[token.clone()].contains(|it: char| it.is_ascii_digit()))).then_some(token)
}

/// The password of `curl -u name:password`, but not the group of `docker run -u 1000:1000`.
fn login(rest: &str) -> Option<Range<usize>> {
    let name = run(rest, 0, |byte| matches!(byte, b' ' | b'=' | b'"' | b'\''));
    let colon = run(rest, name, |byte| is_in_word(byte) || byte == b'@');
    let is_login = rest[colon..].starts_with(':') && rest[name..colon].parse::<u32>().is_err();
    is_login.then(|| bare_value(rest, colon + 1))
}

/// The password of `://name:password@host`. People leave a `/` or an `@` in it as it is.
fn url_password(scheme: &str, rest: &str) -> Option<Range<usize>> {
    // The next URL ends this one, so that no text is read twice.
    let ends_here = |at: &usize| {
        let here = &rest.as_bytes()[*at..];
        here[0].is_ascii_whitespace() || b"\"'".contains(&here[0]) || here.starts_with(b"://")
    };
    let url = &rest[3..(3..rest.len()).find(ends_here).unwrap_or(rest.len())];
    let authority = url.split('/').next().unwrap_or_default();
    let colon = authority.find(':').filter(|colon| !authority[..*colon].contains('['));
    let is_web = ends_with(scheme, "http") || ends_with(scheme, "https");
    // The path of a web address may have an `@`, as in `localhost:8080/@vite`.
    let may_go_on = colon.is_some_and(|colon| {
        let after = &authority[colon + 1..];
        let is_port = after.bytes().all(|byte| byte.is_ascii_digit()) || after.starts_with(['$', '{']);
        let names_a_host = authority[..colon].contains('@');
        !(names_a_host || is_web && (is_port || after.contains('@')))
    });
    let before_the_query = url.split('?').next().unwrap_or_default();
    let beyond = before_the_query.rfind('@').or(url.find('@')).filter(|_| may_go_on);
    let end = authority.rfind('@').max(beyond)?;
    // Without a password, a long name is a token.
    let start = url[..end].find(':').map(|colon| colon + 1).or((end > 17).then_some(0))?;
    Some(3 + start..3 + end)
}

/// The value in `name=value`, `name: value`, `"name": "value"` or `--name value`, if the name is a secret's.
fn named(name: &str, rest: &str) -> Option<Range<usize>> {
    let is_space = |byte| matches!(byte, b' ' | b'\t');
    let sign = run(rest, run(rest, 0, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']')), is_space);
    let start = match rest.as_bytes()[sign..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] if is_secret_name(name) => run(rest, sign + 2, is_space),
        // `TOKEN= command` sets nothing, and the command must stay in the log.
        [b'=', b' ', ..] if sign == 0 => return None,
        [b'=' | b':', ..] if is_secret_name(name) => run(rest, sign + 1, is_space),
        [next, ..] if next != b'-' && rest.starts_with(' ') && is_secret_flag(name) => sign,
        _ => return None,
    };
    let start = if rest[sign..].starts_with(':') { after_a_type(rest, start).unwrap_or(start) } else { start };
    let opening = run(rest, start, |byte| byte == b'\\');
    let value = match rest.as_bytes().get(opening) {
        Some(quote @ (b'"' | b'\'')) => quoted_value(rest, opening + 1, *quote, opening > start),
        _ if name.to_ascii_lowercase().ends_with("cookie") && rest[bare_value(rest, start)].contains('=') => {
            start..run(rest, start, |byte| !b"\"'\\\r\n`|&".contains(&byte))
        }
        Some(b'|' | b'>') if rest[sign..].starts_with(':') => return block_value(rest, opening + 1),
        _ if ends_with(name, "authorization") && rest[sign..].starts_with(':') => credentials(rest, start),
        _ => match bare_value(rest, start) {
            scheme if is_scheme(&rest[scheme.clone()]) => bare_value(rest, run(rest, scheme.end, is_space)),
            value => value,
        },
    };
    // A variable is no secret, and a substitution is a command that ran.
    let text = &rest[value.clone()];
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || b"_{}".contains(&it));
    let runs_something = rest.as_bytes().get(opening) != Some(&b'\'') && (text.contains("$(") || text.contains('`'));
    (!text.strip_prefix('$').is_some_and(is_variable) && !runs_something).then_some(value)
}

/// Where the quoted value starts in the `str = "value"` of a declaration.
fn after_a_type(text: &str, start: usize) -> Option<usize> {
    let end = run(text, start, |byte| is_in_word(byte) || b"&[]<>|? ".contains(&byte));
    let value = text[end..].strip_prefix('=')?.trim_start_matches(' ');
    (text[..end].ends_with(' ') && end - start < 40 && value.starts_with(['"', '\'', '\\']))
        .then(|| text.len() - value.len())
}

fn is_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

/// What an `Authorization` header holds: a token, or a scheme and then a token or a list such as `a="b", c=d;e`.
fn credentials(text: &str, start: usize) -> Range<usize> {
    let first = bare_value(text, start);
    let second = run(text, first.end, |byte| byte == b' ');
    let may_be_a_scheme = text[first.clone()].bytes().all(is_in_word) && !text[second..].starts_with('-');
    if !may_be_a_scheme || second == first.end || bare_value(text, second).is_empty() {
        return first;
    }
    let mut end = bare_value(text, second).end;
    loop {
        let quote = run(text, end, |byte| byte == b'\\');
        let is_word_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        let is_parameter_at = |at: usize| text[run(text, at, is_in_word)..].starts_with('=');
        let next = if text[..end].ends_with('=') && text[quote..].starts_with('"') && is_word_at(quote + 1) {
            let closing = run(text, quote + 1, |byte| byte != b'"' && byte != b'\n');
            if text[closing..].starts_with('"') { closing + 1 } else { closing }
        } else if text[..end].ends_with(',') && text[end..].starts_with(' ') && is_parameter_at(end + 1)
            || text[end..].starts_with(';') && text[second..end].contains('=') && is_word_at(end + 1)
        {
            end + 1
        } else {
            return if is_scheme(&text[first]) { second } else { start }..end;
        };
        end = bare_value(text, next).end;
    }
}

/// The lines of a YAML block, after its `|` or `>`.
fn block_value(text: &str, after_sign: usize) -> Option<Range<usize>> {
    let end_of_line = run(text, after_sign, |byte| b"+- \r".contains(&byte));
    let lines = text[end_of_line..].strip_prefix('\n')?;
    // In a diff, a sign stands in the indentation.
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '+']).len();
    let is_inside = |line: &&str| {
        indent(line.strip_prefix('-').unwrap_or(line)) + usize::from(line.starts_with('-')) >= indent(lines)
    };
    let length: usize = lines.split_inclusive('\n').take_while(is_inside).map(str::len).sum();
    let start = end_of_line + 1;
    (indent(lines) > 0).then(|| start + indent(lines)..start + lines[..length].trim_end().len())
}

fn bare_value(text: &str, start: usize) -> Range<usize> {
    start..run(text, start, |byte| !byte.is_ascii_whitespace() && !b"\"'\\`;&|<>()".contains(&byte))
}

/// The value after an opening quote. In JSON within a string the quotes are escaped.
fn quoted_value(text: &str, start: usize, quote: u8, is_escaped: bool) -> Range<usize> {
    let mut at = start;
    loop {
        at = run(text, at, |byte| byte != quote && byte != b'\n' && byte != b'\\');
        match text.as_bytes()[at..] {
            [b'\\', next, ..] if next == quote && is_escaped => return start..at,
            [b'\\', next, ..] if next.is_ascii() => at += 2,
            [b'\\', ..] => at += 1,
            // In `grep "token=" file "x"` the quote closes a text, and what follows must stay in the log.
            [next, ..] if next == quote && !text[start..].starts_with([' ', ';']) => return start..at,
            _ => return bare_value(text, start),
        }
    }
}
