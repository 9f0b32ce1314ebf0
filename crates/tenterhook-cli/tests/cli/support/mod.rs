//! A scratch home and project, and the binary inside them.

pub mod agent;
pub mod server;
pub mod system;

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::RwLock;

use serde_json::Value;
use tenterhook::Environment;
use tenterhook_core::handler::shell::Interpreter;
use tenterhook_core::os::process::Launch;

/// The command that cargo has built for these tests, unless another build is named.
pub const BINARY: &str = match option_env!("TENTERHOOK_UNDER_TEST") {
    Some(installed) => installed,
    None => env!("CARGO_BIN_EXE_tenterhook"),
};

/// A script that is open for writing while another thread starts a process is "busy" when it is run.
static SPAWNING: RwLock<()> = RwLock::new(());

pub struct Stage {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("exit {}: {}{}", self.code, self.stdout, self.stderr))
    }
}

impl Stage {
    pub fn new() -> Self {
        Self::in_folder("project")
    }

    pub fn in_folder(name: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = system::real_path(root.path());
        let (home, project) = (real.join("home"), real.join(name).components().collect::<PathBuf>());
        for folder in [&home, &project.join(".git"), &real.join("tmp")] {
            fs::create_dir_all(folder).unwrap();
        }
        Self { _root: root, home, project }
    }

    /// A path in the project, or with `~/` in the home.
    pub fn path(&self, name: &str) -> PathBuf {
        let (base, name) = name.strip_prefix("~/").map_or((&self.project, name), |name| (&self.home, name));
        base.join(name.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    /// Writes a file, which is executable if it starts with `#!`.
    pub fn write(&self, name: &str, content: impl ToString) -> &Self {
        let (path, content) = (self.path(name), content.to_string());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _alone = SPAWNING.write();
        fs::write(&path, &content).unwrap();
        if content.starts_with("#!") {
            system::set_mode(&path, 0o755);
        }
        self
    }

    /// A file's text, which is empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The variables of a plain machine that has the command, and on which this is the home.
    pub fn vars(&self) -> Vec<(&'static str, OsString)> {
        system::vars(&self.home, &self.home.with_file_name("tmp"))
    }

    /// A program in the project, with nothing of the real environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().envs(self.vars());
        command
    }

    /// A line for `/bin/sh`, or on Windows for Git Bash.
    pub fn sh(&self, line: &str) -> Command {
        self.shell(if cfg!(windows) { Interpreter::GitBash } else { Interpreter::Sh }, line)
    }

    /// A line for a shell, which is found where this machine has it.
    pub fn shell(&self, shell: Interpreter, line: &str) -> Command {
        let program = shell.find(&Environment::new(&self.project).with_vars(std::env::vars_os())).unwrap();
        self.shell_at(program, shell, line)
    }

    /// A line for one program of that kind of shell.
    pub fn shell_at(&self, program: PathBuf, shell: Interpreter, line: &str) -> Command {
        let vars = self.vars().into_iter().map(|(name, value)| (name.into(), value)).collect();
        Launch { dir: self.project.clone(), vars, ..shell.running(program, line) }.command().unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Done {
        feed(&mut self.command(args), "")
    }
}

pub fn spawn(command: &mut Command) -> std::process::Child {
    let _shared = SPAWNING.read();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Runs a command to its end, with `input` on stdin.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Done {
    let mut child = spawn(command);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| system::without_wines_noise(&String::from_utf8_lossy(bytes));
    Done { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A path as it stands inside a JSON string.
pub fn in_json(path: &Path) -> String {
    path.to_str().unwrap().replace('\\', r"\\")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The files in and below a folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
