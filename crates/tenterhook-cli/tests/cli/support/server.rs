//! A scripted HTTP server on loopback.

use std::sync::Arc;

pub struct Request {
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    }
}

pub type Response = tiny_http::Response<std::io::Cursor<Vec<u8>>>;

pub fn response(status: u16, headers: &[(&str, &str)], body: impl Into<Vec<u8>>) -> Response {
    let header = |(name, value): &(&str, &str)| tiny_http::Header::from_bytes(*name, *value).unwrap();
    headers.iter().map(header).fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

/// Serves until it is dropped.
pub struct Server {
    pub url: String,
    inner: Arc<tiny_http::Server>,
}

impl Server {
    pub fn start(answer: impl Fn(Request) -> Response + Send + 'static) -> Self {
        let inner = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Arc::clone(&inner);
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let headers = request.headers().iter().map(|it| (it.field.to_string(), it.value.to_string())).collect();
                let mut body = Vec::new();
                let _ = request.as_reader().read_to_end(&mut body);
                let response = answer(Request { path: request.url().to_owned(), headers, body });
                let _ = request.respond(response);
            }
        });
        Self { url: format!("http://{}", inner.server_addr()), inner }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.inner.unblock();
    }
}
