# The utilities that the tests' hooks use, for the Git Bash under Wine, which has none and cannot start a child reliably.
# Each takes only the arguments that a test gives it.

# Without -N, `read` takes a pipe byte by byte.
cat() {
    if [ $# != 0 ]; then
        cat <"$1"
        return
    fi
    local text
    read -r -N 99999999 text
    printf %s "$text"
}

# Only `grep -q PATTERN`, on stdin.
grep() {
    [[ $1 = -*q* ]] || exit 99
    local text pattern=${*: -1}
    read -r -N 99999999 text
    [[ $text =~ $pattern ]]
}

touch() {
    : >>"$1"
}

sleep() {
    local microseconds
    printf -v microseconds %.0f "$1e6"
    local end=$((${EPOCHREALTIME/./} + microseconds))
    while ((${EPOCHREALTIME/./} < end)); do :; done
}

export -f cat grep touch sleep
