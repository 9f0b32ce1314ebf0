//! Posts spans to an OTLP receiver, and reads its answer.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Duration;

use anyhow::anyhow;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use prost::Message;
use reqwest::Url;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};

use super::proto::{
    ExportTraceServiceRequest, ExportTraceServiceResponse, InstrumentationScope, ResourceSpans, RpcStatus, ScopeSpans,
    Span,
};
use super::settings;
use super::spans::Exported;
use crate::ui::terminal::warn;

/// A longer pause is taken for a receiver's mistake.
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(24 * 3600);
const MAX_RESPONSE: usize = 4 * 1024 * 1024;

pub struct Receiver {
    pub url: Url,
    client: reqwest::Client,
    runtime: tokio::runtime::Runtime,
}

/// Why one try failed.
pub enum Failure {
    /// Another try may succeed, after at least this pause.
    Passing {
        cause: String,
        asked_pause: Duration,
    },
    /// These spans will never be taken.
    BadData {
        cause: String,
    },
    TooLarge {
        cause: String,
    },
    /// No spans will be taken until somebody mends the receiver or the settings.
    Lasting {
        cause: String,
    },
}

impl From<reqwest::Error> for Failure {
    /// Only the innermost cause is kept. The outer ones name the URL, which may hold a key.
    fn from(error: reqwest::Error) -> Self {
        let cause = anyhow!(error.without_url()).root_cause().to_string();
        Self::Passing { cause, asked_pause: Duration::ZERO }
    }
}

impl Receiver {
    pub fn new(given: Option<&str>) -> anyhow::Result<Self> {
        settings::ensure_supported()?;
        Ok(Self {
            url: settings::endpoint(given)?,
            client: settings::client()?,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// The URL without a password or a query, which may hold a key.
    pub fn label(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    /// Tries once.
    pub fn send(&self, spans: &[Exported]) -> Result<(), Failure> {
        let mut body = request(spans).encode_to_vec();
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"));
        if settings::wants_gzip() {
            body = gzip(&body).map_err(|error| Failure::Lasting { cause: error.to_string() })?;
            headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        headers.extend(settings::headers());
        self.runtime.block_on(self.post(headers, body))
    }

    async fn post(&self, headers: HeaderMap, body: Vec<u8>) -> Result<(), Failure> {
        let response = self.client.post(self.url.clone()).headers(headers).body(body).send().await?;
        let status = response.status();
        let asked_pause = retry_after(response.headers()).unwrap_or_default().min(LONGEST_ASKED_PAUSE);
        let kind = response.headers().get(CONTENT_TYPE);
        let is_a_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        if status.is_success() && is_a_page {
            return Err(Failure::Lasting {
                cause: "it answered with a web page, so it is no OTLP receiver".to_owned(),
            });
        }
        let answer = read(response).await;
        if status.is_success() {
            report_partial_success(&answer?);
            return Ok(());
        }
        let explained = answer.ok().and_then(|answer| RpcStatus::decode(&*answer).ok());
        let cause = match explained.filter(|it| !it.message.is_empty()) {
            Some(RpcStatus { message }) => format!("it answered {status} ({message})"),
            None => format!("it answered {status}"),
        };
        Err(match status.as_u16() {
            429 | 502 | 503 | 504 => Failure::Passing { cause, asked_pause },
            // A web server answers so with a page when it is spoken to without TLS. That is no fault of the spans.
            400 if !is_a_page => Failure::BadData { cause },
            413 => Failure::TooLarge { cause },
            _ => Failure::Lasting { cause },
        })
    }
}

/// Each machine is a resource of its own.
fn request(spans: &[Exported]) -> ExportTraceServiceRequest {
    let mut by_machine: BTreeMap<Option<&str>, Vec<Span>> = BTreeMap::new();
    for Exported { machine, span } in spans {
        by_machine.entry(machine.as_deref()).or_default().push(span.clone());
    }
    let of_machine = |(machine, spans)| {
        let scope =
            InstrumentationScope { name: "tenterhook".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() };
        let scope_spans = vec![ScopeSpans { scope: Some(scope), spans }];
        ResourceSpans { resource: Some(settings::resource(machine)), scope_spans }
    };
    ExportTraceServiceRequest { resource_spans: by_machine.into_iter().map(of_machine).collect() }
}

async fn read(mut response: reqwest::Response) -> Result<Vec<u8>, Failure> {
    let mut answer = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        answer.extend_from_slice(&chunk);
        if answer.len() > MAX_RESPONSE {
            return Err(Failure::Lasting { cause: format!("its answer is larger than {} MiB", MAX_RESPONSE >> 20) });
        }
    }
    Ok(answer)
}

fn gzip(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// The header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    date.duration_since(Timestamp::now()).try_into().ok()
}

/// Spans that a receiver rejects must not be sent again, so they are only reported.
fn report_partial_success(answer: &[u8]) {
    let Ok(ExportTraceServiceResponse { partial_success: Some(partial) }) = Message::decode(answer) else { return };
    if partial.rejected_spans > 0 {
        warn(&format!("the receiver rejected {} spans: {}", partial.rejected_spans, partial.error_message));
    } else if !partial.error_message.is_empty() {
        warn(&format!("the receiver took the spans, and says: {}", partial.error_message));
    }
}
