use serde_json::{Value, json};
use tenterhook::Environment;

use crate::check::silence::Silence;
use crate::check::system::System;
use crate::check::{report, sources};
use crate::project::sources::Sources;

const SETTINGS: &str = ".claude/settings.json";
const WITH_GIT: &[&str] = &["Git/bin/bash.exe", "bin/pwsh", "bin/python"];
const WITH_PWSH: &[&str] = &["bin/pwsh", "bin/python"];
const BARE: &[&str] = &["bin/powershell", "bin/cmd", "bin/python"];

/// What is said of a guard in this file, on a Windows that has these programs.
fn faults(file: &str, handler: Value, programs: &[&str]) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    let mut handler = handler;
    handler["type"] = "command".into();
    let config = json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string();
    let scripts =
        ["g.py", "g.sh", "g.ps1"].into_iter().chain(programs.iter().copied()).map(|name| (name, "#!/bin/sh\n"));
    for (name, text) in scripts.chain([(file, config.as_str())]) {
        let is_program = cfg!(windows) && name.starts_with("bin/");
        let path = root.path().join(if is_program { format!("{name}.exe") } else { name.to_owned() });
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    let environment = Environment::new(root.path())
        .with_vars([("PATH", root.path().join("bin")), ("ProgramFiles", root.path().to_owned())]);
    let sources = Sources { config: vec![root.path().join(file)], ..Sources::default() };
    let loaded = sources::load(System { is_windows: true, environment: environment.clone() }, &sources, &[]).unwrap();
    let findings = report(&loaded, &environment, &Silence::default()).findings;
    findings.iter().filter(|it| it.code.name != "not-portable").map(|it| it.message.clone()).collect()
}

#[track_caller]
fn assert_says(faults: Vec<String>, text: &str) {
    assert!(matches!(faults.as_slice(), [only] if only.contains(text)), "{faults:?}");
}

#[test]
fn a_script_is_no_program() {
    for script in ["${CLAUDE_PROJECT_DIR}/g.py", "${CLAUDE_PROJECT_DIR}/g.sh"] {
        let direct = json!({"command": script, "args": []});
        assert_says(faults(SETTINGS, direct.clone(), WITH_GIT), "(error 193), so calls go through unchecked");
        assert_says(faults(".tenterhook/hooks.json", direct, WITH_GIT).drain(..1).collect(), "every call is blocked");
    }
    let mended = json!({"command": "python", "args": ["${CLAUDE_PROJECT_DIR}/g.py"]});
    assert_eq!(faults(SETTINGS, mended, BARE), [""; 0]);
}

#[test]
fn sh_needs_git_bash() {
    for command in [
        r#""$CLAUDE_PROJECT_DIR"/g.sh"#,
        r#"python "$CLAUDE_PROJECT_DIR/g.py""#,
        "if [ -f a ]; then exit 2; fi",
        "echo no >&2; exit 2",
        "python -V 2>/dev/null",
    ] {
        assert_says(faults(SETTINGS, json!({"command": command}), WITH_PWSH), "PowerShell runs the hook");
        assert_eq!(faults(SETTINGS, json!({"command": command}), WITH_GIT), [""; 0], "{command}");
    }
    for handler in [json!({"command": "true", "shell": "bash"}), json!({"command": "bash -c true"})] {
        assert_says(faults(SETTINGS, handler, WITH_PWSH), "Git Bash is not installed");
    }
    for command in
        [r#"python "${CLAUDE_PROJECT_DIR}/g.py""#, r#"& "$env:CLAUDE_PROJECT_DIR\g.ps1"; exit $LASTEXITCODE"#]
    {
        assert_eq!(faults(SETTINGS, json!({"command": command}), BARE), [""; 0], "{command}");
    }
}

#[test]
fn without_git_bash_a_shell_line_fails_closed() {
    let mut handler = json!({"command": "if [ -f a ]; then exit 2; fi"});
    assert_says(faults(SETTINGS, handler.clone(), WITH_PWSH), "so every call is blocked");
    handler["onFailure"] = "continue".into();
    assert_says(faults(SETTINGS, handler.clone(), WITH_PWSH), "so calls go through unchecked");
    handler["command"] = r#"python "$CLAUDE_PROJECT_DIR/g.py""#.into();
    assert_says(faults(SETTINGS, handler, WITH_PWSH), "so every call is blocked");
}

#[test]
fn advice_spells_paths_with_slashes() {
    let system = System { is_windows: true, environment: Environment::new(".") };
    assert_eq!(system.with_slashes(r".claude\settings.json"), ".claude/settings.json");
}

#[test]
fn the_scripts_of_powershell_and_cmd_are_found_too() {
    let gone = json!({"command": r"python .\hooks\gone.py"});
    for file in [SETTINGS, ".openhands/hooks.json"] {
        assert_says(faults(file, gone.clone(), BARE), "gone.py`, so `python` exits 2 and every call is blocked");
    }
    let followed = json!({"command": "python gone.py; exit 0"});
    assert_says(faults(SETTINGS, followed, BARE), "that step of the command fails");
}

#[test]
fn git_bash_is_bash() {
    assert_eq!(faults(SETTINGS, json!({"command": "[[ a == b ]]"}), WITH_GIT), [""; 0]);
}

#[test]
fn only_powershell_7_chains_commands() {
    let handler = json!({"command": "python -V || exit 2", "onFailure": "block"});
    assert_says(faults(SETTINGS, handler.clone(), BARE), "no `||`, so the command does not parse and every call is");
    assert_eq!(faults(SETTINGS, handler, WITH_PWSH), [""; 0]);
}

#[test]
fn each_agent_has_its_own_shell() {
    let openhands = |command: &str| faults(".openhands/hooks.json", json!({"command": command}), BARE);
    assert_says(openhands("./g.sh"), "cmd.exe runs the hook");
    assert_says(openhands("python $OPENHANDS_PROJECT_DIR/g.py"), "cmd.exe runs the hook");
    assert_eq!(openhands(r#"python "%OPENHANDS_PROJECT_DIR%\g.py" || exit 2"#), [""; 0]);

    let mut handler = json!({"command": "[ -f a ]"});
    assert_says(faults(".codex/hooks.json", handler.clone(), WITH_GIT), "PowerShell runs the hook");
    handler["commandWindows"] = "Test-Path a".into();
    assert_eq!(faults(".codex/hooks.json", handler, WITH_GIT), [""; 0]);
    assert_says(faults(".github/hooks/a.json", json!({"bash": "true"}), WITH_GIT), "no command for Windows");
}
