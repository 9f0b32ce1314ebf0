# The utilities that the tests' hooks use, for the Git Bash under Wine, which has none and cannot start a child reliably.
# Each takes only the arguments that a test gives it.

cat() {
    if [ $# != 0 ]; then
        cat <"$1"
        return
    fi
    local line
    while IFS= read -r line; do printf '%s\n' "$line"; done
    printf %s "$line"
}

# Only `grep -q PATTERN`, on stdin.
grep() {
    [[ $1 = -*q* ]] || exit 99
    local line pattern=${*: -1}
    while IFS= read -r line || [ "$line" ]; do
        if [[ $line =~ $pattern ]]; then return 0; fi
    done
    return 1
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
