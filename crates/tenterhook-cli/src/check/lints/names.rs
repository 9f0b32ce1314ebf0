//! Another agent's names for tools and their inputs, in a script.

use super::matchers::native_name;
use crate::agents::profile::own_hooks::ToolNames;
use crate::check::codes;
use crate::check::finding::Finding;
use crate::check::target::Target;

pub fn check(target: &Target, findings: &mut Vec<Finding>) {
    findings.extend(foreign_name(target));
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
