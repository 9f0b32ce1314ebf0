//! `tenterhook hook` as a whole process.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{Contender, compare, timed};

const GUARD: &str =
    "#!/bin/sh\nread -r event\ncase $event in *'push --force'*) echo 'No force pushes.' >&2; exit 2;; esac\n";
static TENTERHOOK: LazyLock<String> =
    LazyLock::new(|| std::env::var("TENTERHOOK").expect("benches/run names the packaged command"));
/// A copy that the kernel has had to read back from the disk.
static REREAD: LazyLock<String> = LazyLock::new(|| format!("{}-reread", *TENTERHOOK));
static HOOK: LazyLock<[&str; 8]> =
    LazyLock::new(|| [&TENTERHOOK, "hook", "--host", "claude-code", "--event", "PreToolUse", "--timeout", "610"]);
/// The argument that has this program call [`print_peak`] on the rest.
pub const PEAK: &str = "--peak-of";
const FORCE_PUSH: &str = "cd app && git push --force origin main";
/// The most that `hook` may take with 20 rules, as a multiple of `/bin/true`.
const RULES_TARGET: f64 = 2.0;
/// The most that `hook` may take with one sh guard, as a multiple of the guard alone.
const GUARD_TARGET: f64 = 1.5;

/// A scratch home and project, with an approved hook file.
struct Project {
    root: tempfile::TempDir,
}

impl Project {
    fn new(handlers: Vec<Value>) -> Self {
        let project = Self { root: tempfile::tempdir().unwrap() };
        let hooks = json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}).to_string();
        for (name, text) in [
            (".tenterhook/hooks.json", &*hooks),
            (".agents/hooks.json", &hooks),
            (".git/HEAD", ""),
            ("guard.sh", GUARD),
        ] {
            let path = project.folder().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, text).unwrap();
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
        project.run(&[&TENTERHOOK, "trust", "--yes"], "");
        project
    }

    fn folder(&self) -> PathBuf {
        self.root.path().join("project")
    }

    fn event(&self, command: &str, description: &str) -> String {
        let input = json!({"command": command, "description": description});
        let mut event =
            json!({"session_id": "s", "transcript_path": "", "cwd": self.folder(), "permission_mode": "default"});
        (event["hook_event_name"], event["tool_name"]) = ("PreToolUse".into(), "Bash".into());
        (event["tool_input"], event["tool_use_id"]) = (input, "toolu_1".into());
        format!("{event}\n")
    }

    /// Runs a program as an agent would.
    fn run(&self, words: &[&str], input: &str) -> Output {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.folder()).env_clear().env("HOME", self.root.path());
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("CLAUDE_PROJECT_DIR", self.folder());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap()
    }

    /// `hook`'s peak memory in MiB. A child's counts that of its parent, so a fresh, small process starts it.
    fn peak(&self, event: &str) -> String {
        let this = std::env::current_exe().unwrap();
        let output = self.run(&[&[this.to_str().unwrap(), PEAK][..], &*HOOK].concat(), event);
        String::from_utf8(output.stdout).unwrap()
    }

    /// A contender that must give this verdict every time.
    fn contender<'a>(&'a self, name: &'a str, words: Vec<&'a str>, event: String, blocks: bool) -> Contender<'a> {
        let has_blocked =
            |it: Output| it.status.code() == Some(2) || String::from_utf8_lossy(&it.stdout).contains("\"deny\"");
        (name, Box::new(move || timed(|| assert_eq!(has_blocked(self.run(&words, &event)), blocks, "{name}"))))
    }

    fn hook<'a>(&'a self, name: &'a str, event: String, blocks: bool) -> Contender<'a> {
        self.contender(name, HOOK.to_vec(), event, blocks)
    }

    fn reread_hook(&self, event: String) -> Contender<'_> {
        self.contender(
            "the denial, program read back from the disk",
            [&[REREAD.as_str()], &HOOK[1..]].concat(),
            event,
            true,
        )
    }
}

/// Runs a program, and prints its peak memory.
#[expect(unsafe_code, reason = "std has no getrusage")]
pub fn print_peak(words: &[String]) {
    assert!(Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).status().unwrap().success());
    // SAFETY: all zeros is a valid `rusage`, and the pointer outlives the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    print!("{:.1}", usage.ru_maxrss as f64 / 1024.0);
}

/// Half are about commands and half about paths. The last one refuses a force push.
fn rules(count: usize) -> Vec<Value> {
    let rule = |n: usize| match n {
        _ if n == count => {
            json!({"type": "rule", "commands": ["git push --force|-f"], "decision": "deny", "reason": "No."})
        }
        _ if n.is_multiple_of(2) => {
            json!({"type": "rule", "commands": [format!("tool{n} destroy -f|--force")], "decision": "deny", "reason": "No."})
        }
        _ => {
            json!({"type": "rule", "paths": [format!("secret{n}/"), format!("*.key{n}")], "decision": "deny", "reason": "No."})
        }
    };
    (1..=count).map(rule).collect()
}

/// The rules of all the recipes, without their matchers, so that each is tried.
fn recipes() -> Vec<Value> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples/recipes");
    let mut files: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.sort();
    let rules = |file: &PathBuf| {
        let recipe: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        recipe["hooks"]["PreToolUse"][0]["hooks"].as_array().unwrap().clone()
    };
    files.iter().flat_map(rules).collect()
}

pub fn measure() {
    let [adapter, safety_net] = ["ADAPTER", "SAFETY_NET"].map(|name| std::env::var(name).ok());

    let project = Project::new(rules(20));
    let event = project.event(FORCE_PUSH, "");
    let floor = || project.contender("/bin/true", vec!["/bin/true"], event.clone(), false);
    let harmless = project.hook("tenterhook, no objection", project.event("cargo test && git status", ""), false);
    compare(
        &format!("hook, 20 rules, trust check and audit log on; target {RULES_TARGET:.1} times"),
        1000,
        vec![
            floor(),
            project.hook("tenterhook, a denial", event.clone(), true),
            harmless,
            project.reread_hook(event.clone()),
        ],
    );
    println!("  peak memory: {} MiB", project.peak(&event));
    let cooked = Project::new(recipes());
    compare(
        &format!("hook, the eleven recipes, trust check and audit log on; target {RULES_TARGET:.1} times"),
        1000,
        vec![
            floor(),
            cooked.hook("tenterhook, a denial", cooked.event(FORCE_PUSH, ""), true),
            cooked.hook("tenterhook, no objection", cooked.event("cargo test && git status", ""), false),
        ],
    );
    if let Some(peer) = &safety_net {
        let peer =
            project.contender("cc-safety-net, its own rules", vec![peer, "hook", "--coding-cli"], event.clone(), true);
        compare("the same denial by a peer", 30, vec![floor(), peer]);
    }

    let guarded = Project::new(vec![json!({"type": "command", "command": "./guard.sh"})]);
    let event = guarded.event(FORCE_PUSH, "");
    let direct = guarded.contender("sh -c of the guard", vec!["/bin/sh", "-c", "./guard.sh"], event.clone(), true);
    let mut contenders =
        vec![direct, guarded.hook("tenterhook", event.clone(), true), guarded.reread_hook(event.clone())];
    if let Some(peer) = &adapter {
        contenders.push(guarded.contender(
            "agent-harness-adapter",
            vec![peer, "hook", "--hooks", ".agents/hooks.json", "claude", "pre-tool"],
            event,
            true,
        ));
    }
    compare(&format!("hook, one small sh guard; target {GUARD_TARGET} times"), 1000, contenders);

    let sizes = ["usual", "10 times", "100 times"].into_iter().zip([1, 10, 100]);
    for (title, rule_count, commands, text) in [
        ("event size, from 10 KB", 0, 0, 10_000),
        ("hook count, from 20", 20, 0, 0),
        ("command length, from 1 KB", 0, 25, 0),
    ] {
        let projects: Vec<_> = sizes
            .clone()
            .map(|(name, times)| (name, times, Project::new(rules((rule_count * times).max(20)))))
            .collect();
        let line = |times: usize| "grep -n 'a b' src/lib.rs | sort > out; ".repeat(commands * times) + FORCE_PUSH;
        let event = |it: &Project, times: usize| it.event(&line(times), &"x".repeat(text * times));
        let contenders = projects.iter().map(|(name, times, it)| it.hook(name, event(it, *times), true));
        compare(&format!("hook, growing with the {title}"), 50, contenders.collect());
        let peaks: Vec<String> = projects.iter().map(|(_, times, it)| it.peak(&event(it, *times))).collect();
        println!("  peak memory: {} MiB", peaks.join(", "));
    }
}
