//! An HTTP server on loopback that, unlike a library's, shows its connections and when a client leaves.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    /// Counted from 0.
    pub connection: usize,
    /// The request line and the headers.
    pub head: Vec<String>,
    pub body: Value,
    /// The client has closed its connection while it waited for the answer.
    pub is_abandoned: bool,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub enum Answer {
    /// The status, further header lines, and the body.
    Send(u16, &'static str, String),
    /// Without a word that it will, closes the connection after this body.
    SendAndClose(String),
    Never,
}

pub fn ok(body: impl ToString) -> Answer {
    Answer::Send(200, "", body.to_string())
}

/// A response of Anthropic's Messages API.
pub fn message(content: Value) -> Answer {
    ok(json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": content,
        "stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}}))
}

pub fn words(text: impl ToString) -> Answer {
    message(json!([{"type": "text", "text": text.to_string()}]))
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` is given the number of earlier requests, and the body.
    pub fn start(answer: impl Fn(usize, &Value) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answer, requests) = (Arc::new(answer), Arc::clone(&server.requests));
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let (answer, requests) = (Arc::clone(&answer), Arc::clone(&requests));
                std::thread::spawn(move || serve(&stream, connection, &requests, &*answer));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(
    mut stream: &TcpStream,
    connection: usize,
    requests: &Mutex<Vec<Request>>,
    answer: &dyn Fn(usize, &Value) -> Answer,
) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        head.first()?;
        let mut request = Request { connection, head, body: Value::Null, is_abandoned: false };
        let mut body = vec![0; request.header("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        request.body = serde_json::from_slice(&body).unwrap_or_default();
        let number = {
            let mut requests = requests.lock().unwrap();
            requests.push(request.clone());
            requests.len() - 1
        };
        let mut send = |status, headers, body: String| {
            let head = format!("HTTP/1.1 {status} X\r\ncontent-type: application/json\r\n{headers}");
            stream.write_all(format!("{head}content-length: {}\r\n\r\n{body}", body.len()).as_bytes()).ok()
        };
        match answer(number, &request.body) {
            Answer::Send(status, headers, body) => send(status, headers, body)?,
            Answer::SendAndClose(body) => return send(200, "", body),
            Answer::Never => {
                let _ = reader.read(&mut [0]);
                requests.lock().unwrap()[number].is_abandoned = true;
                return None;
            }
        }
    }
}
