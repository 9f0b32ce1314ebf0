//! Which names are those of secrets.

/// How a secret's name ends, whatever its case and its separators. None is longer than 16 bytes.
#[rustfmt::skip]
const NAMES: [&str; 22] = [
    "token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization", "cookie",
    "apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey", "accountkey",
    "licensekey", "subscriptionkey", "secretkeybase", "secrets", "passwords",
];
/// How it ends in a variable's spelling. In another, `sort_key` and `first_pass` would be secrets too.
const VARIABLES: [&str; 5] = ["_KEY", "_PASS", "_PWD", "_PAT", "_AUTH"];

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

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Whether a key such as `name` or `ParameterKey` holds the name for a [value](holds_a_value) beside it.
pub fn holds_a_name(key: &str) -> bool {
    ends_with(key, "name") || ends_with(key, "key")
}

pub fn holds_a_value(key: &str) -> bool {
    ends_with(key, "value")
}

pub(super) fn ends_with(word: &str, end: &str) -> bool {
    word.len().checked_sub(end.len()).is_some_and(|at| word.as_bytes()[at..].eq_ignore_ascii_case(end.as_bytes()))
}
