//! The JSON document over HTTP: read-only, on loopback, and only for whoever has the token.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::runtime::{aside, block_on};
use crate::engine::{CheckContext, Query};
use crate::error::{Doing, Error, Result};
use crate::ops::{self, Checkout};

const PATH: &str = "/api/v1/completion";

pub struct Server {
    listener: TcpListener,
    site: Site,
}

struct Site {
    root: PathBuf,
    query: Query,
    port: u16,
    token: String,
}

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(checkout: &Checkout, since: Option<String>, port: u16) -> Result<Self> {
        let query = Query::panes(since);
        // What every request would be refused for is refused now.
        CheckContext::of(&checkout.repo, &query).checked()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            let refusal = if cause.kind() == ErrorKind::AddrInUse {
                Error::conflict
            } else {
                Error::internal
            };
            refusal(format!("cannot listen on port {port}: {cause}"))
                .hint("name another, or leave out --port for a free one")
        })?;
        let port = listener.local_addr().doing("listen")?.port();
        let mut random = [0; 16];
        getrandom::fill(&mut random).doing("draw a token")?;
        let token = format!("{:032x}", u128::from_ne_bytes(random));
        Ok(Self {
            listener,
            site: Site {
                root: checkout.root().to_owned(),
                query,
                port,
                token,
            },
        })
    }

    pub fn url(&self) -> String {
        format!(
            "http://{}:{}{PATH}?token={}",
            Ipv4Addr::LOCALHOST,
            self.site.port,
            self.site.token
        )
    }

    pub fn run(self) -> Result<()> {
        self.listener.set_nonblocking(true).doing("listen")?;
        block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener).doing("listen")?;
            axum::serve(
                listener,
                Router::new()
                    .fallback(respond)
                    .with_state(Arc::new(self.site)),
            )
            .await
            .doing("serve")
        })
    }
}

/// One handler takes every request, so that no path or method gets past the two checks.
async fn respond(State(site): State<Arc<Site>>, request: Request) -> Response {
    let refuse = |status, why: &str| reply(status, json!({ "error": why }).to_string());
    if !site.is_named_by(&request) {
        refuse(
            StatusCode::FORBIDDEN,
            "the Host header names another server",
        )
    } else if !site.admits(&request) {
        let refusal = refuse(StatusCode::UNAUTHORIZED, "the token is missing or wrong");
        with(header::WWW_AUTHENTICATE, "Bearer", refusal)
    } else if request.uri().path() != PATH {
        refuse(StatusCode::NOT_FOUND, &format!("there is only {PATH}"))
    } else if request.method() != Method::GET {
        with(
            header::ALLOW,
            "GET",
            refuse(StatusCode::METHOD_NOT_ALLOWED, "this server only reads"),
        )
    } else {
        match aside(move || site.document()).await {
            Ok(document) => reply(StatusCode::OK, document),
            Err(Error { message, hint, .. }) => reply(
                StatusCode::INTERNAL_SERVER_ERROR,
                json!({ "error": message, "hint": hint }).to_string(),
            ),
        }
    }
}

impl Site {
    /// A web page can make its own name resolve to 127.0.0.1, but it cannot send another Host.
    fn is_named_by(&self, request: &Request) -> bool {
        let host = text(request, header::HOST).unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
            && port.parse() == Ok(self.port)
    }

    fn admits(&self, request: &Request) -> bool {
        let in_query = request
            .uri()
            .query()
            .unwrap_or_default()
            .split('&')
            .find_map(|pair| pair.strip_prefix("token="));
        let given =
            in_query.or_else(|| text(request, header::AUTHORIZATION)?.strip_prefix("Bearer "));
        given.is_some_and(|given| given.as_bytes().ct_eq(self.token.as_bytes()).into())
    }

    fn document(&self) -> Result<String> {
        let repo = ops::look(&Checkout::open(&self.root)?, &self.query)?;
        serde_json::to_string(&ops::document(&repo, &self.query)).doing("write the JSON")
    }
}

fn text(request: &Request, header: HeaderName) -> Option<&str> {
    request.headers().get(header)?.to_str().ok()
}

fn reply(status: StatusCode, json: String) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, json + "\n").into_response()
}

fn with(header: HeaderName, value: &'static str, mut response: Response) -> Response {
    response
        .headers_mut()
        .insert(header, HeaderValue::from_static(value));
    response
}
