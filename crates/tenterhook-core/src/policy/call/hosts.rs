//! The hosts that a call fetches from.

use crate::policy::call::Call;
use crate::policy::shell::{ANY_CHARACTER, Command, Options, Origin, SOME_NAME, UNKNOWN, Word};

#[derive(Debug)]
pub struct Fetch {
    /// In lower case and without its port. [`UNKNOWN`] stands for what is not known of it.
    pub host: String,
    /// Its index among the line's commands, which ascends.
    pub command: Option<usize>,
    /// The command may not run.
    pub is_guess: bool,
}

pub fn all<'a>(call: &'a Call) -> &'a [Fetch] {
    call.findings.fetches.get_or_init(|| {
        let mut fetches = Vec::new();
        if call.tool_name == "WebFetch" {
            let hosts = hosts(call.field("url").unwrap_or_default());
            fetches.extend(hosts.into_iter().map(|host| Fetch { host, command: None, is_guess: false }));
        }
        for (index, command) in call.commands().iter().enumerate().filter(|(_, command)| fetches_urls(command)) {
            let is_guess = command.origin != Origin::Line;
            let hosts =
                command.variants().iter().flat_map(|it| urls(it)).flat_map(|url| hosts(&url)).collect::<Vec<_>>();
            fetches.extend(hosts.into_iter().map(|host| Fetch { host, command: Some(index), is_guess }));
        }
        fetches
    })
}

fn fetches_urls(command: &Command) -> bool {
    command.usage.action.has("fetches") || command.usage.action.has("fetches-one")
}

fn urls(command: &Command) -> Vec<String> {
    let row = command.usage.action;
    let (options, operands) = Options::all(command.arguments(), row.words("values"));
    // An unquoted `?` or `[::1]` is no glob here.
    let url = |word: &&Word| {
        if word.text.contains(['$', '`']) || word.is_computed() { word.shape() } else { &word.text }.to_owned()
    };
    let mut urls: Vec<String> = operands.iter().map(url).collect();
    if row.has("fetches-one") {
        let is_method = |text: &String| text.bytes().all(|byte| byte.is_ascii_uppercase());
        let has_scheme = |text: &&String| text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme));
        let first = urls.iter().find(|text| !is_method(text));
        // A cmdlet's other parameters may come first.
        let chosen = if options.given.is_empty() { first } else { urls.iter().find(has_scheme).or(first) };
        return Vec::from_iter(chosen.cloned());
    }
    urls.extend(options.values(row.words("fetches")).map(str::to_owned));
    if options.has(row.words("redirects")) {
        urls.push(UNKNOWN.to_string());
    }
    urls
}

fn is_scheme(text: &str) -> bool {
    text.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '+' | '-'))
}

/// A URL may lack its scheme. It has two hosts where clients disagree on a backslash.
pub fn hosts(url: &str) -> Vec<String> {
    let url = url.trim().replace(['\t', '\n', '\r'], "").to_lowercase();
    let is_slash = |next: char| matches!(next, '/' | '\\');
    let rest = match url.split_once(':') {
        Some(("file", _)) => return Vec::new(),
        Some((scheme, rest)) if matches!(scheme, "http" | "https") || is_scheme(scheme) && rest.starts_with('/') => {
            rest.trim_start_matches(is_slash)
        }
        _ => url.strip_prefix("//").unwrap_or(&url),
    };
    let authority = rest.split(['/', '?', '#', ANY_CHARACTER]).next().unwrap_or_default();
    let before_backslash = authority.split('\\').next().unwrap_or_default();
    let mut hosts: Vec<String> = [before_backslash, authority].into_iter().filter_map(host).collect();
    hosts.dedup();
    hosts
}

fn host(authority: &str) -> Option<String> {
    let with_port = authority.rsplit('@').next().filter(|text| !text.is_empty())?;
    let name = match with_port.strip_prefix('[') {
        Some(address) => address.split(']').next()?,
        None => with_port.split(':').next()?,
    };
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().to_lowercase().replace('。', ".");
    // curl expands braces and ranges by itself.
    if name.contains(['{', '[', '\\']) {
        return Some(UNKNOWN.to_string());
    }
    let name = name.trim_end_matches('.').replace(SOME_NAME, &UNKNOWN.to_string());
    Some(if name.is_empty() { "localhost".to_owned() } else { name })
}
