//! The http handler: POSTs the event, once.

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use super::{Context, Failure, Output, cut_off, web};
use crate::base::{json, limits};
use crate::config::grammar::HttpFields;
use crate::policy::wildcard;

pub async fn run(http: &HttpFields, context: Context<'_, '_>) -> Result<Output, Failure> {
    let url = web::address(&http.url).map_err(Failure::not_started)?;
    let allows = |pattern: &String| wildcard::matches(pattern, &http.url) || wildcard::matches(pattern, url.as_str());
    if context.settings.allowed_urls.as_ref().is_some_and(|patterns| !patterns.iter().any(allows)) {
        return Err(Failure::not_started("its URL is not in `allowedHttpHookUrls`"));
    }
    let headers = headers(http, context).map_err(Failure::not_started)?;
    let client = web::client(&url, context).map_err(Failure::not_started)?;
    let payload = context.job.subject.payload(context.job.hook.dialect()).trim_ascii_end().to_vec();
    let broken = |error: reqwest::Error| Failure::transport(web::cause(&error));

    let mut response = client.post(url).headers(headers).body(payload).send().await.map_err(broken)?;
    let status = response.status();
    if !status.is_success() {
        let hint = if status.is_redirection() { ", and redirects are not followed" } else { "" };
        return Err(Failure::transport(format!("the server answered {status}{hint}")));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > limits::OUTPUT {
            return cut_off(json::decode(&body[..limits::OUTPUT]).into_owned());
        }
    }
    Ok(Output::Body(json::decode(&body).into_owned()))
}

fn headers(http: &HttpFields, context: Context) -> Result<HeaderMap, String> {
    let value_of = |name: &str| {
        let lists = |names: &Vec<String>| names.iter().any(|listed| listed == name);
        let is_allowed =
            lists(&http.allowed_env_vars) && context.settings.allowed_header_vars.as_ref().is_none_or(lists);
        if is_allowed { context.var(name).unwrap_or_default() } else { String::new() }
    };
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    for (name, template) in &http.headers {
        let (name, value) = header(name, &fill(template, value_of))?;
        headers.insert(name, value);
    }
    Ok(headers)
}

/// One header, whatever the text holds. The error does not repeat the text, which may be a secret.
pub fn header(name: &str, text: &str) -> Result<(HeaderName, HeaderValue), String> {
    let mut value = HeaderValue::try_from(text.replace(['\r', '\n', '\0'], "").trim())
        .map_err(|_| format!("the value of the header `{name}` holds a control character"))?;
    value.set_sensitive(true);
    Ok((HeaderName::try_from(name).map_err(|_| format!("`{name}` is no name for a header"))?, value))
}

/// Fills in `$NAME` and `${NAME}` in one pass. As in Claude Code, a name is in upper case.
fn fill(template: &str, value_of: impl Fn(&str) -> String) -> String {
    let is_in_name = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    let mut pieces = template.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or_default(),
            None => piece.split_at(piece.find(|letter| !is_in_name(letter)).unwrap_or(piece.len())),
        };
        if name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_in_name) {
            filled.extend([&value_of(name), rest]);
        } else {
            filled.extend(["$", piece]);
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_upper_case_names_are_filled_and_values_are_not_read_again() {
        for (template, filled) in [("$A-${A}b$B_2", "<$A>-<$A>b<$B_2>"), ("$ $1 $a ${a} ${A $$", "$ $1 $a ${a} ${A $$")]
        {
            assert_eq!(fill(template, |name| format!("<${name}>")), filled);
        }
    }
}
