use super::*;

fn commands(line: &str) -> Vec<String> {
    let read = read(line);
    assert_eq!(read.doubts, [], "{line}");
    let spell = |command: &Command| command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    read.commands.iter().map(spell).collect()
}

#[test]
fn finds_the_command_wherever_it_stands() {
    for line in [
        "x && a b | y",
        "A=1 'a' \"b\" 2>/dev/null",
        "a >x b",
        "$'\\x61' $'\\142'",
        "{a,b}",
        "a\\\n b",
        "((x); a b)",
        "time { a b; }",
        "for x in y; do a b; done",
        "case x in y) ;; *) a b;; esac",
        "f() { a b; }",
        "[[ -n $(a b) ]]",
        "x ${y#$(a b)}",
        "x ${y:-`a b`}",
        "x `y \\`a b\\``",
        "x $((1 + $(a b)))",
        "x <(a b) 3<>y",
        "x <<E\n  `a b`\nE",
        "x <<E <<F; a b\nE\nF",
        "sudo -u x env -i A=1 timeout -s KILL 5 nice -n5 a b",
        "find . -exec a b \\;",
        "eval 'a b'",
        "bash -o pipefail -lc 'a b'",
        "sh <<'E'\na b\nE",
        "sh <<< 'a b'",
    ] {
        assert!(commands(line).contains(&"a b".to_owned()), "{line}");
    }
}

#[test]
fn text_is_no_command() {
    for line in ["x 'a b'", "x # a b", "x <<'E'\n$(a b)\nE", "x <<E\na b\nE", "command -v a b", "x \"\\$(a b)\""] {
        assert_eq!(commands(line).len(), 1, "{line}");
    }
}

#[test]
fn says_what_it_cannot_tell() {
    for (line, doubt) in [
        ("x 'y".to_owned(), Doubt::Syntax),
        ("if x; then y".to_owned(), Doubt::Syntax),
        ("$x y".to_owned(), Doubt::ComputedProgram),
        ("/bin/g?t".to_owned(), Doubt::ComputedProgram),
        ("eval \"$x\"".to_owned(), Doubt::ComputedScript),
        ("x | sh".to_owned(), Doubt::PipedScript),
        ("x".repeat(MAX_BYTES + 1), Doubt::TooLarge),
        ("$(".repeat(100_000), Doubt::TooLarge),
        ("sudo ".repeat(10_000), Doubt::TooLarge),
        ("eval ".repeat(10_000), Doubt::TooLarge),
        ("{a,b}".repeat(1000), Doubt::TooLarge),
    ] {
        assert!(read(&line).doubts.contains(&doubt), "{line:.40}");
    }
}
