//! The HTTP clients that the http, MCP and model handlers share.

use std::error::Error;
use std::sync::{Arc, OnceLock};

use reqwest::{Client, NoProxy, Proxy, Url};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::Verifier;

use super::Context;
use crate::supplied::BoxError;

/// The clients, each built when it is first needed.
#[derive(Default)]
pub struct Clients {
    /// It has no root certificates, which take milliseconds to load.
    plain: OnceLock<Client>,
    secure: OnceLock<Client>,
}

/// Whether the server or the proxy is reached over TLS.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Transport {
    Plain,
    Secure,
}

/// Reads an address. The error does not repeat it, since it may hold a secret.
pub fn address(text: &str) -> Result<Url, String> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err("the URL must start with http:// or https://".to_owned()),
        Err(error) => Err(format!("the URL is invalid: {error}")),
    }
}

/// The engine's client for this address. It follows no redirect and keeps its connections.
pub fn client(url: &Url, context: Context) -> Result<Client, String> {
    // A connection that the server closes while it is idle must be noticed before its next use.
    crate::os::runtime::keep_running();
    let is_secure = url.scheme() == "https" || proxy("http", context).is_some_and(|it| it.starts_with("https:"));
    let clients = &context.services.web;
    let (transport, kept) =
        if is_secure { (Transport::Secure, &clients.secure) } else { (Transport::Plain, &clients.plain) };
    if let Some(client) = kept.get() {
        return Ok(client.clone());
    }
    let client = build(transport, context).map_err(|error| cause(&*error))?;
    Ok(kept.get_or_init(|| client).clone())
}

fn build(transport: Transport, context: Context) -> Result<Client, BoxError> {
    let mut builder = Client::builder()
        .user_agent(concat!("tenterhook/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .tls_backend_preconfigured(tls(transport, context)?)
        .no_proxy();
    let direct = format!("{},localhost,127.0.0.0/8,::1", either_case("no_proxy", context).unwrap_or_default());
    let proxies = [proxy("http", context).map(Proxy::http), proxy("https", context).map(Proxy::https)];
    for proxy in proxies.into_iter().flatten() {
        let proxy = proxy.map_err(|_| "a proxy variable does not hold a URL")?;
        builder = builder.proxy(proxy.no_proxy(NoProxy::from_string(&direct)));
    }
    Ok(builder.build()?)
}

/// The process-wide provider is the embedding program's to choose, so it is used but never set.
fn tls(transport: Transport, context: Context) -> Result<ClientConfig, BoxError> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange; a program that wants one installs its own")]
    let provider =
        CryptoProvider::get_default().cloned().unwrap_or_else(|| Arc::new(rustls::crypto::ring::default_provider()));
    let builder = ClientConfig::builder_with_provider(Arc::clone(&provider)).with_safe_default_protocol_versions()?;
    if transport == Transport::Plain {
        return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
    }
    let mut roots = Vec::new();
    for name in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] {
        let Some(file) = context.var(name) else { continue };
        let found = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        roots.extend(found.map_err(|error| format!("the certificates in {name} cannot be read: {error}"))?);
    }
    let verifier = Arc::new(Verifier::new_with_extra_roots(roots, provider)?);
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

fn proxy(scheme: &str, context: Context) -> Option<String> {
    either_case(&format!("{scheme}_proxy"), context).or_else(|| either_case("all_proxy", context))
}

fn either_case(name: &str, context: Context) -> Option<String> {
    context.var(name).or_else(|| context.var(&name.to_uppercase()))
}

/// An error's innermost cause, such as "Connection refused". The outer ones name the URL.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let url = innermost.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::url);
    url.map_or_else(|| innermost.to_string(), |url| innermost.to_string().replace(url.as_str(), "..."))
}
