//! The way to an OTLP receiver. The exporter reads most `OTEL_*` settings; those of the connection are read here.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use opentelemetry::KeyValue;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::EnvResourceDetector;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use prost::Message;
use reqwest::Url;

use super::setting;
use crate::log::warn;

pub struct Receiver {
    pub url: Url,
    exporter: opentelemetry_otlp::SpanExporter,
    runtime: tokio::runtime::Runtime,
    cause: Arc<Mutex<Option<String>>>,
}

impl Receiver {
    pub fn new(given: Option<&str>) -> anyhow::Result<Self> {
        let is_disabled = setting("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        ensure!(!is_disabled, "OTEL_SDK_DISABLED is true, so nothing is exported");
        let protocol = exporter_setting("PROTOCOL").unwrap_or_else(|| "http/protobuf".to_owned());
        ensure!(
            protocol == "http/protobuf",
            "OTEL_EXPORTER_OTLP_PROTOCOL is `{protocol}`, but only `http/protobuf` is spoken"
        );

        let (url, cause) = (endpoint(given)?, Arc::default());
        let courier = Courier { client: client()?, cause: Arc::clone(&cause) };
        let builder = opentelemetry_otlp::SpanExporter::builder().with_http();
        let mut exporter = builder.with_endpoint(url.as_str()).with_http_client(courier).build()?;
        exporter.set_resource(&resource());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { url, exporter, runtime, cause })
    }

    /// The URL without a password or a query, which may hold a key.
    pub fn label(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn send(&self, spans: Vec<SpanData>) -> anyhow::Result<()> {
        let sent = self.runtime.block_on(self.exporter.export(spans));
        let cause = self.cause.lock().unwrap_or_else(PoisonError::into_inner).take();
        sent.map_err(|error| anyhow!(cause.unwrap_or_else(|| error.to_string())))
    }
}

/// A setting for traces, or else the one for all signals.
fn exporter_setting(name: &str) -> Option<String> {
    setting(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| setting(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn endpoint(given: Option<&str>) -> anyhow::Result<Url> {
    let whole = setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").filter(|_| given.is_none());
    let text = given.map(str::to_owned).or_else(|| exporter_setting("ENDPOINT"));
    let text = text
        .context("no receiver: give its URL, as in --otlp http://localhost:4318, or set OTEL_EXPORTER_OTLP_ENDPOINT")?;
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.context("the receiver's URL must be one such as http://localhost:4318")?;
    if whole.is_none() && !url.path().ends_with("/v1/traces") {
        url.set_path(&format!("{}/v1/traces", url.path().trim_end_matches('/')));
    }
    Ok(url)
}

fn client() -> anyhow::Result<reqwest::Client> {
    #[allow(deprecated, reason = "ring lacks a post-quantum key exchange, but is the one provider that is built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let pem = |name: &str| {
        let read = |path: String| std::fs::read(&path).with_context(|| format!("cannot read {path}"));
        exporter_setting(name).map(read).transpose()
    };
    let timeout = exporter_setting("TIMEOUT").and_then(|ms| ms.parse().ok()).unwrap_or(10_000);
    // A redirect to a login page would end in a success, and the spans would be lost.
    let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if timeout > 0 {
        builder = builder.timeout(Duration::from_millis(timeout));
    }
    if let Some(roots) = pem("CERTIFICATE")? {
        builder = builder.tls_certs_only(reqwest::Certificate::from_pem_bundle(&roots)?);
    }
    if let (Some(certificate), Some(key)) = (pem("CLIENT_CERTIFICATE")?, pem("CLIENT_KEY")?) {
        builder = builder.identity(reqwest::Identity::from_pem(&[certificate, key].join(&b'\n'))?);
    }
    Ok(builder.build()?)
}

fn resource() -> Resource {
    let from_settings = Resource::builder_empty().with_detector(Box::new(EnvResourceDetector::new())).build();
    let named = || Some(from_settings.get(&"service.name".into())?.to_string());
    let name = setting("OTEL_SERVICE_NAME").or_else(named).unwrap_or_else(|| "tenterhook".to_owned());
    Resource::builder().with_attribute(KeyValue::new("service.name", name)).build()
}

/// Carries the exporter's requests, and keeps what the exporter drops: why one failed, and which spans were rejected.
#[derive(Debug)]
struct Courier {
    client: reqwest::Client,
    cause: Arc<Mutex<Option<String>>>,
}

#[async_trait::async_trait]
impl HttpClient for Courier {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let answer = self.client.send_bytes(request).await;
        let cause = match &answer {
            Err(error) => anyhow::Chain::new(error.as_ref()).last().map(ToString::to_string),
            Ok(response) if !response.status().is_success() => Some(format!("it answered {}", response.status())),
            Ok(response) => rejection(response),
        };
        cause.clone_into(&mut self.cause.lock().unwrap_or_else(PoisonError::into_inner));
        match (cause, answer) {
            (Some(cause), Ok(response)) if response.status().is_success() => Err(cause.into()),
            (_, answer) => answer,
        }
    }
}

/// Why a success is none. Spans that a real receiver rejects must not be sent again, so they are only reported.
fn rejection(response: &Response<Bytes>) -> Option<String> {
    if response.headers().get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
        return Some("it answered with a web page, so it is no OTLP receiver".to_owned());
    }
    let partial = ExportTraceServiceResponse::decode(response.body().as_ref()).ok()?.partial_success?;
    if partial.rejected_spans > 0 {
        warn(&format!("the receiver rejected {} spans: {}", partial.rejected_spans, partial.error_message));
    }
    None
}
