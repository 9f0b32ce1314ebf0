//! Every code that `check` can report. `docs/check.md` lists this table, and a test keeps the two alike.

use serde::Serialize;
use tenterhook_core::config::flaw::closest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// The most that a finding has. Where less is at stake, it has less.
    pub severity: Severity,
    pub summary: &'static str,
}

macro_rules! codes {
    ($($constant:ident $name:literal $severity:ident $summary:literal)*) => {
        $(pub static $constant: Code = Code { name: $name, severity: Severity::$severity, summary: $summary };)*
        pub static ALL: &[&Code] = &[$(&$constant),*];
    };
}

codes! {
    INVALID_SYNTAX "invalid-syntax" Error "The file does not parse, so none of its hooks load."
    UNREADABLE_CONFIG "unreadable-config" Error "A file that should hold hooks is missing or cannot be read."
    UNREAD_CONFIG "unread-config" Note "The file belongs to an agent whose hook format `check` does not know."
    MALFORMED_ENTRY "malformed-entry" Error "A group or handler has the wrong shape, which can cost the whole file."
    MISSING_WRAPPER "missing-wrapper" Error "An event stands outside `hooks`."
    UNKNOWN_EVENT "unknown-event" Error "An event is misspelt, or is another agent's."
    UNKNOWN_KEY "unknown-key" Error "A key is misspelt, or means nothing to this agent."
    MISPLACED_KEY "misplaced-key" Error "A handler's key, such as `if` or `command`, stands outside a handler."
    REPEATED_KEY "repeated-key" Error "A key comes twice in one object, and only the last one counts."
    UNSUPPORTED_HANDLER "unsupported-handler" Error "The event does not take this type of handler."
    HOOKS_DISABLED "hooks-disabled" Warning "A setting switches hooks off."
    DAMAGED_ENTRY "damaged-entry" Error "A project's entry is damaged, lacks an event, or lets calls through when tenterhook is missing."
    DISABLED_ENTRY "disabled-entry" Error "One of the project's shared settings switches its entry off."
    MISSING_ENTRY "missing-entry" Error "An agent that `--require-entry` names has no entry in the project."
    INVALID_MATCHER "invalid-matcher" Error "The agent does not accept the matcher."
    DEAD_MATCHER "dead-matcher" Error "The matcher, or a part of it, names nothing that the agent sends."
    IGNORED_MATCHER "ignored-matcher" Note "The event takes no matcher, so the hook runs every time."
    INVALID_IF "invalid-if" Error "The `if` cannot match."
    TIMEOUT_UNIT "timeout-unit" Warning "The timeout looks like milliseconds where seconds count, or the reverse."
    TIMEOUT_PAST_ENTRY "timeout-past-entry" Warning "The timeout is longer than the time that the agent gives tenterhook."
    ASYNC_GUARD "async-guard" Error "A background hook on a gate cannot block."
    DISARMED_DUPLICATE "disarmed-duplicate" Error "A later copy of a hook takes away its `onFailure: \"block\"`, or sends it to the background."
    NARROW_RULE "narrow-rule" Warning "A rule such as `rm -rf` misses other spellings of the same command, or its path starts in the wrong place."
    DEAD_RULE "dead-rule" Error "A rule, or one of its conditions, can never fire."
    UNPROTECTED_SCRIPT "unprotected-script" Warning "No rule keeps the agent from changing a guard's script."
    MISSING_SCRIPT "missing-script" Error "The script that the hook starts does not exist."
    NOT_EXECUTABLE "not-executable" Error "The script is started directly but may not be executed."
    CRLF_SCRIPT "crlf-script" Error "The script has Windows line endings, which break a shell or a `#!` line."
    BAD_SHEBANG "bad-shebang" Error "The script is started directly but does not begin with `#!`."
    CANNOT_START "cannot-start" Error "The hook cannot start on this system, such as an sh line on Windows without Git Bash."
    MISSING_PROGRAM "missing-program" Warning "A program, such as jq, is not on this machine's `PATH`."
    UNQUOTED_PATH "unquoted-path" Warning "A directory's variable is unquoted, so it splits at a space."
    RELATIVE_PATH "relative-path" Warning "The script is found only while the agent is in the project's root."
    UNREAD_SCRIPT "unread-script" Note "The script could not be checked: it is unreadable, or over 256 KiB."
    UNSET_VARIABLE "unset-variable" Error "The hook reads a variable or an argument that neither its agent nor the hook sets."
    UNKNOWN_FIELD "unknown-field" Error "The hook reads a field that its event never has."
    HIDDEN_EVENT "hidden-event" Error "A program reads the event from stdin, but its stdin is a here-document."
    SHELL_SYNTAX "shell-syntax" Error "The command or script does not parse in the shell that runs it."
    BASHISM "bashism" Error "Bash's syntax in text that `/bin/sh` runs."
    ECHOED_EVENT "echoed-event" Warning "The event goes through sh's `echo`, which rewrites its backslashes."
    EXIT_1_GUARD "exit-1-guard" Error "A guard refuses with exit 1, which does not block."
    LOST_DENIAL "lost-denial" Error "A denial comes in a form or place that the agent does not read."
    INVALID_REPLY "invalid-reply" Error "The agent rejects a reply, or does not read the context in it."
    REASON_ON_STDOUT "reason-on-stdout" Warning "A hook exits 2 with its reason on stdout, where nobody reads it."
    UNHEARD_OUTPUT "unheard-output" Note "A hook only prints plain text, on an event where the model does not get that."
    BLANKET_ALLOW "blanket-allow" Warning "`allow` is printed to mean no objection, and skips the permission prompt."
    STOP_LOOP "stop-loop" Warning "A `Stop` hook blocks without looking at `stop_hook_active`."
    FOREIGN_REPLY "foreign-reply" Error "The reply is in another agent's words."
    FOREIGN_NAME "foreign-name" Warning "The script looks for another agent's tool or field."
    LEFT_BEHIND "left-behind" Note "An enabled plugin or a `permissions.deny` entry does not reach the other agents."
    NOT_PORTABLE "not-portable" Warning "Part of a hook will not carry over to another agent that the project uses."
}

pub fn find(name: &str) -> Result<&'static Code, String> {
    ALL.iter().copied().find(|code| code.name == name).ok_or_else(|| {
        match closest(name, ALL.iter().map(|code| code.name)) {
            Some(meant) => format!("there is no code `{name}`; did you mean `{meant}`?"),
            None => format!("there is no code `{name}`; `tenterhook check --codes` lists them"),
        }
    })
}
