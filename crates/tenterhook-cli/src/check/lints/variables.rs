//! Variables, tools and fields that the hook looks for and its agent never sends.

use tenterhook::internal::handler::command::substitute;

use super::matchers::native_name;
use crate::check::Host;
use crate::check::codes;
use crate::check::entry::Entry;
use crate::check::finding::Finding;
use crate::check::foreign::title;
use crate::check::script::Script;

/// Names that authors expect to hold a part of the event.
const IMAGINED: &str = r"((?:CLAUDE_(?:CODE_|HOOK_)?)?TOOL_(?:INPUT|OUTPUT|NAME|RESULT|RESPONSE|ARGS|PARAMS)\w*|CLAUDE_(?:FILE_PATHS?|FILE|(?:USER_)?PROMPT|(?:BASH_)?COMMAND|NOTIFICATION))\b";

pub fn check(entry: &Entry, findings: &mut Vec<Finding>) {
    findings.extend(entry.scripts.iter().find_map(|script| imagined(entry, script)));
    findings.extend(folder(entry));
    findings.extend(foreign_name(entry));
}

fn imagined(entry: &Entry, script: &Script) -> Option<Finding> {
    // A script that reads stdin has the variable only as a second choice.
    let reads_stdin = pattern!(
        r"(?m)(?:\$\(|`)\s*(?:timeout \S+ )?(?:cat|jq [^|<\n]*)\s*(?:-\s*)?(?:[)`]|2>|\|)|stdin|Sync\(0|\bread -|\$\(<"
    );
    if entry.has(reads_stdin) && !(script.is_inline() && entry.launches.is_empty() && !script.code.contains(":-")) {
        return None;
    }
    let uses = pattern!(r#"(?:\$\{?|\$env:|environ(?:\.get\(|\[)["']|getenv\(["']|\benv\.)"#, IMAGINED);
    let (found, name) = uses.captures_iter(&script.code).find_map(|found| {
        let name = found.get(1)?;
        let text = name.as_str();
        let is_assigned = |script: &std::rc::Rc<Script>| {
            script.code.match_indices(text).any(|(at, _)| {
                let (before, after) = (&script.code[..at], &script.code[at + text.len()..]);
                script.language.is_shell()
                    && !before.ends_with(['$', '{'])
                    && !before.ends_with(['"', '\'', '.'])
                    && after.starts_with(['=', ' ', ';', '\n'])
            })
        };
        let is_set = entry.scripts.iter().any(is_assigned)
            || entry.loaded.variables.contains_key(text)
            || !text.starts_with("CLAUDE_") && script.delegates();
        (!is_set).then_some((name.range(), text))
    })?;
    let field = match name {
        _ if name.contains("FILE") || name.contains("PATH") => ".tool_input.file_path",
        _ if name.contains("COMMAND") => ".tool_input.command",
        _ if name.contains("INPUT") || name.contains("ARGS") || name.contains("PARAMS") => ".tool_input",
        _ if name.contains("NAME") => ".tool_name",
        _ if name.contains("PROMPT") => ".prompt",
        _ if name.contains("NOTIFICATION") => ".message",
        _ => ".tool_response",
    };
    let message = format!("no agent sets `{name}`, so the hook sees nothing there");
    let help = format!("read the event from stdin, as with `jq -r {field}`");
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(found), message, help))
}

/// A folder's variable that belongs to another agent, or to plugins.
fn folder(entry: &Entry) -> Option<Finding> {
    let (command, script) = (entry.command()?, entry.scripts.first()?);
    if let (Host::ClaudeCode, Err(cause)) = (entry.host, substitute(&command.line(), entry.hook, entry.environment)) {
        let place = script.place(pattern!(r"\$\{(?:CLAUDE_PLUGIN_|user_config\.)\w+\}").find(&script.code)?.range());
        // Whoever installs a plugin sets its options, and a skill may be on its way into one.
        entry.hook.source.plugin.is_none().then_some(())?;
        let message = format!("the hook cannot start, as {cause}");
        return Some(Finding::new(
            &codes::UNSET_VARIABLE,
            place,
            message,
            "use `${CLAUDE_PROJECT_DIR}`, or move the hook into a plugin",
        ));
    }
    let (set, instead): (&[&str], _) = match entry.host {
        Host::ClaudeCode => (&["CLAUDE"], "$CLAUDE_PROJECT_DIR"),
        Host::Codex => (&[], "$(git rev-parse --show-toplevel)"),
        Host::Gemini => (&["CLAUDE", "GEMINI"], "$GEMINI_PROJECT_DIR"),
        Host::Copilot => (&["CLAUDE", "COPILOT"], "$COPILOT_PROJECT_DIR"),
        Host::OpenHands => (&["OPENHANDS"], "$OPENHANDS_PROJECT_DIR"),
    };
    let uses = pattern!(r#"\$\{?((CLAUDE|CODEX|GEMINI|COPILOT|OPENHANDS)_PROJECT_DIR)\}?"?/"#);
    let found = uses
        .captures_iter(&script.code)
        .find(|it| !set.contains(&&it[2]) && !script.code.contains(&format!("{}=", &it[1])))?;
    let message =
        format!("{} does not set `{}`, so the path is wrong and {}", title(entry.host), &found[1], entry.on_failing());
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(found.get(1)?.range()), message, format!("use `{instead}`")))
}

fn foreign_name(entry: &Entry) -> Option<Finding> {
    if !entry.spec.is_about_a_tool() || entry.is_partly_read() {
        return None;
    }
    let compared = pattern!(
        r#"=\s*\\?["']?(?:Bash|Write|Edit|Read)\b["']?|\b(?:Bash|Write|Edit|Read)"?\)|tool_input\W{1,8}(?:get\W+)?file_path"#
    );
    entry.sites(compared).find_map(|(script, span)| {
        let name = ["Bash", "Write", "Edit", "Read", "file_path"]
            .into_iter()
            .find(|it| script.code[span.clone()].contains(it))?;
        let (native, is_known) = match name {
            "file_path" if entry.host == Host::OpenHands => {
                ("path", entry.has(pattern!(r#"tool_input\.path|["']path["']"#)))
            }
            _ => (native_name(entry, name), entry.mentions(native_name(entry, name))),
        };
        let start = span.start + script.code[span].find(name)?;
        let message = format!("{} never sends `{name}`, so the hook misses these calls", title(entry.host));
        let help = format!(
            "look for `{native}`, or move the hook to .tenterhook/hooks.json, where it sees Claude Code's names"
        );
        (!is_known).then(|| Finding::new(&codes::FOREIGN_NAME, script.place(start..start + name.len()), message, help))
    })
}
