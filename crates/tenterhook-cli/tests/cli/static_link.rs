//! What holds only for the command as the packages and `cargo install` link it. `.ci/steps/79-packages` runs this.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use serde_json::json;

use crate::support::server::{Server, response};
use crate::support::{BINARY, Stage, feed};

#[test]
#[ignore = "needs the statically linked command"]
fn a_host_is_found_without_the_machines_name_service_modules() {
    let denial = json!({"decision": "block", "reason": "The server was reached."}).to_string();
    let server = Server::start(move |_| response(200, &[("content-type", "application/json")], denial.clone()));
    let hook = json!({"type": "http", "url": server.url.replace("127.0.0.1", "localhost")});
    let stage = Stage::new();
    stage.write("hooks.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}));
    stage.write("~/etc/hosts", "127.0.0.1 localhost\n");
    // A program that follows this file finds no host at all.
    stage.write("~/etc/nsswitch.conf", "hosts: absent [UNAVAIL=return] files\n");

    let script = r#"mount --bind "$HOME/etc" /etc && exec "$@""#;
    let mut command = stage.program("unshare");
    command.args(["--mount", "--map-root-user", "sh", "-c", script, "sh", BINARY]);
    let done = feed(command.args(["run", "--config", "hooks.json", "--json", "--bash", "ls"]), "");
    assert_eq!(done.json()["for_model"], json!(["The server was reached."]));
}
