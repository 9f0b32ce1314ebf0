//! Finds secrets in text: by the name before them, by their shape, and by the values of variables.

use std::ops::Range;
use std::path::Path;

use crate::os::environment::Environment;

pub const MASK: &str = "[masked]";

/// How a secret's name ends, whatever its case and its separators. None is longer than 16 bytes.
#[rustfmt::skip]
const NAMES: [&str; 22] = [
    "token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization", "cookie",
    "apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey", "accountkey",
    "licensekey", "subscriptionkey", "secretkeybase", "secrets", "passwords",
];
/// How it ends in a variable's spelling. In another, `sort_key` and `first_pass` would be secrets too.
const VARIABLES: [&str; 5] = ["_KEY", "_PASS", "_PWD", "_PAT", "_AUTH"];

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

/// A shorter value turns up by chance, and masking it would spoil the log.
const SHORTEST_VALUE: usize = 8;
/// How far past a cut the text is read, to know a secret that the cut goes through.
const LOOK_AHEAD: usize = 512;

/// The values of the secret-looking variables.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(environment: &Environment) -> Self {
        let values =
            environment.vars().filter(|(_, value)| value.len() >= SHORTEST_VALUE).filter_map(|(name, value)| {
                if !name.to_str().is_some_and(is_secret_name) {
                    return None;
                }
                let value = value.to_str()?.trim();
                // Such as `GOOGLE_APPLICATION_CREDENTIALS`, which only says where the secret is.
                let is_a_file = || Path::new(value).is_absolute() && Path::new(value).exists();
                (value.len() >= SHORTEST_VALUE && !is_a_file()).then(|| value.to_owned())
            });
        Self(values.collect())
    }

    /// The first `keep` bytes of `text`, with every secret that starts in them masked.
    pub fn mask(&self, text: &str, keep: usize) -> String {
        let start_of_text = |length: usize| &text[..text.floor_char_boundary(keep + length)];
        let mut found = by_shape(start_of_text(LOOK_AHEAD));
        for value in self.0.iter().filter(|value| start_of_text(value.len()).contains(*value)) {
            found.extend(start_of_text(value.len()).match_indices(value).map(|(at, _)| at..at + value.len()));
        }
        found.sort_by_key(|secret| secret.start);
        let (mut masked, mut done) = (String::with_capacity(keep), 0);
        for secret in found.iter().take_while(|secret| secret.start < keep) {
            if secret.start >= done {
                masked.extend([&text[done..secret.start], MASK]);
            }
            done = done.max(secret.end);
        }
        masked + &text[done.min(keep)..keep]
    }
}

pub fn is_secret_name(name: &str) -> bool {
    // Every key and every variable comes here, so nothing is allocated.
    let mut tail = [0; 16];
    let backwards = name.bytes().rev().filter(|byte| !matches!(byte, b'_' | b'-' | b'.'));
    for (place, byte) in tail.iter_mut().rev().zip(backwards) {
        *place = byte.to_ascii_lowercase();
    }
    NAMES.iter().any(|end| tail.ends_with(end.as_bytes()))
        || VARIABLES.iter().any(|end| name.ends_with(end))
        || has_a_suffix(name)
}

/// A variable such as `DB_PASSWORD_PROD`, but not one such as `TOKEN_URL`, which is only about a secret.
fn has_a_suffix(name: &str) -> bool {
    if !name.starts_with(|it: char| it.is_ascii_uppercase()) {
        return false;
    }
    let Some((start, last)) = name.rsplit_once('_') else {
        return false;
    };
    (start.split('_').any(|word| matches!(word, "SECRET" | "TOKEN" | "PASSWORD")) || start.ends_with("API_KEY"))
        && !matches!(last, "URL" | "FILE" | "PATH" | "DIR" | "NAME" | "TYPE" | "LIMIT" | "COUNT" | "LENGTH" | "TTL")
}

/// Whether `word` is an option such as `--password`, whose value is the next word.
pub fn is_secret_flag(word: &str) -> bool {
    word.len() < 64
        && (word.starts_with("--") || word.starts_with("aws_"))
        && !word.starts_with("--no-")
        && word.bytes().all(is_in_word)
        && is_secret_name(word)
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Where the run of bytes that `belongs` accepts ends, from `start` on.
fn run(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| belongs(**byte)).count()
}

/// One pass over the words. What a word gives away may lie in it or after it.
fn by_shape(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let start = run(text, at, |byte| !is_in_word(byte));
        let end = run(text, start, is_in_word);
        let (word, rest) = (&text[start..end], &text[end..]);
        let after = |secret: Range<usize>| end + secret.start..end + secret.end;
        let secret = match word {
            _ if let Some(token) = token_start(word) => Some(start + token..end),
            "-----BEGIN" => private_key(rest).map(after),
            "Bearer" | "bearer" => bearer(rest).map(after),
            "-u" | "--user" => login(rest).map(after),
            _ if word.starts_with("-u") && rest.starts_with(':') => {
                login(&text[start + 2..]).map(|it| end + 1..start + 2 + it.end)
            }
            "auth" if rest.starts_with(['"', '\\']) => named("authorization", rest).map(after),
            "hooks.slack.com" => Some(after(bare_value(rest, usize::from(rest.starts_with('/'))))),
            _ if rest.starts_with("://") => url_password(rest).map(after),
            _ => named(word, rest).map(after),
        };
        let secret = secret.filter(|secret| !secret.is_empty());
        at = secret.as_ref().map_or(end, |secret| secret.end);
        found.extend(secret);
    }
    found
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

/// The password of `://name:password@host`.
fn url_password(rest: &str) -> Option<Range<usize>> {
    let authority = &rest[..run(rest, 3, |byte| !byte.is_ascii_whitespace() && !b"/\"'".contains(&byte))];
    let login = &authority[..authority.rfind('@')?];
    // Without a password, a long name is a token.
    let start = login[3..].find(':').map(|colon| colon + 1).or((login.len() > 20).then_some(0))?;
    Some(3 + start..login.len())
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
    ["bearer", "basic", "token"].iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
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
