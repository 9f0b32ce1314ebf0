//! The standard `OTEL_*` settings of an exporter.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, ensure};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::proto::{KeyValue, Resource, Value};
use super::setting;

/// Fails if the settings forbid the export, or ask for another protocol.
pub fn ensure_supported() -> anyhow::Result<()> {
    let is_disabled = setting("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    ensure!(!is_disabled, "OTEL_SDK_DISABLED is true, so nothing is exported");
    let protocol = exporter_setting("PROTOCOL").unwrap_or_else(|| "http/protobuf".to_owned());
    ensure!(
        protocol == "http/protobuf",
        "OTEL_EXPORTER_OTLP_PROTOCOL is `{protocol}`, but only `http/protobuf` is spoken"
    );
    Ok(())
}

/// A setting for traces, or else the one for all signals.
fn exporter_setting(name: &str) -> Option<String> {
    setting(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| setting(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

pub fn endpoint(given: Option<&str>) -> anyhow::Result<Url> {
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

pub fn client() -> anyhow::Result<reqwest::Client> {
    #[allow(deprecated, reason = "ring lacks a post-quantum key exchange, but is the one provider that is built")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let pem = |name: &str| {
        let read = |path: String| std::fs::read(&path).with_context(|| format!("cannot read {path}"));
        exporter_setting(name).map(read).transpose()
    };
    // A redirect to a login page would end in a success, and the spans would be lost.
    let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    builder = builder.user_agent(concat!("tenterhook/", env!("CARGO_PKG_VERSION")));
    if !timeout().is_zero() {
        builder = builder.timeout(timeout());
    }
    if let Some(roots) = pem("CERTIFICATE")? {
        builder = builder.tls_certs_only(reqwest::Certificate::from_pem_bundle(&roots)?);
    }
    if let (Some(certificate), Some(key)) = (pem("CLIENT_CERTIFICATE")?, pem("CLIENT_KEY")?) {
        builder = builder.identity(reqwest::Identity::from_pem(&[certificate, key].join(&b'\n'))?);
    }
    Ok(builder.build()?)
}

/// Zero stands for no limit.
pub fn timeout() -> Duration {
    Duration::from_millis(exporter_setting("TIMEOUT").and_then(|ms| ms.parse().ok()).unwrap_or(10_000))
}

pub fn wants_gzip() -> bool {
    exporter_setting("COMPRESSION").is_some_and(|name| name.trim().eq_ignore_ascii_case("gzip"))
}

/// The values are percent-encoded. What is no valid header is left out.
pub fn headers() -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs(&exporter_setting("HEADERS").unwrap_or_default()) {
        let value: Vec<u8> = percent_decode_str(value).collect();
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
            && !value.is_empty()
        {
            headers.insert(name, value);
        }
    }
    headers
}

pub fn resource(machine: Option<&str>) -> Resource {
    let listed = setting("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
    let service_name = setting("OTEL_SERVICE_NAME");
    let mut attributes = BTreeMap::from([
        ("service.name", "tenterhook"),
        ("telemetry.sdk.language", "rust"),
        ("telemetry.sdk.name", "tenterhook"),
        ("telemetry.sdk.version", env!("CARGO_PKG_VERSION")),
    ]);
    attributes.extend(machine.map(|name| ("host.name", name)));
    let decoded: Vec<_> =
        pairs(&listed).map(|(key, text)| (key, percent_decode_str(text).decode_utf8_lossy())).collect();
    attributes.extend(decoded.iter().map(|(key, text)| (*key, text.as_ref())));
    if let Some(name) = &service_name {
        attributes.insert("service.name", name);
    }
    let attributes = attributes.into_iter().map(|(key, text)| KeyValue::new(key, Value::String(text.to_owned())));
    Resource { attributes: attributes.collect() }
}

/// Reads `a=1,b=2`.
fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(',').filter_map(|pair| pair.split_once('=')).map(|(key, value)| (key.trim(), value.trim()))
}
