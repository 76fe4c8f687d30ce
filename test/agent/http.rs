//! `serve`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use super::{Running, ask};
use crate::support::Repo;

const PATH: &str = "/api/v1/completion";

pub struct Served {
    _server: Running,
    port: u16,
    token: String,
}

struct Response {
    status: u16,
    /// In lower case.
    headers: String,
    body: String,
}

impl Served {
    pub fn start(repo: &Repo) -> Self {
        let server = Running::start(repo, &["serve"]);
        let url = server.line();
        let (port, token) = url
            .strip_prefix("http://127.0.0.1:")
            .unwrap()
            .split_once(&format!("{PATH}?token="))
            .unwrap();
        Self {
            _server: server,
            port: port.parse().unwrap(),
            token: token.to_owned(),
        }
    }

    #[track_caller]
    pub fn document(&self) -> Value {
        let response = self.send(&self.authorised("GET"), &self.host());
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    fn authorised(&self, method: &str) -> String {
        format!("{method} {PATH}?token={}", self.token)
    }

    fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}\r\n", self.port)
    }

    fn send(&self, request: &str, headers: &str) -> Response {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream
            .write_all(
                format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes(),
            )
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (headers, body) = response.split_once("\r\n\r\n").unwrap();
        Response {
            status: headers[9..12].parse().unwrap(),
            headers: headers.to_lowercase(),
            body: body.to_owned(),
        }
    }
}

#[test]
fn each_request_is_a_fresh_reading_that_nothing_may_keep() {
    let repo = Repo::new();
    let served = Served::start(&repo);
    assert_eq!(served.document()["open_questions"][0], Value::Null);
    assert!(!repo.path(".ai").exists());
    ask(&repo, "Keep the old URL?");
    assert_eq!(
        served.document()["open_questions"][0]["text"],
        "Keep the old URL?"
    );

    let headers = format!(
        "Host: localhost:{}\r\nAuthorization: Bearer {}\r\nOrigin: null\r\n",
        served.port, served.token
    );
    let Response {
        status, headers, ..
    } = served.send(&format!("GET {PATH}"), &headers);
    assert_eq!(status, 200);
    assert!(
        headers.contains("cache-control: no-store")
            && headers.contains("content-type: application/json"),
        "{headers}"
    );
    assert!(!headers.contains("access-control"), "{headers}");
}

#[test]
fn nothing_is_told_without_this_server_s_token() {
    let repo = Repo::with_task("a private title");
    let (served, other) = (Served::start(&repo), Served::start(&repo));
    assert_eq!(served.token.len(), 32);
    for token in [
        "",
        &served.token[..31],
        &format!("{}0", served.token),
        &other.token,
    ] {
        let response = served.send(&format!("GET {PATH}?token={token}"), &served.host());
        assert_eq!(
            (response.status, response.body.contains("private")),
            (401, false)
        );
    }
    assert_eq!(
        served.send(&format!("GET {PATH}"), &served.host()).status,
        401
    );
    assert_eq!(served.send("GET /", &served.host()).status, 401);
}

#[test]
fn a_foreign_host_is_refused_even_with_the_token() {
    let repo = Repo::new();
    let served = Served::start(&repo);
    let port = served.port;
    for host in [
        format!("shop.example:{port}"),
        format!("localhost.shop.example:{port}"),
        "127.0.0.1".to_owned(),
    ] {
        assert_eq!(
            served
                .send(&served.authorised("GET"), &format!("Host: {host}\r\n"))
                .status,
            403,
            "{host}"
        );
    }
    assert_eq!(served.send(&served.authorised("GET"), "").status, 403);
}

#[test]
fn there_is_one_path_and_one_method() {
    let repo = Repo::new();
    let served = Served::start(&repo);
    for method in ["POST", "PUT", "DELETE", "OPTIONS", "HEAD"] {
        let response = served.send(&served.authorised(method), &served.host());
        assert_eq!(
            (response.status, response.headers.contains("access-control")),
            (405, false)
        );
    }
    assert_eq!(
        served
            .send(&format!("GET /?token={}", served.token), &served.host())
            .status,
        404
    );
}

#[test]
fn a_reading_that_fails_is_an_error_and_the_server_goes_on() {
    let repo = Repo::new();
    let served = Served::start(&repo);
    repo.write(".ai/repo/donedeck.toml", "verify = [");
    let response = served.send(&served.authorised("GET"), &served.host());
    assert_eq!(
        (response.status, response.body.contains("donedeck.toml")),
        (500, true)
    );
    repo.run(["serve"]).refuses(2, "donedeck.toml");
    repo.write(".ai/repo/donedeck.toml", "");
    assert_eq!(served.document()["schema"], 1);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let repo = Repo::new();
    let served = Served::start(&repo);
    repo.run(["serve", "--port", &served.port.to_string()])
        .refuses(15, &format!("port {}", served.port));
}
