//! Posts spans to an OTLP receiver, and tries again where the protocol says to.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};
use flate2::write::GzEncoder;
use jiff::Timestamp;
use prost::Message;
use reqwest::Url;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, RETRY_AFTER};

use super::proto::{
    ExportTraceServiceRequest, ExportTraceServiceResponse, InstrumentationScope, Resource, ResourceSpans, ScopeSpans,
    Span,
};
use super::settings;
use crate::log::warn;

/// The pause before each further try, in milliseconds.
const PAUSES: [u64; 3] = [100, 200, 400];
/// Up to this many milliseconds are added to a pause, so that a fleet does not come back all at once.
const JITTER: u64 = 100;
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(30);
const MAX_RESPONSE: usize = 4 * 1024 * 1024;

pub struct Receiver {
    pub url: Url,
    client: reqwest::Client,
    resource: Resource,
    runtime: tokio::runtime::Runtime,
}

/// Why one try failed.
enum Error {
    /// Another try may succeed, after at least this pause.
    Passing {
        cause: String,
        asked_pause: Duration,
    },
    Lasting {
        cause: String,
    },
}

impl From<reqwest::Error> for Error {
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
            resource: settings::resource(),
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// The URL without a password or a query, which may hold a key.
    pub fn label(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn send(&self, spans: Vec<Span>) -> anyhow::Result<()> {
        let mut body = self.request(spans).encode_to_vec();
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, "application/x-protobuf".parse()?);
        if settings::wants_gzip() {
            body = gzip(&body)?;
            headers.insert(CONTENT_ENCODING, "gzip".parse()?);
        }
        headers.extend(settings::headers());

        let started = Instant::now();
        let mut pauses = PAUSES.into_iter().map(|ms| Duration::from_millis(ms + fastrand::u64(..=JITTER)));
        loop {
            let (cause, asked_pause) = match self.runtime.block_on(self.post(headers.clone(), body.clone())) {
                Ok(()) => return Ok(()),
                Err(Error::Lasting { cause }) => bail!(cause),
                Err(Error::Passing { cause, asked_pause }) => (cause, asked_pause.min(LONGEST_ASKED_PAUSE)),
            };
            match pauses.next().map(|usual| usual.max(asked_pause)) {
                Some(pause) if started.elapsed() + pause < settings::timeout() => std::thread::sleep(pause),
                _ => bail!(cause),
            }
        }
    }

    fn request(&self, spans: Vec<Span>) -> ExportTraceServiceRequest {
        let scope =
            InstrumentationScope { name: "tenterhook".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() };
        let scope_spans = vec![ScopeSpans { scope: Some(scope), spans }];
        let resource_spans = vec![ResourceSpans { resource: Some(self.resource.clone()), scope_spans }];
        ExportTraceServiceRequest { resource_spans }
    }

    async fn post(&self, headers: HeaderMap, body: Vec<u8>) -> Result<(), Error> {
        let mut response = self.client.post(self.url.clone()).headers(headers).body(body).send().await?;
        let status = response.status();
        if !status.is_success() {
            let cause = format!("it answered {status}");
            return Err(match status.as_u16() {
                429 | 502 | 503 | 504 => {
                    Error::Passing { cause, asked_pause: retry_after(response.headers()).unwrap_or_default() }
                }
                _ => Error::Lasting { cause },
            });
        }
        if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
            return Err(Error::Lasting { cause: "it answered with a web page, so it is no OTLP receiver".to_owned() });
        }
        let mut answer = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            answer.extend_from_slice(&chunk);
            if answer.len() > MAX_RESPONSE {
                return Err(Error::Lasting { cause: format!("its answer is larger than {} MiB", MAX_RESPONSE >> 20) });
            }
        }
        report_rejected_spans(&answer);
        Ok(())
    }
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
fn report_rejected_spans(answer: &[u8]) {
    if let Ok(ExportTraceServiceResponse { partial_success: Some(partial) }) = Message::decode(answer)
        && partial.rejected_spans > 0
    {
        warn(&format!("the receiver rejected {} spans: {}", partial.rejected_spans, partial.error_message));
    }
}
