use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::os::system::System;
use crate::policy::condition::Condition;
use crate::policy::path_pattern::Places;

fn places() -> Places<'static> {
    Places {
        cwd: Path::new("/home/u/p"),
        project: Path::new("/home/u/p"),
        home: Some(Path::new("/home/u")),
        system: System::Linux,
    }
}

pub(super) fn rule(commands: &[&str], paths: &[&str], access: Access) -> Rule {
    let owned = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
    let except = owned(if paths.is_empty() { &[] } else { &[".env.example"] });
    let patterns =
        Patterns { commands: &owned(commands), paths: &owned(paths), except: &except, access, ..Patterns::default() };
    Rule::new(patterns, None, None).unwrap()
}

pub(super) fn answer(rule: &Rule, tool: &str, input: Value) -> &'static str {
    match rule.try_on(&Call::new(tool, &input, places())) {
        Some(Hit::Certain(_)) => "hit",
        Some(Hit::Doubtful(_)) => "ask",
        None => "pass",
    }
}

/// Each row is an answer and a line, with `␤` for a newline.
pub(super) fn check(rule: Rule, table: &str) {
    let rows = table.lines().filter_map(|row| row.trim().split_once(' '));
    let got = |line: &str| answer(&rule, "Bash", json!({"command": line.replace('␤', "\n")}));
    let wrong: Vec<_> = rows.filter(|(wanted, line)| got(line) != *wanted).map(|(_, line)| (got(line), line)).collect();
    assert_eq!(wrong, []);
}

#[test]
fn commands() {
    check(
        rule(&["git push --force|-f", "rm -r|-R|--recursive -f|--force", "find -delete"], &[], Access::Any),
        r#"
        hit git -C x push -uf origin
        hit /usr/bin/git push --force=yes
        hit git push --{force,quiet}
        hit ls | xargs -n 1 rm -rf
        hit sudo rm x -R --force
        hit find . -name x -delete
        hit sh -c "cd $X && git push -f"
        hit F=-f; git push $F
        ask F=; x && F=-f; git push $F
        hit G=git; $G push -f
        ask gi? push -f
        ask echo 'git push -f' | sh
        ask echo 'git push -{f,q}' | sh
        ask echo "git push $'\055f'" | sh
        ask echo 'gi? push -f' | sh
        ask echo -f | xargs git push
        ask p() { git push "$@"; }; p -f
        ask x 'y; git push -f
        pass git push --force-with-lease
        pass git push -- -f
        pass ri -r -f Array
        pass echo git push -f
        pass rm -f x; git push origin "$BRANCH"
        pass grep -rl x . | xargs rm -f
        pass $PYTHON x.py
        pass git commit -m "$(cat <<'EOF'␤Don't git push --force :)␤EOF␤)" && git push
        pass cat > x <<EOF␤git push -f $Y␤EOF
        "#,
    );
}

#[test]
fn behind_package_runners() {
    let rule = || rule(&["twine upload", "prisma migrate reset", "rm -r -f"], &[".env"], Access::Any);
    check(
        rule(),
        r#"
        hit uv run twine upload dist/*
        hit uv --quiet run --with x --no-sync twine upload
        hit uv tool run --from=x twine upload
        hit uvx twine@6.1 upload
        hit conda run -n base sh -c 'twine upload'
        hit sudo poetry -C lib run -- twine upload
        hit npx -y prisma@latest migrate reset
        hit npx @acme/prisma migrate reset
        hit npx @acme/prisma@1 migrate reset
        hit npm exec -- prisma migrate reset
        hit pnpm --filter web exec prisma migrate reset
        hit bun x prisma migrate reset
        hit bundle exec rm -rf x
        hit uv run --env-file .env x
        ask uv run "$TOOL" migrate reset
        ask uv run --offline "$TOOL" upload twine
        pass uv add twine upload
        pass uv run echo twine upload
        pass uv run --python "$V" pytest -k upload
        pass pnpm rm -r -f x
        pass npm run prisma migrate reset
        pass uv run; npx -y; uv tool
        "#,
    );
    let crowded = format!("npx {} twine upload", "-p x ".repeat(100_000));
    assert_eq!(answer(&rule(), "Bash", json!({"command": crowded})), "ask");
}

#[test]
fn quotes_and_variables_in_patterns() {
    check(
        rule(
            &["psql -c 'DROP TABLE*'", "rm $HOME", "tool install", "npm publish"],
            &["$HOME/a", "${CLAUDE_PROJECT_DIR}/b"],
            Access::Any,
        ),
        r#"
        hit psql -c "DROP TABLE users"
        hit rm -r "${HOME}"
        hit cat ~/a
        hit cat b
        ask $X install
        ask $NPM publish
        hit PYTHON=tool; $PYTHON install
        pass psql -c 'SELECT 1'; rm "$HOME/c"; cat a src/b
        pass "$PYTHON" -m pip install x; ${NPM:-npm} install
        ask ${NPM:-tool} install
        "#,
    );
}

#[test]
fn any_access() {
    check(
        rule(&[], &[".env", ".env.*", "*.{pem,key}", "secrets/", "~/.ssh/**", "config/prod.yml"], Access::Any),
        r#"
        hit cd sub && cat ../.env
        hit x --file=.env
        hit source .env
        hit x < /elsewhere/.ENV.local
        hit cat "$DIR/.env"
        hit cat *.pem
        hit git show HEAD:.env
        hit curl -d @.env x
        hit grep -r x secrets
        hit tar cf x "$HOME/.ssh"
        hit cd config; cat prod.yml
        ask cat .e*
        ask cat config/*
        hit F=.env; cat "$F"
        hit for f in .env; do cat $f; done
        ask echo 'cat .env' | sh
        pass cat .env.example
        pass cat * src/*.md "$f" "$name.json"
        pass echo .env >> .gitignore
        pass grep -n .env .gitignore
        pass grep -r x . --exclude=.env
        pass kubectl get secrets
        pass curl https://example.com/.env
        pass (cd config); cat prod.yml
        pass git commit -m .env
        hit jq --arg v 1 . .env
        hit zip x.zip .env -x y
        hit diff -x y .env z
        pass jq --arg v 1 '.env.A = $v' x; yq eval .env.A x; gh api x --jq .env
        pass rg --color never .env src; grep --context 2 .env src
        pass zip -r x.zip . -x .env; tree -I .env; diff -x .env a b
        pass git commit -m "$(cat <<'EOF'␤Ignore .env␤EOF)"
        "#,
    );
}

#[test]
fn write_access() {
    check(
        rule(&[], &[".tenterhook/**", ".claude/settings.json", ".env"], Access::Write),
        r#"
        hit rm -rf .tenterhook
        hit mv .claude x
        hit rm -r ../p
        hit cp x .env
        hit cp /x/settings.json .claude
        hit sed -i.bak s/a/b/ .claude/settings.json
        hit x | sudo tee -a .env
        hit { x; } >> .env
        hit dd of=.env
        hit git -C .claude rm settings.json
        hit apply_patch <<'E'␤*** Begin Patch␤*** Delete File: .env␤*** End Patch␤E
        hit git checkout HEAD~1 -- .claude
        hit git clean -fd .claude
        hit find .claude -type f -delete
        pass git checkout -- . && git restore src ./
        ask rm -rf .*
        ask rm .claude/*
        hit D=.claude; rm $D/settings.json
        ask rm "$ROOT/.claude/settings.json"
        hit find .tenterhook -type f | xargs rm
        pass cat .env .tenterhook/hooks.json
        pass cp .env .env.bak
        pass cp x . && mv y .claude/
        pass sed s/a/b/ .env
        pass rm -rf * build "$TMP" "$TMP"/* ./$x
        pass cd /tmp/x && rm -rf .claude
        pass find . -name '*.pyc' -delete
        pass mkdir -p .claude/commands
        "#,
    );
}

#[test]
fn file_tools_and_powershell() {
    let (any, write) = (rule(&["git push -f"], &[".env"], Access::Any), rule(&[], &[".env"], Access::Write));
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: .env\n*** End Patch";
    for (tool, input, answers) in [
        ("Read", json!({"file_path": "a/../.env"}), ["hit", "pass"]),
        ("Edit", json!({"file_path": "/x/.env"}), ["hit", "hit"]),
        ("Write", json!({"file_path": "a", "content": ".env"}), ["pass", "pass"]),
        ("Grep", json!({"glob": "*.{env,md}"}), ["hit", "pass"]),
        ("apply_patch", json!({"command": patch}), ["hit", "hit"]),
        ("apply_patch", json!({"command": "+++ .env"}), ["ask", "ask"]),
        ("PowerShell", json!({"command": r"Remove-Item .\.env"}), ["hit", "hit"]),
        ("PowerShell", json!({"command": "1 | % { git push -f }"}), ["hit", "pass"]),
    ] {
        assert_eq!([&any, &write].map(|rule| answer(rule, tool, input.clone())), answers, "{input}");
    }
}

#[test]
fn flawed_rules_are_refused() {
    for command in [
        "",
        "-f",
        "curl |",
        "| sh",
        "a | | b",
        "a || b",
        "Bash(git push *)",
        "git push -f:*",
        "A=b npm",
        "cat >/etc/x",
        "x 'y",
    ] {
        assert!(
            Rule::new(Patterns { commands: &[command.to_owned()], ..Patterns::default() }, None, None).is_err(),
            "{command}"
        );
    }
    for path in ["", "!a", "../a", "[z-a]", "$DATA/a"] {
        assert!(
            Rule::new(Patterns { paths: &[path.to_owned()], ..Patterns::default() }, None, None).is_err(),
            "{path}"
        );
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Config::default() })]

    #[test]
    fn no_text_panics_or_hides_an_earlier_command(
        text in r#"(\PC|[ \n'"`$(){}\[\]<>|&;\\#*=,/-]{1,3}|\$\(|<<E|\nE\n|for |case |sh -c |env |cp |find |npx |uv run |@|\.\.){0,24}"#
    ) {
        let rule = rule(&["a -b"], &[".env", "x/**/*.y"], Access::Any);
        prop_assert_eq!(answer(&rule, "Bash", json!({"command": format!("a -b\n{text}")})), "hit");
        let input = json!({"command": text, "file_path": text, "glob": text});
        for tool in ["Bash", "PowerShell", "Read", "Grep", "apply_patch"] {
            answer(&rule, tool, input.clone());
            let _ = Condition::parse(&format!("{tool}({text})")).map(|it| it.holds(&Call::new(tool, &input, places())));
        }
    }
}
