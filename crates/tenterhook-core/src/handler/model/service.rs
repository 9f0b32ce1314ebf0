//! Which API, address, key and model the built-in client uses.

use crate::dialect::claude_code::without_context_size;

/// What Claude Code 2.1.358 means by these names.
const ALIASES: [(&str, &str); 3] =
    [("haiku", "claude-haiku-5-5"), ("sonnet", "claude-sonnet-5-6"), ("opus", "claude-opus-5-6")];
/// The model for hooks that name none.
const DEFAULT_MODEL: &str = "TENTERHOOK_MODEL";

pub enum Api {
    Anthropic,
    OpenAi,
}

pub struct Service {
    pub api: Api,
    pub url: String,
    pub model: String,
    pub headers: Vec<(String, String)>,
    /// Kept out of every message.
    pub secrets: Vec<String>,
}

impl Service {
    /// The service for a hook that names this model. Where both APIs are set up, Claude's models go to Anthropic's.
    pub fn choose(named: Option<&str>, var: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let var = |name: &str| var(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let any = |names: &[&str]| names.iter().any(|name| var(name).is_some());
        let has_anthropic = any(&["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"]);
        let has_openai = any(&["OPENAI_API_KEY", "OPENAI_BASE_URL"]);
        let is_claude = |name: &str| name.contains("claude") || ALIASES.iter().any(|(alias, _)| *alias == name);
        let model = match (named.map(without_context_size), var(DEFAULT_MODEL)) {
            // A plugin that asks for Claude still runs where there is none.
            (Some(named), Some(default)) if is_claude(named) && !has_anthropic => Some(default),
            (named, default) => named.map(str::to_owned).or(default),
        };
        let url =
            |name, default: &str, path| format!("{}{path}", var(name).unwrap_or(default.into()).trim_end_matches('/'));
        let bearer = |token: &String| ("authorization".to_owned(), format!("Bearer {token}"));

        if has_anthropic && (!has_openai || model.as_deref().is_none_or(is_claude)) {
            let model = model.unwrap_or_else(|| "haiku".to_owned());
            let model = ALIASES.iter().find(|(alias, _)| *alias == model).map_or(model, |(alias, full)| {
                var(&format!("ANTHROPIC_DEFAULT_{}_MODEL", alias.to_uppercase())).unwrap_or_else(|| (*full).to_owned())
            });
            let (key, token) = (var("ANTHROPIC_API_KEY"), var("ANTHROPIC_AUTH_TOKEN"));
            let mut headers = vec![("anthropic-version".to_owned(), "2023-06-01".to_owned())];
            headers.extend(key.iter().map(|key| ("x-api-key".to_owned(), key.clone())).chain(token.iter().map(bearer)));
            let url = url("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "/v1/messages");
            let secrets = key.into_iter().chain(token).collect();
            return Ok(Self { api: Api::Anthropic, url, model, headers, secrets });
        }
        if !has_openai {
            return Err(format!(
                "no model is set up; set ANTHROPIC_API_KEY (and ANTHROPIC_BASE_URL for a gateway), \
                 or {DEFAULT_MODEL} with OPENAI_API_KEY or OPENAI_BASE_URL"
            ));
        }
        let model = model.ok_or_else(|| format!("no model is named; set {DEFAULT_MODEL}, or `model` on the hook"))?;
        let url = url("OPENAI_BASE_URL", "https://api.openai.com/v1", "/chat/completions");
        let secrets = Vec::from_iter(var("OPENAI_API_KEY"));
        Ok(Self { api: Api::OpenAi, url, model, headers: secrets.iter().map(bearer).collect(), secrets })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(named: Option<&str>, vars: &str) -> String {
        let var =
            |name: &str| vars.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned()));
        Service::choose(named, var).map_or_else(|error| error, |service| format!("{} {}", service.url, service.model))
    }

    #[test]
    fn the_variables_and_the_hooks_model_choose_the_service() {
        let both = "ANTHROPIC_API_KEY=a OPENAI_API_KEY=o";
        for (named, vars, wanted) in [
            (None, both, "https://api.anthropic.com/v1/messages claude-haiku-5-5"),
            (Some("sonnet"), both, "https://api.anthropic.com/v1/messages claude-sonnet-5-6"),
            (Some("opus[1m]"), both, "https://api.anthropic.com/v1/messages claude-opus-5-6"),
            (Some("gpt-5-mini"), both, "https://api.openai.com/v1/chat/completions gpt-5-mini"),
            (Some("qwen"), "ANTHROPIC_BASE_URL=http://x/a/", "http://x/a/v1/messages qwen"),
            (None, "ANTHROPIC_BASE_URL=http://x ANTHROPIC_DEFAULT_HAIKU_MODEL=h", "http://x/v1/messages h"),
            (Some("haiku"), "OPENAI_BASE_URL=http://x/v1 TENTERHOOK_MODEL=m", "http://x/v1/chat/completions m"),
            (None, "OPENAI_API_KEY=o", "no model is named; set TENTERHOOK_MODEL, or `model` on the hook"),
        ] {
            assert_eq!(chosen(named, vars), wanted);
        }
    }
}
