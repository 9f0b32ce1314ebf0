# Where things are, for the other scripts. They set `here` to this directory.
clone=$(cd "$here/../.." && pwd -P)
rig=${WINDOWS_RIG:-${CACHE:-$HOME/.cache/tenterhook-ci}/windows}
target=${CARGO_TARGET_DIR:-$clone/target}
case $rig in *' '*) echo "cargo would split $rig at its space; set WINDOWS_RIG to another directory" >&2; exit 1 ;; esac
