//! An OpenAI-compatible endpoint on loopback that does what a script says.

pub mod graphiti;
pub mod mem0;

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

/// What every chat reply reports as its usage.
pub const PROMPT_TOKENS: u64 = 100;
pub const COMPLETION_TOKENS: u64 = 10;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    /// The path and the query.
    pub target: String,
    /// By lowercase name.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// The last message.
    pub fn prompt(&self) -> &str {
        let last = self.body["messages"].as_array().and_then(|messages| messages.last());
        last.and_then(|message| message["content"].as_str()).unwrap_or_default()
    }

    /// The texts to embed. A chat request has none.
    pub fn texts(&self) -> Vec<&str> {
        let input = &self.body["input"];
        input.as_array().into_iter().flatten().chain([input]).filter_map(Value::as_str).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Response {
    Whole {
        status: u16,
        headers: Vec<(String, String)>,
        body: String,
    },
    /// Sends blank lines for as long as the client listens.
    Trickle,
    /// Closes the connection in the middle of the body.
    Cut,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self::Whole { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn text(content: impl Into<String>) -> Self {
        Self::message(json!({ "content": content.into() }), "stop")
    }

    pub fn message(message: Value, finish_reason: &str) -> Self {
        let choice = json!({ "message": message, "finish_reason": finish_reason });
        let usage =
            json!({ "prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS });
        Self::new(200, json!({ "created": 1_700_000_000, "choices": [choice], "usage": usage }))
    }

    /// The [`vector`] of each text, last first, at one token for each byte.
    pub fn embeddings(request: &Request) -> Self {
        let texts = request.texts();
        let item = |(index, text)| json!({ "index": index, "embedding": vector(text) });
        let data: Vec<Value> = texts.iter().copied().enumerate().rev().map(item).collect();
        let usage = json!({ "prompt_tokens": texts.concat().len() });
        Self::new(200, json!({ "data": data, "usage": usage }))
    }

    /// Each document's length over the query's, best first, at one token for each byte.
    pub fn scores(request: &Request) -> Self {
        let length = |text: &Value| text.as_str().map_or(0, str::len);
        let mut lengths = Vec::from_iter(
            request.body["documents"].as_array().into_iter().flatten().map(length).enumerate(),
        );
        lengths.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
        let query = length(&request.body["query"]) as f32;
        let result = |&(index, length): &(usize, usize)| json!({ "index": index, "relevance_score": length as f32 / query });
        let usage =
            json!({ "total_tokens": lengths.iter().map(|(_, length)| length).sum::<usize>() });
        Self::new(
            200,
            json!({ "results": Vec::from_iter(lengths.iter().map(result)), "usage": usage }),
        )
    }

    /// An error after which a retry need not wait.
    pub fn error(status: u16, error: Value) -> Self {
        Self::new(status, json!({ "error": error })).header("retry-after-ms", "1")
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }
}

/// How often each of eight classes of byte occurs.
pub fn vector(text: &str) -> Vec<f32> {
    (0..8).map(|class| text.bytes().filter(|byte| byte % 8 == class).count() as f32).collect()
}

type Script = dyn Fn(&Request) -> Response + Send + Sync;

struct State {
    script: Box<Script>,
    requests: Mutex<Vec<Request>>,
    in_flight: AtomicUsize,
    peak: AtomicUsize,
    stopping: AtomicBool,
}

/// It stops listening when it is dropped.
pub struct Scripted {
    address: SocketAddr,
    state: Arc<State>,
    acceptor: Option<JoinHandle<()>>,
}

impl Scripted {
    /// `script` runs on a thread for each connection, so it may sleep or wait.
    pub fn start(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let address = listener.local_addr().expect("it is bound");
        let state = Arc::new(State {
            script: Box::new(script),
            requests: Mutex::default(),
            in_flight: AtomicUsize::new(0),
            peak: AtomicUsize::new(0),
            stopping: AtomicBool::new(false),
        });
        let shared = state.clone();
        let acceptor = thread::spawn(move || {
            let streams = listener.incoming().take_while(|_| !shared.stopping.load(SeqCst));
            for stream in streams.flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { address, state, acceptor: Some(acceptor) }
    }

    /// Gives `responses` in turn, and then the last one for ever.
    pub fn replying(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::start(move |request| responses[request.number.min(responses.len() - 1)].clone())
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// `URL#NAME`, as the flags take it.
    pub fn model(&self, name: &str) -> String {
        format!("{}/v1#{name}", self.origin())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().clone()
    }

    pub fn count(&self) -> usize {
        self.state.requests.lock().len()
    }

    /// The most requests that the script was handling at once.
    pub fn peak(&self) -> usize {
        self.state.peak.load(SeqCst)
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.state.stopping.store(true, SeqCst);
        if TcpStream::connect(self.address).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}

fn serve(mut stream: &TcpStream, state: &State) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = read_request(&mut reader)?;
        if state.stopping.load(SeqCst) {
            return Ok(());
        }
        let mut requests = state.requests.lock();
        request.number = requests.len();
        requests.push(request.clone());
        drop(requests);

        state.peak.fetch_max(state.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        let response = (state.script)(&request);
        state.in_flight.fetch_sub(1, SeqCst);
        match response {
            Response::Whole { status, headers, body } => {
                let mut head = format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n", body.len());
                head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
                stream.write_all(format!("{head}\r\n{body}").as_bytes())?;
            }
            Response::Trickle => {
                stream.write_all(b"HTTP/1.1 200 -\r\ntransfer-encoding: chunked\r\n\r\n")?;
                loop {
                    stream.write_all(b"1\r\n\n\r\n")?;
                    thread::sleep(Duration::from_millis(20));
                }
            }
            Response::Cut => {
                stream.write_all(b"HTTP/1.1 200 -\r\ncontent-length: 100\r\n\r\n{\"choices\"")?;
                return stream.shutdown(Shutdown::Both);
            }
        }
    }
}

fn read_request(reader: &mut BufReader<&TcpStream>) -> io::Result<Request> {
    let head = reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = head.collect::<io::Result<Vec<String>>>()?;
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    let target = target.ok_or(io::ErrorKind::UnexpectedEof)?.to_owned();
    let headers: BTreeMap<String, String> = (head.iter().filter_map(|line| line.split_once(": ")))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let length = headers.get("content-length").and_then(|length| length.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Request { number: 0, target, headers, body: serde_json::from_slice(&body)? })
}
