//! Finds the server of each `mcp_tool` hook. No `.mcp.json` is read unless such a hook is in force.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::{Document, Syntax};
use super::hook::{Handler, Hook, Plugin, SourceKind};
use super::loader::Loader;
use super::plugin::MANIFEST;
use super::search;

const FILE: &str = ".mcp.json";

/// A server's entry as it is written. Its texts may hold `${NAME}` and `${NAME:-default}`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Server {
    pub r#type: Option<String>,
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// The plugin that brings it.
    #[serde(skip)]
    pub plugin: Option<Arc<Plugin>>,
}

impl Loader<'_> {
    /// A fault here is no flaw of the config, since an agent's own client may know the server. It fails the hook.
    pub(crate) fn find_mcp_servers(&mut self) {
        let mut hooks = std::mem::take(&mut self.hooks);
        for hook in &mut hooks {
            if let Handler::McpTool(fields) = &hook.handler
                && hook.mcp_server.is_none()
            {
                hook.mcp_server = Some(self.mcp_server(&fields.server, hook).map(Box::new));
            }
        }
        self.hooks = hooks;
    }

    fn mcp_server(&mut self, name: &str, hook: &Hook) -> Result<Server, String> {
        let source = &hook.source;
        let read = |entry: Value, plugin| match serde_path_to_error::deserialize(entry) {
            Ok(server) => Ok(Server { plugin, ..server }),
            // The error itself would quote the value, which may be a secret.
            Err(error) => Err(format!("the entry of the MCP server `{name}` has a wrong type at `{}`", error.path())),
        };
        if let Some(plugin) = &source.plugin
            && let Some(entry) = self.entry_in_plugin(name, &plugin.root)?
        {
            return read(entry, Some(Arc::clone(plugin)));
        }
        // The user's hooks hold in every project, so their servers lie beside them.
        if source.kind == SourceKind::HookFile
            && let Some(entry) = self.entry(name, &source.document.path.with_file_name(FILE))?
        {
            return read(entry, None);
        }
        if hook.is_managed() {
            // The project must not choose who judges it.
            let entry = self.entry(name, &search::managed_dir().join(FILE))?;
            let lack = || format!("there is no MCP server `{name}` in {FILE} beside the managed hook file");
            return read(entry.ok_or_else(lack)?, None);
        }
        if self.settings.disabled_mcp_servers.iter().any(|disabled| disabled == name) {
            return Err(format!("the MCP server `{name}` is in `disabledMcpjsonServers`"));
        }
        let entry = self.entry(name, &hook.project(self.environment).join(FILE))?;
        read(entry.ok_or_else(|| format!("there is no MCP server `{name}` in {FILE}"))?, None)
    }

    /// Claude Code calls a plugin's server `plugin:<plugin>:<server>`.
    fn entry_in_plugin(&mut self, name: &str, root: &Path) -> Result<Option<Value>, String> {
        let manifest = self.json(&root.join(MANIFEST))?;
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let scope = format!("plugin:{}:", manifest["name"].as_str().unwrap_or(&folder));
        let name = name.strip_prefix(&scope).unwrap_or(name);
        let listed = &manifest["mcpServers"];
        for servers in listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice).iter().rev() {
            let entry = match servers.as_str() {
                Some(file) => self.entry(name, &root.join(file).components().collect::<PathBuf>())?,
                None => servers.get(name).cloned(),
            };
            if entry.is_some() {
                return Ok(entry);
            }
        }
        self.entry(name, &root.join(FILE))
    }

    /// Plugins often leave out the `mcpServers` wrapper.
    fn entry(&mut self, name: &str, file: &Path) -> Result<Option<Value>, String> {
        let root = self.json(file)?;
        Ok(root.get("mcpServers").unwrap_or(&root).get(name).cloned())
    }

    /// A file's value, which is null if there is no such file. It joins the documents, so an approval covers it.
    fn json(&mut self, path: &Path) -> Result<Value, String> {
        let label = self.environment.label(path);
        let document = match self.documents.iter().find(|document| document.path == path) {
            Some(document) => Arc::clone(document),
            None => {
                let text = self.files.read(path).map_err(|error| format!("{label} cannot be read: {error}"))?;
                let Some(text) = text else { return Ok(Value::Null) };
                let document = Arc::new(Document::new(path.to_owned(), label, text, Syntax::Json));
                self.documents.push(Arc::clone(&document));
                document
            }
        };
        document.parse().map_err(|error| {
            let (line, column) = document.position(error.offset);
            format!("{}:{line}:{column}: {}", document.label, error.cause)
        })
    }
}
