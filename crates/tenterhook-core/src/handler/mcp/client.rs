//! The built-in MCP client. A server is started or reached when a hook first needs it, and kept with the engine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{CallToolRequestParams, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde_json::Value;

use super::address::Address;
use crate::base::limits;
use crate::handler::{Context, Failure, web};
use crate::os::process::Daemon;
use crate::supplied::mcp::Call;
use crate::verdict::FailureKind;

/// The largest message. A text at the limit must fit with its escapes.
const MESSAGE: usize = 4 * limits::OUTPUT;

/// Locked while connecting, so that hooks side by side start one server.
type Slot = tokio::sync::Mutex<Option<Arc<Connection>>>;

#[derive(Default)]
pub struct Connections(Mutex<Vec<Arc<(Address, Slot)>>>);

struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    daemon: Option<Daemon>,
    /// A call has found it broken. The service itself may say so only after the next call has begun.
    is_broken: AtomicBool,
}

impl Connection {
    fn is_closed(&self) -> bool {
        self.is_broken.load(Ordering::Relaxed) || self.service.is_transport_closed()
    }

    /// Since 2026-07-28 a call over HTTP repeats in headers the parameters that are marked `x-mcp-header`.
    fn mirrors_parameters(&self) -> bool {
        let version = self.service.peer_info().map(|server| server.protocol_version.clone());
        self.daemon.is_none() && version.is_some_and(|version| version >= ProtocolVersion::STANDARD_HEADERS)
    }
}

pub async fn call_tool(call: Call, context: Context<'_, '_>) -> Result<Value, Failure> {
    let server = context.job.hook.mcp_server.as_ref().ok_or_else(|| Failure::not_started("it has no MCP server"))?;
    let address = Address::of(server.as_ref().map_err(Failure::not_started)?, context).map_err(Failure::not_started)?;
    let connection = context.services.mcp.connections.get(address, context).await?;
    if connection.mirrors_parameters() {
        // The transport learns the marks from this list, which is cached for as long as the server allows. If the
        // list cannot be had, the call may need no header, and otherwise its own error will say so.
        let _ = connection.service.list_all_tools().await;
    }
    // Dropping this call tells the server that it is cancelled. A call is never repeated: it may have had its effect.
    match connection.service.call_tool(CallToolRequestParams::new(call.tool).with_arguments(call.input)).await {
        Ok(result) => serde_json::to_value(result).map_err(|_| super::malformed()),
        Err(ServiceError::ResponseTooLarge { .. }) => Err(Failure::too_large()),
        Err(ServiceError::UnexpectedResponse | ServiceError::ResponseDecode { .. }) => Err(super::malformed()),
        Err(ServiceError::McpError(error)) => {
            Err(Failure::transport(format!("its MCP server answered with error {}", error.code.0))
                .with_private(error.message))
        }
        Err(error) => {
            connection.is_broken.store(true, Ordering::Relaxed);
            let cause = if let ServiceError::TransportSend(error) = &error { cause(error) } else { error.to_string() };
            let failure = Failure::transport("the connection to its MCP server broke");
            Err(failure.with_private(last_words(connection.daemon.as_ref()).await.unwrap_or(cause)))
        }
    }
}

impl Connections {
    async fn get(&self, address: Address, context: Context<'_, '_>) -> Result<Arc<Connection>, Failure> {
        let entry = {
            let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let place = entries.iter().position(|entry| entry.0 == address).unwrap_or_else(|| {
                entries.push(Arc::new((address, Slot::default())));
                entries.len() - 1
            });
            Arc::clone(&entries[place])
        };
        let mut slot = entry.1.lock().await;
        slot.take_if(|connection| connection.is_closed());
        match &*slot {
            Some(connection) => Ok(Arc::clone(connection)),
            None => Ok(Arc::clone(slot.insert(Arc::new(connect(&entry.0, context).await?)))),
        }
    }
}

/// Tries the handshake first, since some older servers never answer the probe that has replaced it.
async fn connect(address: &Address, context: Context<'_, '_>) -> Result<Connection, Failure> {
    let (mut started, mut daemon) = start(address, ClientLifecycleMode::Initialize, context).await?;
    if matches!(started, Err(ClientInitializeError::JsonRpcError(_))) {
        drop(daemon);
        let probe = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        let second;
        (second, daemon) = start(address, probe, context).await?;
        started = second.or(started);
    }
    let cause = match started {
        Ok(service) => return Ok(Connection { service, daemon, is_broken: AtomicBool::new(false) }),
        Err(ClientInitializeError::TransportError { error, .. }) => cause(&error),
        Err(error) => error.to_string(),
    };
    let kind = if daemon.is_some() { FailureKind::NotStarted } else { FailureKind::Transport };
    let failure = Failure::new(kind, "failed to connect to its MCP server");
    Err(failure.with_private(last_words(daemon.as_ref()).await.unwrap_or(cause)))
}

type Started = Result<RunningService<RoleClient, ClientConfig>, ClientInitializeError>;

async fn start(
    address: &Address,
    mode: ClientLifecycleMode,
    context: Context<'_, '_>,
) -> Result<(Started, Option<Daemon>), Failure> {
    let us = ClientConfig::new(Default::default(), Implementation::new("tenterhook", env!("CARGO_PKG_VERSION")))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    match address {
        Address::Program(launch) => {
            let (daemon, stdout, stdin) = Daemon::start(launch)
                .map_err(|error| Failure::not_started(format!("{}: {error}", launch.program.display())))?;
            let transport = AsyncRwTransport::new_client(stdout, stdin).with_max_line_length(MESSAGE);
            Ok((us.serve_with_lifecycle(transport, mode).await, Some(daemon)))
        }
        Address::Url(url, headers) => {
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(headers.clone())
                .max_sse_event_size(MESSAGE)
                .max_json_response_size(MESSAGE);
            let client = web::client(url, context).map_err(Failure::not_started)?;
            Ok((us.serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, config), mode).await, None))
        }
    }
}

async fn last_words(daemon: Option<&Daemon>) -> Option<String> {
    Some(daemon?.last_words().await).filter(|words| !words.is_empty())
}

/// The SDK's own text would name the URL, which may hold a secret.
fn cause(error: &DynamicTransportError) -> String {
    match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => web::cause(error),
        _ => error.error.to_string(),
    }
}
