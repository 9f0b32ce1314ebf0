//! A small coding agent with the whole hook system. `agent.rs` has its loop, and `house-rules` is a Claude Code plugin.
//!
//!     ANTHROPIC_API_KEY=... cargo run --example agent-loop -- 'What is in here?' examples/agent-loop/house-rules

mod agent;

use tenterhook::{BoxError, Engine, Environment};

/// Locked while a question is open, since calls run side by side.
struct Terminal(tokio::sync::Mutex<()>);

impl agent::Person for Terminal {
    fn tell(&self, text: &str) {
        text.lines().for_each(|line| println!("{}", line.replace(char::is_control, " ")));
    }

    async fn allows(&self, question: &str) -> bool {
        let _turn = self.0.lock().await;
        self.tell(&format!("{question} [y/N]"));
        let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await;
        matches!(line, Ok(Some(Ok(line))) if line.trim() == "y")
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let mut args = std::env::args().skip(1);
    let prompt = args.next().ok_or("usage: agent-loop PROMPT [PLUGIN]...")?;
    let builder = Engine::builder(Environment::current()?).observer(|progress| {
        if let (Some(status), None) = (&progress.status_message, &progress.report) {
            eprintln!("{}…", status.escape_debug());
        }
    });
    let engine = args.fold(builder, |builder, plugin| builder.plugin(plugin)).build();
    let api = agent::Api {
        web: agent::web().build()?,
        url: std::env::var("ANTHROPIC_BASE_URL").unwrap_or_else(|_| "https://api.anthropic.com".to_owned()),
        key: std::env::var("ANTHROPIC_API_KEY").map_err(|_| "set ANTHROPIC_API_KEY")?,
    };
    agent::run(&engine, &api, &Terminal(Default::default()), &prompt).await
}
