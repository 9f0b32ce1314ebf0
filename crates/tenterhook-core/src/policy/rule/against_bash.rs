//! Generated lines, run by bash with a stub for a program. `TENTERHOOK_BASH_LINES` sets how many.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::{env, fs};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::Access;
use super::tests::{answer, rule};

const STUB: &str = "#!/bin/sh\necho \"$*\" >> \"$HOME/log\"\n";

/// Rows, with `␤` for a newline.
const SPELLINGS: &str = r#"stub go -f
stub -qf go
'stub' "go" -\f
st\␤ub g\␤o -f
$'\x73tub' go $'\055f'
{stub,go} -{f,q}
stub >/dev/null go 2>&1 -f
A=1 stub go -f
P=stub; $P go -f
F=-f; stub go $F
stub go ${NONE:-"-f"}
stub $(echo go) `echo -f`
./st?b go -f
echo -f | xargs stub go
for f in -f; do stub go "$f"; done
a=(go -f); stub "${a[@]}"
stub go -q"#;

/// `@S` is the inner line, `@Q` and `@D` the same in single and double quotes, `@B` escaped for backticks, `@E` a
/// fresh delimiter.
const FRAMES: &str = r#"true && @S
# it's␤@S
echo "a'b" \" $'\''; @S
(@S␤) | cat
( (@S␤) )
{ @S␤} 3<>file
time { @S␤}
! { @S␤}
if true; then @S␤fi
while true; do @S␤break; done
for x in 1; do @S␤done
for ((i=0; i<1; i++)); do @S␤done
case a in b|c) ;; a) @S␤;; esac
f@E() { @S␤}; f@E
[[ -n $( @S␤) ]]
echo "$( @S␤)"
x=$( @S␤)
echo `@B␤`
echo ${NONE:-$( @S␤)}
echo "${HOME#$( @S␤)}"
echo $((1 + 0$( @S␤)))
cat <(@S␤)
cat <<@E␤  $( @S␤)␤@E
cat <<@E; true␤it's␤@E␤@S
cat <<'@E'␤@S␤@E
bash <<'@E'␤@S␤@E
bash <<< @Q
bash -ec @Q
bash -c @D
eval @D
trap @Q EXIT
echo @Q
printf '%s\n' @Q | bash
env -u X A=1 timeout 60 nice -n 1 bash -c @Q
command nohup bash -c @Q
echo 1 | xargs -n 1 bash -c @Q
find . -maxdepth 0 -exec bash -c @Q \;"#;

fn framed(inner: String, (depth, frame): (usize, &str)) -> String {
    let escaped =
        |special: &str| special.chars().fold(inner.clone(), |text, each| text.replace(each, &format!("\\{each}")));
    let frame = frame.replace('␤', "\n").replace("@E", &format!("E{depth}"));
    let fillings = [
        ("@S", inner.clone()),
        ("@Q", format!("'{}'", inner.replace('\'', r"'\''"))),
        ("@D", format!("\"{}\"", escaped("\\\"$`"))),
        ("@B", escaped("\\`$")),
    ];
    let (mark, filling) = fillings.iter().find(|(mark, _)| frame.contains(mark)).unwrap();
    frame.replace(mark, filling)
}

#[test]
#[ignore = "needs bash"]
fn a_command_that_runs_is_never_missed_in_silence() {
    let count: usize = env::var("TENTERHOOK_BASH_LINES").map_or(500, |count| count.parse().unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let (home, log) = (scratch.path(), scratch.path().join("log"));
    fs::write(home.join("stub"), STUB).unwrap();
    fs::set_permissions(home.join("stub"), fs::Permissions::from_mode(0o755)).unwrap();
    let rule = rule(&["stub go -f"], &[], Access::Any);
    let frames = prop::collection::vec(select(Vec::from_iter(FRAMES.lines())), 0..4);
    let lines = (select(Vec::from_iter(SPELLINGS.lines())), frames)
        .prop_map(|(spelling, frames)| frames.into_iter().enumerate().fold(spelling.replace('␤', "\n"), framed));
    let mut runner = TestRunner::deterministic();
    let (mut tally, mut missed) = (std::collections::BTreeMap::new(), Vec::new());
    for _ in 0..count {
        let line = lines.new_tree(&mut runner).unwrap().current();
        fs::write(&log, "").unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-c", &line]).current_dir(home).stdin(Stdio::null()).env_clear().env("HOME", home);
        bash.env("PATH", format!("{}:/usr/bin:/bin", home.display())).output().unwrap();
        let ran = fs::read_to_string(&log).unwrap().lines().any(|given| given.contains("go") && given.contains('f'));
        let answer = answer(&rule, "Bash", json!({"command": line}));
        *tally.entry((if ran { "ran" } else { "did not run" }, answer)).or_insert(0) += 1;
        if !ran && answer == "hit" {
            println!("a hit, though bash did not run it: {line:?}");
        }
        if ran && answer == "pass" {
            missed.push(line);
        }
    }
    println!("{tally:?}");
    assert!(tally[&("ran", "hit")] > count / 4);
    assert_eq!(missed, [""; 0]);
}
