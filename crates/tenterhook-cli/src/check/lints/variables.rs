//! Variables, tools and fields that the hook looks for and its agent never sends.

use tenterhook_core::handler::command::substitute;

use super::matchers::native_name;
use crate::agents;
use crate::agents::profile::own_hooks::ToolNames;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::script::Script;
use crate::check::target::Target;

/// Names that authors expect to hold a part of the event.
const IMAGINED: &str = r"((?:CLAUDE_(?:CODE_|HOOK_)?)?TOOL_(?:INPUT|OUTPUT|NAME|RESULT|RESPONSE|ARGS|PARAMS)\w*|CLAUDE_(?:FILE_PATHS?|FILE|(?:USER_)?PROMPT|(?:BASH_)?COMMAND|NOTIFICATION))\b";

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(target.scripts.iter().find_map(|script| imagined(target, script)));
    findings.extend(folder(target));
    findings.extend(foreign_name(target));
}

/// Whether it reads the event where the event is, so that a variable is only its second choice.
fn reads_stdin(script: &Script) -> bool {
    if !script.language.is_shell() {
        return script.has(pattern!(r"stdin|Sync\(0"));
    }
    let reader = pattern!(
        r"(?m)(?:\$\(|`|^)\s*(?:timeout \S+ )?(?:cat\s*(?:-\s*)?(?:[)`|]|2>)|(?:jq|python3?|node) [^|<\n]*(?:[)`|]|$))",
        r"|/dev/stdin|^\s*(?:IFS= )?read -",
    );
    reader.is_match(&script.bare)
}

/// A shell script sets a name wherever that stands bare: in an assignment, or after `read`, `for` or `--arg`.
fn assigns(script: &Script, name: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || "_${".contains(letter);
    let mut uses = script.bare.match_indices(name).map(|(at, _)| (&script.bare[..at], &script.bare[at + name.len()..]));
    script.language.is_shell() && uses.any(|(before, after)| !before.ends_with(is_part) && !after.starts_with(is_part))
}

fn imagined(target: &Target, script: &Script) -> Option<Finding> {
    let is_whole_hook = script.is_inline() && target.launches.is_empty() && !script.code.contains(":-");
    if !is_whole_hook
        && target.scripts.iter().any(|it| (!it.is_inline() || target.launches.is_empty()) && reads_stdin(it))
    {
        return None;
    }
    let is_set = |name: &str| {
        target.scripts.iter().any(|script| assigns(script, name))
            || target.loaded.variables.contains_key(name)
            || !name.starts_with("CLAUDE_") && script.delegates()
    };
    let printed = script.line.commands.iter().filter(|command| command.program() == "echo").flat_map(|it| &it.words);
    let is_only_text = |name: &str| printed.clone().any(|word| word.is_literal() && word.text.contains(name));
    let uses = pattern!(r#"(?:\$\{?|\$env:|environ(?:\.get\(|\[)["']|getenv\(["']|\benv\.)"#, IMAGINED);
    let mut names = uses.captures_iter(&script.code).filter_map(|found| found.get(1));
    let found = names.find(|name| !is_set(name.as_str()) && !is_only_text(name.as_str()))?;
    let (name, found) = (found.as_str(), found.range());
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
fn folder(target: &Target) -> Option<Finding> {
    let (command, script) = (target.command()?, target.scripts.first()?);
    if target.is_canonical()
        && let Err(cause) = substitute(&command.line(), target.hook, target.environment)
    {
        let place = script.place(pattern!(r"\$\{(?:CLAUDE_PLUGIN_|user_config\.)\w+\}").find(&script.code)?.range());
        // Whoever installs a plugin sets its options.
        if target.hook.source.plugin.is_some() {
            return None;
        }
        let message = format!("the hook cannot start, as {cause}");
        return Some(Finding::new(
            &codes::UNSET_VARIABLE,
            place,
            message,
            "use `${CLAUDE_PROJECT_DIR}`, or move the hook into a plugin",
        ));
    }
    let is_some_agents = |prefix: &str| agents::with_known_hooks().any(|agent| agent.program.to_uppercase() == prefix);
    let is_set =
        |name: &str| target.conventions.project_vars.contains(&name) || script.code.contains(&format!("{name}="));
    let uses = pattern!(r#"\$\{?(([A-Z]+)_PROJECT_DIR)\}?"?/"#);
    let found = uses.captures_iter(&script.code).find(|found| is_some_agents(&found[2]) && !is_set(&found[1]))?;
    let instead = target.conventions.project_root;
    let message = format!(
        "{} does not set `{}`, so the path is wrong and {}",
        target.agent.title,
        &found[1],
        target.on_failing()
    );
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(found.get(1)?.range()), message, format!("use `{instead}`")))
}

fn foreign_name(target: &Target) -> Option<Finding> {
    if !target.spec.is_about_a_tool() || target.is_partly_read() {
        return None;
    }
    let compared = pattern!(
        r#"=\s*\\?["']?(?:Bash|Write|Edit|Read)\b["']?|\b(?:Bash|Write|Edit|Read)"?\)|tool_input\W{1,8}(?:get\W+)?file_path"#
    );
    target.sites(compared).find_map(|(script, span)| {
        let name = ["Bash", "Write", "Edit", "Read", "file_path"]
            .into_iter()
            .find(|it| script.code[span.clone()].contains(it))?;
        let (native, is_known) = match name {
            "file_path" if matches!(target.conventions.tool_names, ToolNames::Own) => {
                let key = target.agent.path_key();
                (key, key == name || target.reads_key(key))
            }
            _ => (native_name(target, name), target.mentions(native_name(target, name))),
        };
        let start = span.start + script.code[span].find(name)?;
        let message = format!("{} never sends `{name}`, so the hook misses these calls", target.agent.title);
        let help = format!(
            "look for `{native}`, or move the hook to .tenterhook/hooks.json, where it sees Claude Code's names"
        );
        (!is_known).then(|| Finding::new(&codes::FOREIGN_NAME, script.place(start..start + name.len()), message, help))
    })
}
