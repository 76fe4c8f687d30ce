//! A small HTTP server on loopback that remembers what it was asked.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use url::Url;

#[derive(Clone, Debug)]
pub struct Request {
    pub url: Url,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    headers: Vec<(&'static str, String)>,
    pub body: String,
    manner: Manner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Manner {
    Whole,
    Silent,
    StallsInTheBody,
    HangsUp,
}

/// It listens until the tests end, so its port never passes to another test's server.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self {
            url: url.clone(),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        let serve = Arc::new(move |stream: TcpStream| {
            let request = Request::read(&stream, &url)?;
            requests.lock().unwrap().push(request.clone());
            answer(&request).write(stream)
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        server
    }

    /// A server that no request should reach.
    pub fn bystander() -> Self {
        Self::start(|_| Reply::text(200, "[]"))
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url
            .query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn path_ends_with(&self, end: &str) -> bool {
        self.url.path().ends_with(end)
    }

    /// Whether it asks for a page after the first, in any protocol.
    pub fn is_for_a_later_page(&self) -> bool {
        self.query("page").is_some_and(|page| page != "1")
            || self.body["variables"]["after"].is_string()
    }

    fn read(stream: &TcpStream, origin: &str) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = (&mut reader)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let path = head
            .first()
            .and_then(|line| line.split(' ').nth(1))
            .ok_or(io::ErrorKind::InvalidData)?;
        let headers = head[1..].iter().filter_map(|line| line.split_once(": "));
        let headers: BTreeMap<_, _> = headers
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut body)?;
        let url = Url::parse(&format!("{origin}/{}", path.trim_start_matches('/'))).unwrap();
        Ok(Self {
            url,
            headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }
}

impl Reply {
    pub fn text(status: u16, body: impl Into<String>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.into(),
            manner: Manner::Whole,
        }
    }

    pub fn json(body: Value) -> Self {
        Self::text(200, body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::text(status, serde_json::json!({"message": message}).to_string())
    }

    pub fn redirect(location: impl ToString) -> Self {
        Self::text(301, "").with("location", location)
    }

    pub fn silence() -> Self {
        Self {
            manner: Manner::Silent,
            ..Self::text(200, "")
        }
    }

    pub fn stalled() -> Self {
        Self {
            manner: Manner::StallsInTheBody,
            ..Self::text(200, "[]")
        }
    }

    pub fn hang_up() -> Self {
        Self {
            manner: Manner::HangsUp,
            ..Self::text(200, "")
        }
    }

    /// Sets a header, in place of any of that name.
    pub fn with(self, name: &'static str, value: impl ToString) -> Self {
        let mut reply = self.without(name);
        reply.headers.push((name, value.to_string()));
        reply
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self
    }

    fn write(self, mut stream: TcpStream) -> io::Result<()> {
        let headers: String = self
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let Self { status, body, .. } = &self;
        let length = body.len();
        let bytes = format!(
            "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
        );
        match self.manner {
            Manner::Whole => return stream.write_all(bytes.as_bytes()),
            Manner::HangsUp => return Ok(()),
            Manner::StallsInTheBody => stream.write_all(&bytes.as_bytes()[..bytes.len() - 1])?,
            Manner::Silent => {}
        }
        // Keeps the line open until the client gives up.
        stream.read_to_end(&mut Vec::new()).map(drop)
    }
}
