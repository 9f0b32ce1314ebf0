//! From a server's entry to the program to start or the URL to call.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};

use crate::config::mcp::Server;
use crate::handler::command::{self, expand};
use crate::handler::{Context, http, web};
use crate::os::process::{Launch, Quoting};

#[derive(PartialEq)]
pub enum Address {
    Program(Launch),
    Url(Url, HashMap<HeaderName, HeaderValue>),
}

impl Address {
    pub fn of(server: &Server, context: Context) -> Result<Self, String> {
        let project = context.job.hook.project(context.environment);
        let mut paths = BTreeMap::from([("CLAUDE_PROJECT_DIR", project)]);
        if let Some(plugin) = &server.plugin {
            paths.extend([("CLAUDE_PLUGIN_ROOT", &*plugin.root), ("CLAUDE_PLUGIN_DATA", &plugin.data)]);
        }
        let value = |placeholder: &str| {
            let (name, default) = placeholder.split_once(":-").map_or((placeholder, None), |(a, b)| (a, Some(b)));
            let default = default.map(str::to_owned);
            if let Some(key) = name.strip_prefix("user_config.") {
                let option = server.plugin.as_ref().and_then(|plugin| plugin.options.get(key)).cloned().or(default);
                return option
                    .map(Some)
                    .ok_or_else(|| format!("its MCP server needs the option `{key}`, which is not set"));
            }
            // As in Claude Code, a variable without a value stays as it is written, and an empty one is a value.
            let path = paths.get(name).map(|path| path.display().to_string());
            let is_set =
                context.settings.env.contains_key(name) || context.environment.vars().any(|(it, _)| it == name);
            Ok(path.or_else(|| context.var(name)).or(is_set.then(String::new)).or(default))
        };
        let fill = |text: &String| expand(text, value);
        match (server.r#type.as_deref(), &server.url) {
            (Some("http" | "streamable-http") | None, Some(url)) => {
                let headers = server.headers.iter().map(|(name, text)| http::header(name, &fill(text)?));
                Ok(Self::Url(web::address(&fill(url)?)?, headers.collect::<Result<_, _>>()?))
            }
            (Some("stdio") | None, _) if !server.command.is_empty() => {
                let mut vars: BTreeMap<OsString, OsString> =
                    context.environment.vars().map(|(name, value)| (name.into(), value.into())).collect();
                vars.extend(context.settings.env.iter().map(|(name, value)| (name.into(), value.into())));
                vars.extend(paths.iter().map(|(name, path)| (name.into(), path.into())));
                for (name, text) in &server.env {
                    vars.insert(name.into(), fill(text)?.into());
                }
                vars.extend([command::one_level_deeper(context.environment)?]);
                let vars = Vec::from_iter(vars);
                if let Some(plugin) = &server.plugin {
                    let _ = std::fs::create_dir_all(&plugin.data);
                }
                Ok(Self::Program(Launch {
                    program: command::program(PathBuf::from(fill(&server.command)?), &vars)
                        .ok_or_else(|| format!("there is no program `{}` on the path", server.command))?,
                    args: server.args.iter().map(|arg| fill(arg).map(OsString::from)).collect::<Result<_, _>>()?,
                    quoting: Quoting::ByProgram,
                    dir: project.join(server.cwd.as_ref().map_or(Ok(String::new()), fill)?),
                    vars,
                }))
            }
            (Some("http" | "streamable-http" | "stdio") | None, _) => {
                Err("its MCP server needs a `command`, or a `url` and the type `http`".to_owned())
            }
            (Some(other), _) => Err(format!("its MCP server has the type `{other}`; only `stdio` and `http` work")),
        }
    }
}
