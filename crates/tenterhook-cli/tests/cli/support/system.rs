//! What the tests need that differs between Unix and Windows.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::BINARY;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// `PATH` with the command, the system's own programs, and the directories in which this machine has `more`.
pub fn path_with(more: &[&str]) -> OsString {
    let directory = |program: PathBuf| program.parent().unwrap().to_owned();
    let found = more.iter().map(|name| which::which(name).unwrap_or_else(|_| panic!("{name} is not on the PATH")));
    let programs = std::iter::once(std::path::absolute(BINARY).unwrap()).chain(found);
    std::env::join_paths(programs.map(directory).chain(system_directories())).unwrap()
}

fn system_directories() -> Vec<PathBuf> {
    if cfg!(unix) {
        return ["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from).to_vec();
    }
    let under = |name, path| Path::new(&std::env::var_os(name).unwrap()).join(path);
    vec![under("ProgramFiles", r"Git\usr\bin"), under("ProgramFiles", r"PowerShell\7"), under("SystemRoot", "System32")]
}

/// On Windows too, tenterhook's own directories are `~/.config/tenterhook` and `~/.local/state/tenterhook`.
pub fn vars(home: &Path, temp: &Path) -> Vec<(&'static str, OsString)> {
    let mut vars = vec![("PATH", path_with(&[])), ("HOME", home.into())];
    if cfg!(unix) {
        vars.push(("TMPDIR", temp.into()));
        return vars;
    }
    vars.extend([
        ("USERPROFILE", home.into()),
        ("APPDATA", home.join(".config").into()),
        ("LOCALAPPDATA", home.join(r".local\state").into()),
        // The first Git Bash to start makes this the `/tmp` of all that run beside it, so it must outlast each test.
        ("TMP", std::env::temp_dir().into()),
    ]);
    for name in ["SystemRoot", "SystemDrive", "windir", "COMSPEC", "PATHEXT", "ProgramFiles"] {
        vars.extend(std::env::var_os(name).map(|value| (name, value)));
    }
    if is_wine() {
        let utilities = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/support/utilities.bash");
        vars.push(("BASH_ENV", std::path::absolute(utilities).unwrap().into()));
    }
    vars
}

pub fn is_wine() -> bool {
    cfg!(windows) && system_directories().iter().any(|directory| directory.join("wineboot.exe").exists())
}

/// A path without symlinks or short names, and without Windows' `\\?\`.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

/// Windows has no modes. To Git Bash, a file that starts with `#!` is executable.
#[cfg(windows)]
pub fn set_mode(_: &Path, _: u32) {}

/// Takes out the warning that Git Bash starts with under Wine, as it is printed or as it stands in a JSON string.
pub fn without_wines_noise(text: &str) -> String {
    const WARNING: &str = "Cygwin WARNING:
  Couldn't compute FAST_CWD pointer.  This typically occurs if you're using
  an older Cygwin version on a newer Windows.  Please update to the latest
  available Cygwin version from https://cygwin.com/.  If the problem persists,
  please see https://cygwin.com/problems.html

";
    if cfg!(unix) {
        return text.to_owned();
    }
    text.replace(WARNING, "").replace(&WARNING.replace('\n', r"\n"), "")
}
