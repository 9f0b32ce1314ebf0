//! Variables and arguments that a hook reads, and that nothing sets.

use tenterhook_core::config::hook::SourceKind;
use tenterhook_core::handler::command::substitute;
use tenterhook_core::policy::shell::is_among;

use super::startup::without_script;
use crate::agents::{self, Agent};
use crate::check::codes::{self, Severity};
use crate::check::consequence::{Ending, Often};
use crate::check::finding::Finding;
use crate::check::reads::variables::{IfUnset, VariableRead};
use crate::check::script::{Language, Script};
use crate::check::target::Target;

/// What shells, systems and common tools set. A final `*` is any text.
const STANDARD: &str = "_ BASH* COLUMNS COMSPEC DISPLAY EDITOR EPOCH* EUID FUNCNAME GROUPS HOME HOSTNAME HOSTTYPE IFS \
    LANG LC_* LINENO LINES LOGNAME MACHTYPE MAPFILE MSYS* OLDPWD OPTARG OPTIND OS OSTYPE PATH PIPESTATUS PPID PS1 PS4 PWD \
    RANDOM REPLY SECONDS SHELL SHLVL SRANDOM SSH_* TEMP TERM* TMP TMPDIR TMUX* TZ UID USER USERNAME USERPROFILE \
    APPDATA LOCALAPPDATA WAYLAND_* WSL* XDG_* ZSH* CI GITHUB_* VIRTUAL_ENV CONDA_* NVM_* TENTERHOOK_* user_config";

/// A name that is made of these words is meant to hold a part of the event.
const EVENT_WORDS: &str = "TOOL FILE FILES FILEPATH FILENAME PROMPT COMMAND CMD INPUT OUTPUT RESULT RESPONSE ARGS ARGUMENTS \
    PARAMS NOTIFICATION MESSAGE SESSION TRANSCRIPT EVENT CONTENT SUBAGENT";
/// And of these, which alone say nothing.
const JOINING_WORDS: &str = "HOOK NAME PATH PATHS USER BASH ID USE TYPE DATA JSON EDITED CHANGED MODIFIED CURRENT LAST \
    TARGET TEXT TITLE ARG PARAM OLD NEW STRING EXIT CODE STDOUT STDERR CALL PAYLOAD WRITTEN";

/// What a variable's name says about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    PartOfTheEvent,
    /// It starts with an agent's name.
    Agents,
    /// Users set such a thing for themselves.
    Credential,
    Other,
}

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    if let Some(finding) = placeholder(target) {
        return findings.push(finding);
    }
    let mut seen = Vec::new();
    // Where a quote is left open, there is no telling code from text.
    for script in target.all_scripts().filter(|script| script.rejection(&target.loaded.system).is_none()) {
        let reads = script.variable_reads();
        for read in &reads {
            if !seen.contains(&read.name) {
                seen.push(read.name);
                findings.extend(unset(target, script, read, &reads));
            }
        }
    }
    findings.extend(template(target));
    findings.extend(argument(target));
}

fn is_listed<'a>(name: &str, list: impl IntoIterator<Item = &'a str>) -> bool {
    list.into_iter().any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

fn agent_of(name: &str) -> Option<&'static Agent> {
    let (first, _) = name.split_once('_')?;
    agents::with_known_hooks().find(|agent| agent.program.eq_ignore_ascii_case(first))
}

fn kind(name: &str) -> Kind {
    let upper = name.to_uppercase();
    let words: Vec<&str> = upper.split('_').skip(usize::from(agent_of(name).is_some())).collect();
    let is_of_the_event = words.iter().any(|word| is_among(word, EVENT_WORDS))
        && words.iter().all(|word| is_among(word, EVENT_WORDS) || is_among(word, JOINING_WORDS));
    if is_of_the_event
        || agent_of(name).is_some() && words[0] == "TOOL"
        || pattern!(r"^TOOL_(?:INPUT|OUTPUT|RESULT|RESPONSE|ARGS?|PARAMS?)_").is_match(&upper)
    {
        Kind::PartOfTheEvent
    } else if words.iter().any(|word| is_among(word, "KEY TOKEN SECRET PASSWORD URL WEBHOOK HOME ENDPOINT HOST TOPIC"))
    {
        Kind::Credential
    } else if agent_of(name).is_some() {
        Kind::Agents
    } else {
        Kind::Other
    }
}

/// Whether it belongs to a plugin, as far as can be told.
fn is_in_a_plugin(target: &Target) -> bool {
    let source = &target.hook.source;
    let is_frontmatter = matches!(source.kind, SourceKind::Skill | SourceKind::Subagent);
    let mut directories = source.document.path.ancestors().take(4);
    source.plugin.is_some()
        || target.written.is_elsewhere
        || is_frontmatter && directories.any(|directory| directory.join(".claude-plugin").is_dir())
}

fn is_set(target: &Target, name: &str, kind: Kind) -> bool {
    let by_the_agent = match name {
        "CLAUDE_ENV_FILE" if target.is_canonical() => target.spec.exports.is_some() || target.is_shared,
        "CLAUDE_CODE_SESSION_ID" => target.is_canonical(),
        _ if pattern!("PLUGIN_(?:ROOT|DATA|OPTION_)").is_match(name) => {
            is_in_a_plugin(target) && (name.starts_with("CLAUDE_") || !target.is_canonical())
        }
        _ if kind == Kind::PartOfTheEvent => target.conventions.variables.contains(&name),
        _ => is_listed(name, target.conventions.variables.iter().copied()),
    };
    let by_the_user = matches!(kind, Kind::Credential | Kind::Other) && target.environment.var(name).is_some();
    by_the_agent
        || by_the_user
        || is_listed(name, STANDARD.split_whitespace())
        || target.is_canonical() && target.loaded.variables.contains_key(name)
        || target.written.variables.iter().any(|it| it == name)
        || target.all_scripts().any(|script| script.sets(name))
}

/// `reads` are all those of the script.
fn unset(target: &Target, script: &Script, read: &VariableRead, reads: &[VariableRead]) -> Option<Finding> {
    let (name, kind) = (read.name, kind(read.name));
    let is_ever = |if_unset| reads.iter().any(|other| other.name == name && other.if_unset == if_unset);
    let is_prepared = is_ever(IfUnset::Empty) || is_ever(IfUnset::Default);
    let is_agents = agent_of(name).is_some();
    let takes_in_others = target.has(pattern!(
        r"(?m)(?:^|[;&|{]|then)\s*(?:source|\.|eval|export \$\(|declare -\w+ .?\$)\s?[^\w.(]|\bsource |dotenv"
    ));
    let is_powershell = !script.language.is_shell() && script.code[..read.span.start].ends_with(['$', '{']);
    if is_ever(IfUnset::OtherSource) || takes_in_others && !is_agents || is_set(target, name, kind) {
        return None;
    }
    let has_the_event = target.is_partly_read() || reads_the_event(target);
    let severity = match kind {
        Kind::PartOfTheEvent => {
            let field = field_for(name).rsplit('.').next().unwrap_or_default();
            let is_an_option =
                !is_agents && !name.contains("TOOL") && (is_ever(IfUnset::Default) || has_the_event && is_prepared);
            if is_an_option || has_the_event && is_prepared && (target.mentions(field) || target.is_partly_read()) {
                return None;
            }
            if has_the_event && is_prepared || is_ever(IfUnset::Default) { Severity::Warning } else { Severity::Error }
        }
        // With no event to go by, the hook depends on this one.
        Kind::Agents if is_prepared && !is_ever(IfUnset::Default) && !is_a_switch(name) && !has_the_event => {
            Severity::Warning
        }
        _ if is_prepared || is_powershell => return None,
        Kind::Agents if script.is_inline() => Severity::Error,
        Kind::Agents | Kind::Other => Severity::Warning,
        Kind::Credential => Severity::Note,
    };
    let title = target.agent.title;
    let effect = effect(target, script, read);
    let (message, help) = match kind {
        Kind::PartOfTheEvent => (
            format!("{title} does not set `{name}`, so {effect}"),
            format!("read the event from stdin, as with `jq -r {}`", field_for(name)),
        ),
        Kind::Agents if pattern!("DIR|ROOT|CWD|WORKSPACE").is_match(name) => (
            format!("{title} does not set `{name}` here, so {effect}"),
            format!("use `{}`", target.conventions.project_root),
        ),
        _ => (
            format!("neither {title} nor the hook sets `{name}`, so unless the user does, {effect}"),
            "set it in the hook, or give it a default".to_owned(),
        ),
    };
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(read.span.clone()), message, help).at_most(severity))
}

/// Whether it is there to be set by a user, or by another agent.
fn is_a_switch(name: &str) -> bool {
    let switch = pattern!(
        r"DEBUG|VERBOSE|QUIET|SKIP|ABLE|FORCE|ALLOW|BYPASS|MODE|LOG|AUTO|REMOTE|PLUGIN|SKILL|_(?:NO|OFF|CODE)(?:_|$)"
    );
    switch.is_match(name)
        || agents::with_known_hooks().any(|it| is_listed(name, it.conventions().variables.iter().copied()))
}

fn reads_the_event(target: &Target) -> bool {
    target.all_scripts().any(|script| (!script.is_inline() || target.launches.is_empty()) && script.reads_stdin())
}

fn effect(target: &Target, script: &Script, read: &VariableRead) -> String {
    let in_its_path = target.launches.iter().find(|launch| script.is_inline() && launch.written.contains(read.name));
    let is_strict =
        script.language.is_shell() && pattern!(r"\bset -\w*u|\bnounset").is_match(&script.code[..read.span.start]);
    let line = script.bare[script.line_start(read.span.start)..].lines().next().unwrap_or_default();
    let is_in_a_subshell = pattern!(r"\(|[^|]\|(?:[^|]|$)").is_match(line);
    match in_its_path {
        Some(launch) => format!("the path is wrong: {}", without_script(target, launch, Often::Always)),
        None if read.if_unset == IfUnset::Unprepared
            && pattern!(r#"^\}?"?/"#).is_match(&script.code[read.span.end..]) =>
        {
            "the path is wrong".to_owned()
        }
        None if read.if_unset == IfUnset::Default => "the hook always takes the default".to_owned(),
        None if is_strict && read.if_unset == IfUnset::Unprepared && !is_in_a_subshell => {
            let ending = Ending::error(if script.language == Language::Sh { 2 } else { 1 });
            format!(
                "`set -u` ends the script there and {}",
                target.consequence_of_script(script, ending, Often::Sometimes)
            )
        }
        None => "the hook finds nothing there".to_owned(),
    }
}

/// Where the event has what the name stands for.
fn field_for(name: &str) -> &'static str {
    let fields = [
        ("TRANSCRIPT", ".transcript_path"),
        ("SESSION", ".session_id"),
        ("FILE", ".tool_input.file_path"),
        ("PATH", ".tool_input.file_path"),
        ("COMMAND", ".tool_input.command"),
        ("CMD", ".tool_input.command"),
        ("PROMPT", ".prompt"),
        ("NOTIFICATION", ".message"),
        ("MESSAGE", ".message"),
        ("EVENT", ".hook_event_name"),
        ("NAME", ".tool_name"),
        ("OUTPUT", ".tool_response"),
        ("RES", ".tool_response"),
    ];
    fields.into_iter().find(|(word, _)| name.to_uppercase().contains(word)).map_or(".tool_input", |(_, field)| field)
}

/// A plugin's placeholder, in a hook of no plugin.
fn placeholder(target: &Target) -> Option<Finding> {
    let (command, script) = (target.command()?, target.scripts.first()?);
    // Whoever installs a plugin sets its options.
    if !target.is_canonical() || is_in_a_plugin(target) {
        return None;
    }
    let cause = substitute(&command.line(), target.hook, target.environment).err()?;
    let place = script.place(pattern!(r"\$\{(?:CLAUDE_PLUGIN_|user_config\.)\w+\}").find(&script.code)?.range());
    let message =
        format!("the hook cannot start, as {cause}, so {}", target.consequence(&Ending::NotStarted, Often::Always));
    let help = "use `${CLAUDE_PROJECT_DIR}`, or move the hook into a plugin";
    Some(Finding::new(&codes::UNSET_VARIABLE, place, message, help))
}

/// No agent treats a command as a template.
fn template(target: &Target) -> Option<Finding> {
    let script = target.scripts.first()?;
    let mut slots = pattern!(r"\{\{\s*([\w.]+)\s*\}\}").captures_iter(&script.code);
    let slot = slots.find(|slot| kind(&slot[1].replace('.', "_")) == Kind::PartOfTheEvent)?;
    let message = format!("nothing fills in `{}`, so the command gets that very text", &slot[0]);
    let help = format!("read the event from stdin, as with `jq -r {}`", field_for(&slot[1]));
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(slot.get_match().range()), message, help))
}

/// A script that expects the event as its first argument.
fn argument(target: &Target) -> Option<Finding> {
    let has_a_subject = target.spec.is_about_a_tool() || target.hook.event == "UserPromptSubmit";
    if !has_a_subject || target.is_shared || target.is_partly_read() || reads_the_event(target) {
        return None;
    }
    let [launch] = &target.launches[..] else { return None };
    let script =
        target.scripts.get(1).filter(|_| !launch.has_arguments && !target.scripts[0].code.contains("xargs"))?;
    let first = match script.language {
        Language::Python => pattern!(r"\b(sys\.argv\[1\])"),
        Language::JavaScript => pattern!(r"\b(process\.argv\[2\])"),
        _ => pattern!(r#"(?m)^\w+="?(\$1|\$\{1(?::-)?\})"#),
    };
    let found = first.captures(&script.code)?.get(1)?;
    let message = format!("the script is given no arguments, so it finds nothing in `{}`", found.as_str());
    let help = "read the event from stdin, as with `jq -r .tool_input`";
    Some(Finding::new(&codes::UNSET_VARIABLE, script.place(found.range()), message, help))
}
