//! A pattern of `urls`.

use std::collections::HashSet;

use super::{Match, Scope, Truth, quoted};
use crate::policy::call::{Call, candidates, hosts};
use crate::policy::programs::Row;
use crate::policy::shell::{UNKNOWN, program_name};
use crate::policy::wildcard;

#[derive(Debug)]
pub(super) struct HostPattern {
    written: String,
    host: String,
}

impl HostPattern {
    pub fn parse(written: &str) -> Result<HostPattern, String> {
        let host = written.trim().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
        // An IPv6 address has several colons.
        if host.is_empty() || host.contains(['/', ' ', '@', '?', '|', '\\', '!', '^']) || host.matches(':').count() == 1
        {
            let meant = hosts::hosts(written).pop().filter(|_| written.contains(['/', ':']));
            let meant = meant.unwrap_or_else(|| "*.example.com".to_owned());
            return Err(format!("`{written}` is not a pattern for a host; write one host alone, such as `{meant}`"));
        }
        Ok(HostPattern { written: written.to_owned(), host })
    }

    pub fn covers(&self, host: &str) -> Truth {
        if host.contains(UNKNOWN) && self.host != "*" {
            Truth::Maybe
        } else {
            Truth::of(wildcard::matches(&self.host, host))
        }
    }

    pub fn matches(&self, call: &Call) -> Vec<Match> {
        let written = &self.written;
        let fetches = hosts::all(call);
        let mut matches = Vec::new();
        let mut in_values = None;
        for fetch in fetches {
            let mut truth = self.covers(&fetch.host);
            // A host of which nothing is known is only suspect if the line names one that matches.
            if truth == Truth::Maybe
                && !self.resembles(&fetch.host)
                && !*in_values.get_or_insert_with(|| self.among(candidates::values(call)).next().is_some())
            {
                continue;
            }
            if fetch.is_guess {
                truth = truth.min(Truth::Maybe);
            }
            let why = match truth {
                Truth::No => continue,
                Truth::Maybe => format!("it may fetch from a host that matches `{written}`"),
                Truth::Yes => format!("a URL's host matches `{written}`"),
            };
            let part = format!("the host {}", quoted(&fetch.host.replace(UNKNOWN, "…")));
            matches.push(Match::new(truth, why, written, &part, Scope::of(fetch.command)));
        }
        if let Some(doubt) = call.line().and_then(|line| line.doubts.first()) {
            let is_fetcher = |name: &str| Row::of(name).has("fetches") || Row::of(name).has("fetches-one");
            let mentions = candidates::mentions(call);
            let read: HashSet<&str> = fetches.iter().map(|fetch| fetch.host.as_str()).collect();
            if mentions.iter().any(|word| is_fetcher(&program_name(word)))
                && let Some(host) = self.among(mentions).find(|host| !read.contains(host.as_str()))
            {
                let why = format!("{doubt}, and it names a host like `{written}`");
                matches.push(Match::new(
                    Truth::Maybe,
                    why,
                    written,
                    &format!("the host {}", quoted(&host)),
                    Scope::Unread,
                ));
            }
        }
        matches
    }

    /// The known part of a host fits the pattern.
    fn resembles(&self, host: &str) -> bool {
        host.contains(char::is_alphanumeric)
            && (wildcard::matches(&self.host, host) || wildcard::could_become(host, &self.host.replace('*', "a")))
    }

    /// The hosts in these words that match.
    fn among(&self, words: &[String]) -> impl Iterator<Item = String> {
        let urls = words.iter().filter(|word| word.contains("://") || self.host != "*");
        urls.flat_map(|word| hosts::hosts(word)).filter(|host| wildcard::matches(&self.host, host))
    }
}
