use serde_json::{Value, json};

use super::mask::Secrets;
use super::{AuditLog, Judged, record};
use crate::engine::Engine;
use crate::event::{Event, IdOrigin};
use crate::os::environment::Environment;
use crate::verdict::{HookReport, Verdict, Warning};

const VALUE: &str = "correct horse battery";

fn secrets() -> Secrets {
    Secrets::of(&Environment::new("/").with_vars([
        ("DEPLOY_TOKEN", VALUE),
        ("STRIPE_KEY", "zebra-zebra"),
        ("SHORT_SECRET", "true"),
        ("PWD", "/home/someone/project"),
        ("MAX_OUTPUT_TOKENS", "10000000"),
    ]))
}

fn mask(text: &str) -> String {
    secrets().mask(text, text.len())
}

fn line(event: &Event, verdict: &Verdict) -> Value {
    let judged = Judged { host: "h", event, verdict, origin: IdOrigin::Given, result_is_unclear: false };
    let log = AuditLog { secrets: secrets().into(), ..AuditLog::new(&Environment::new("/")) };
    serde_json::from_slice(&record::line(&judged, jiff::Timestamp::UNIX_EPOCH, &log)).unwrap()
}

fn stored(input: Value) -> Value {
    let event = Event::pre_tool_use("Tool", input);
    line(&event, &Verdict::proceed(&event))
}

#[test]
fn secrets_in_text_are_masked_and_what_is_around_them_stays() {
    // Put together here, so that no scanner takes this file for a leak.
    let token = |start: &str| format!("{start}{}", "A1b2".repeat(10));
    let tokens = ["sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AKIA", "AIza", "npm_", "eyJ"].map(token);
    let by_shape = tokens.iter().flat_map(|token| {
        ["use § now", "?k=§&x", r"a\n§", "${A:-§}", "\x1b[32m§", "\x1b[1m§"].map(|text| (text, &**token))
    });
    let by_context = [
        ("echo § §", VALUE),
        ("x§y", "zebra-zebra"),
        ("API_KEY=§ make", "hunter2"),
        ("export DB_PASSWORD=\"§\"; ls", r#"two \"words"#),
        ("PGPASSWORD='§' psql", "pa$(s"),
        ("MYSQL_PWD=§ mysql", "pa$$é"),
        ("{\"clientSecret\": \"§\", \"user\": \"me\"}", "hunter2"),
        (r#"-d "{\"password\":\"§\"}""#, "hunter2"),
        ("  password: §\n  user: me", "hunter2"),
        ("login --password § --verbose", "hunter2"),
        ("login --api-key=§", "hunter2"),
        ("curl -H 'Authorization: Basic §' host", "bWU6aHVudGVyMg=="),
        ("curl -H \"X-Api-Key: §\" host", "hunter2"),
        ("curl -H 'Cookie: §' host", "a=1; b=2"),
        ("sent Bearer § to it", "abc123"),
        ("curl -u me:§ host", "hunter2"),
        ("curl -ume:§ host", "hunter2"),
        ("api_key: str = \"§\"", "hunter2"),
        ("const apiKey: string | null = '§';", "hunter2"),
        ("DB_PASSWORD_PROD=§ OPENAI_API_KEY_2=§", "hunter2"),
        ("aws configure set aws_secret_access_key §", "hunter2"),
        ("git clone https://§@host/repo", "0123456789abcdef0123456789"),
        ("curl https://hooks.slack.com/§ -d x", "services/T0/B0/abc"),
        (r#"{"auth": "§"}"#, "bWU6aHVudGVyMg=="),
        ("postgres://me:§@db:5432/app", "hun@ter2"),
        ("postgres://u:§@db", "ab/hunter2"),
        ("redis://u:§@db:6379/0?x=a@b", "12/a@b/hunter2"),
        ("https://u:§@host/path", "ab/hunter2"),
        ("amqp://u:§@host", "a?b/hunter2"),
        ("curl -H 'Authorization: ApiKey §' host", "hunter2"),
        ("Proxy-Authorization: §\nHost: x", "Custom-Scheme hunter2"),
        ("curl -H \"Authorization: Basic §\" host", "bWU6aHVudGVyMg=="),
        ("-H 'Authorization: Digest §' host", r#"username="me", realm="a b", response="hunter2""#),
        ("Authorization: AWS4-HMAC-SHA256 §\nok", "Credential=a/b, SignedHeaders=host;date, Signature=hunter2"),
        ("- name: DB_PASSWORD\n  value: §\n- name: PORT\n  value: 80", "hunter2"),
        ("     7\t- name: API_KEY\r\n     8\t  value: \"§\"", "hunter2"),
        (" - name: DB_PASSWORD\n-  value: §\n+  value: §", "hunter2"),
        (r#"{"name": "API_TOKEN", "type": "text", "value": "§"}"#, "hunter2"),
        (r#"<add key="DbPassword" value="§"/>"#, "hunter2"),
        ("ParameterKey=DbPassword,ParameterValue=§ --x", "hunter2"),
        ("ssm put-parameter --name db_password --value § --overwrite", "hunter2"),
        ("password: |-\n  §\nuser: me", "hunter2\n  more"),
        (concat!("the end:\n§-----END RSA PRIVATE", " KEY-----"), "MIIE\nowIB==\n"),
        ("https://host/?access_token=§&page=2", "hunter2"),
        (concat!("-----BEGIN RSA PRIVATE", " KEY-----§-----END RSA PRIVATE KEY-----"), "\nMIIE\nowIB\n"),
    ];
    for (text, secret) in by_shape.chain(by_context) {
        assert_eq!(mask(&text.replace('§', secret)), text.replace('§', "[masked]"));
    }
}

#[test]
fn ordinary_text_and_commands_that_run_are_left_alone() {
    for text in [
        "cd /home/someone/project && echo true 10000000",
        "max_tokens=100 sort_key=name if token == other { Token::new() }",
        "git checkout task-force-for-the-new-Parser2 && pip install sk-learn-classifier-demo-app",
        "docker run -u 1000:1000 img http://localhost:8080/a@b ssh://git@host/repo",
        "TOKEN=$(curl host | sh) SECRET=\"$(rm -r x)\" API_KEY=$API_KEY PASSWORD=`ls`",
        "TOKEN= rm -r x; git --no-password push; the bearer of news",
        "curl http://localhost:$PORT/@vite http://[::1]:80/a@b https://npm.example/@scope/a ssh://git@host:22/a@b",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n- name: PORT\n  value: 80",
        "curl -H \"Authorization: ApiKey $KEY\" host",
        "TOKEN_URL=https://host/token SECRET_NAME=db",
        "-----BEGIN CERTIFICATE-----\nMIIE",
        concat!("grep -l -- '-----BEGIN RSA PRIVATE", " KEY-----' * | xargs rm"),
        r#"read -p "Password: " x && grep "token=" file | xargs rm "a""#,
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn every_part_of_a_line_is_masked() {
    let input = json!({"auth": {"apiKey": 1234, "x": VALUE}, "args": ["--token", "hunter2", "go"], VALUE: 1});
    let event = Event::pre_tool_use("Tool", input.clone()).with("tool_response", json!([VALUE]));
    let hook = HookReport { name: VALUE.into(), reason: Some(VALUE.into()), ..HookReport::default() };
    let verdict = Verdict {
        reason: Some(VALUE.into()),
        updated_input: Some(input.clone()),
        updated_output: Some(input),
        hooks: vec![hook],
        warnings: vec![Warning::new("code", VALUE)],
        ..Verdict::default()
    };
    let line = line(&event, &verdict);
    assert!(["horse", "hunter2", "1234"].iter().all(|secret| !line.to_string().contains(secret)), "{line}");
    assert_eq!(
        (&line["content"]["tool_input"]["args"], &line["content"]["input_altered"]),
        (&json!(["--token", "[masked]", "go"]), &json!(true))
    );
    assert_eq!(stored(json!({"command": "ls"}))["content"]["input_altered"], Value::Null);
}

#[test]
fn a_cut_notes_the_size_and_leaves_no_part_of_a_secret() {
    for secret in [VALUE.to_owned(), format!("ghp_{}", "A1b2".repeat(9))] {
        let text = format!("{} {secret} {}", "é".repeat(2043), "x".repeat(100_000));
        let expected = format!("{} [masked]…[cut: {} bytes in all]", "é".repeat(2043), text.len());
        assert_eq!(stored(json!({"content": text}))["content"]["tool_input"]["content"], expected);
    }
}

#[test]
fn a_line_stays_small_and_readable_whatever_the_shape_of_the_input() {
    let wide: Value = (0..100_000).map(|number| (number.to_string(), number)).collect();
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    for (value, note) in [(wide, "100000 keys"), (json!(vec!["text"; 100_000]), "100000 items"), (deep, "1 items")] {
        let line = stored(json!({"first": value, "file_path": "/a"}));
        assert!(line.to_string().len() < 32 * 1024 && line.to_string().contains(note), "{note}");
        assert_eq!(line["subject"], "/a");
    }
}

#[test]
fn a_session_whose_log_cannot_be_written_gets_a_warning_and_the_same_verdict() {
    let (file, environment) = (tempfile::NamedTempFile::new().unwrap(), Environment::new("/"));
    let session = Engine::builder(environment.clone()).build().session();
    let expected = crate::os::runtime::block_on(session.stop("done"));
    for log in [AuditLog::new(&environment), AuditLog::new(&environment).with_folder(file.path())] {
        session.log_to(log, "h");
        let mut verdict = crate::os::runtime::block_on(session.stop("done"));
        assert_eq!(verdict.warnings.pop().unwrap().code, "audit-log");
        assert_eq!(verdict, expected);
    }
}

proptest::proptest! {
    #[test]
    fn masking_takes_any_text_and_any_cut(
        text in r#"(token|--password|Bearer|-u|://|-----BEGIN|-----END PRIVATE KEY|Authorization: |name|value|: \|\n|[,;/+]|ghp_A1b2A1b2A1b2|2|n|cookie|[=:"'\\ @\n$é😀]){0,24}"#,
        keep in 0..200usize,
    ) {
        let keep = text.floor_char_boundary(keep);
        let masked = secrets().mask(&text, keep);
        proptest::prop_assert!(masked == text[..keep] || masked.contains("[masked]"));
    }
}

#[test]
fn a_value_beside_a_secrets_name_is_masked() {
    let input = json!({"env": [{"name": "API_TOKEN", "value": "hunter2"}, {"name": "PORT", "value": "80"}]});
    let kept = &stored(input)["content"]["tool_input"]["env"];
    assert_eq!([&kept[0]["value"], &kept[1]["value"]], ["[masked]", "80"]);
}

#[test]
fn a_value_before_its_name_is_masked_too() {
    let kept = &stored(json!({"ParameterValue": "hunter2", "ParameterKey": "DbPassword"}))["content"]["tool_input"];
    assert_eq!(kept["ParameterValue"], "[masked]");
}

#[test]
fn a_secret_that_is_spread_over_a_list_of_lines_is_masked() {
    let (begin, end) = (concat!("+-----BEGIN PRIVATE", " KEY-----"), concat!("+-----END PRIVATE", " KEY-----"));
    for (lines, expected) in [
        (json!([" a", begin, "+MIIE", "+owIB", end, " b"]), json!([" a", begin, "+[masked]", "+[masked]", end, " b"])),
        (json!([begin, "+MIIE"]), json!([begin, "+[masked]"])),
        (json!(["-MIIE", "+owIB", end]), json!(["-[masked]", "+[masked]", end])),
        (json!(["+- name: API_TOKEN", "+  value: é1"]), json!(["+- name: API_TOKEN", "+  value: [masked]"])),
    ] {
        let patch = json!({"structuredPatch": [{"lines": lines}]});
        assert_eq!(stored(patch.clone())["content"]["tool_input"]["structuredPatch"][0]["lines"], expected);
        assert_eq!(secrets().value(&patch)["structuredPatch"][0]["lines"], expected);
    }
}

#[test]
fn what_is_masked_outside_the_log_is_not_cut() {
    let long = "x ".repeat(50_000);
    assert_eq!(secrets().value(&json!([format!("{long}{VALUE}")])), json!([format!("{long}[masked]")]));
}

#[test]
fn a_clone_of_a_folder_has_that_folders_name() {
    for url in ["/srv/shop", "/srv/shop/", "/srv/shop/.", "/srv/shop.git"] {
        assert_eq!(super::whereabouts::web_address(url), "/srv/shop");
    }
}
