//! A scratch home and project, and the binary inside them.

pub mod agent;
pub mod server;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::RwLock;

use serde_json::Value;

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
        let real = root.path().canonicalize().unwrap();
        let (home, project) = (real.join("home"), real.join(name));
        for folder in [&home, &project.join(".git"), &real.join("tmp")] {
            fs::create_dir_all(folder).unwrap();
        }
        Self { _root: root, home, project }
    }

    /// A path in the project, or with `~/` in the home.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/").map_or_else(|| self.project.join(name), |name| self.home.join(name))
    }

    /// Writes a file, which is executable if it starts with `#!`.
    pub fn write(&self, name: &str, content: impl ToString) -> &Self {
        let (path, content) = (self.path(name), content.to_string());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _alone = SPAWNING.write();
        fs::write(&path, &content).unwrap();
        if content.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        self
    }

    /// A file's text, which is empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A program in the project, with nothing of the real environment but a plain path.
    pub fn program(&self, program: &str) -> Command {
        let path = format!("{}:/usr/local/bin:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("PATH", path).env("HOME", &self.home);
        command.env("TMPDIR", self.home.with_file_name("tmp"));
        command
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
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Done { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The files in and below a folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
