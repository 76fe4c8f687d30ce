//! HTTP to one origin: timeouts, retries, redirects, rate limits and ETags.

use std::io::Read;
use std::thread::sleep;
use std::time::{Duration, Instant};

use chrono::Utc;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderMap, Request, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::Url;

use super::address::without_credentials;
use super::cache::{Cache, Kept};
use super::failure::Failure;
use super::headers;
use super::target::Target;
use super::token::{Access, is_loopback, variable};
use crate::error::{Error, Result};
use crate::model::Time;
use crate::text;

/// The most that any of the forges puts on a page.
pub const PAGE_SIZE: usize = 100;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const OBSERVATION_TIMEOUT: Duration = Duration::from_secs(600);
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// A rate limit that ends this soon is waited out.
const SHORT_LIMIT: Duration = Duration::from_secs(5);
const MAX_REDIRECTS: usize = 5;
const MAX_BODY_MIB: u64 = 32;

/// Serves one observation.
pub struct Client<'a> {
    pub(super) target: &'a Target,
    pub(super) access: &'a Access,
    agent: Agent,
    timeout: Duration,
    began: Instant,
    earlier: Cache,
    /// What this observation used, so that replies about old commits fall out.
    pub cache: Cache,
    /// No request may be sent before this time.
    pub limited_until: Option<Time>,
    /// How many requests were sent.
    pub calls: u32,
}

pub(super) struct Reply<T> {
    pub body: T,
    pub next: Option<Url>,
    pub total: Option<usize>,
}

enum Ask<'a> {
    Get { etag: Option<&'a str> },
    Post(&'a Value),
}

impl<'a> Client<'a> {
    pub fn new(
        target: &'a Target,
        access: &'a Access,
        earlier: Cache,
        limited_until: Option<Time>,
    ) -> Result<Self> {
        let timeout = request_timeout()?;
        let agent = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("donedeck/", env!("CARGO_PKG_VERSION")))
            // Loopback is the one place where a token travels in the clear.
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&target.api)))
            .tls_config(
                TlsConfig::builder()
                    .root_certs(RootCerts::PlatformVerifier)
                    .build(),
            )
            .build()
            .new_agent();
        let (began, cache) = (Instant::now(), Cache::default());
        Ok(Self {
            target,
            access,
            agent,
            timeout,
            began,
            earlier,
            cache,
            limited_until,
            calls: 0,
        })
    }

    pub(super) fn get<T: Serialize + DeserializeOwned>(
        &mut self,
        url: &Url,
    ) -> Result<Reply<T>, Failure> {
        let kept = self.cache.get(url).or_else(|| self.earlier.get(url));
        let kept = kept.and_then(|kept| Some((T::deserialize(&kept.body).ok()?, kept.clone())));
        let etag = kept.as_ref().map(|(_, kept)| kept.etag.as_str());
        let (answered_at, response) = self.follow(url, &Ask::Get { etag })?;
        let next = headers::next_page(response.headers(), &answered_at);
        let total = headers::total(response.headers());
        if let Some((body, kept)) = kept.filter(|_| response.status() == StatusCode::NOT_MODIFIED) {
            let next = next.or_else(|| headers::resolve(kept.next.as_deref()?, url));
            self.cache.keep(url, kept);
            return Ok(Reply { body, next, total });
        }
        let body: T = self.parse(response.body())?;
        if let Some(etag) = headers::text(response.headers(), "etag") {
            let fields = serde_json::to_value(&body).expect("it was read from JSON");
            // An ETag covers the body alone: a full last page can gain a successor and still be "not modified".
            if next.is_some()
                || fields
                    .as_array()
                    .is_none_or(|items| items.len() < PAGE_SIZE)
            {
                self.cache.keep(
                    url,
                    Kept {
                        etag: etag.into(),
                        next: next.clone().map(Into::into),
                        body: fields,
                    },
                );
            }
        }
        Ok(Reply { body, next, total })
    }

    /// A fault of the server is not tried again, as the caller does better to ask for less.
    pub(super) fn post<T: DeserializeOwned>(
        &mut self,
        url: &Url,
        body: &Value,
    ) -> Result<(T, HeaderMap), Failure> {
        let (head, body) = self.follow(url, &Ask::Post(body))?.1.into_parts();
        Ok((self.parse(&body)?, head.headers))
    }

    /// Records that the reply with these headers was a refusal by a rate limit.
    pub(super) fn limited(&mut self, headers: &HeaderMap) -> Failure {
        Failure::RateLimited(
            *self
                .limited_until
                .insert(headers::limit_end(headers, Utc::now())),
        )
    }

    /// Someone else's words, fit for a message: one short line with no secret in it.
    pub(super) fn quote(&self, words: &str) -> String {
        let words = self.access.secret().map_or_else(
            || words.to_owned(),
            |secret| words.replace(secret, "[token]"),
        );
        text::harmless(&without_credentials(words.trim()))
            .chars()
            .take(200)
            .collect()
    }

    fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Failure> {
        serde_json::from_slice(body).map_err(|cause| {
            let what = if cause.is_data() {
                "JSON of another shape"
            } else {
                "a reply that is not JSON"
            };
            Failure::Unexpected(format!("{what} ({})", self.quote(&cause.to_string())))
        })
    }

    /// Every request passes here, and so none leaves the API's origin.
    fn follow(&mut self, url: &Url, ask: &Ask) -> Result<(Url, Response<Vec<u8>>), Failure> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != self.target.api.origin() {
                return Err(Failure::Elsewhere(
                    self.quote(&url.origin().ascii_serialization()),
                ));
            }
            let response = self.insist(&url, ask)?;
            if response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED {
                return Ok((url, response));
            }
            url = headers::text(response.headers(), "location")
                .and_then(|location| headers::resolve(location, &url))
                .ok_or_else(|| Failure::Unexpected("a redirect that leads nowhere".into()))?;
        }
        Err(Failure::Unexpected(format!(
            "more than {MAX_REDIRECTS} redirects"
        )))
    }

    /// A timeout is not tried again: that would only triple the wait.
    fn insist(&mut self, url: &Url, ask: &Ask) -> Result<Response<Vec<u8>>, Failure> {
        for pause in RETRY_PAUSES {
            match self.send(url, ask) {
                Err(Failure::Unreachable(_)) => sleep(pause),
                Err(Failure::Down(_)) if matches!(ask, Ask::Get { .. }) => sleep(pause),
                Err(Failure::RateLimited(end)) if wait_until(end) <= SHORT_LIMIT => {
                    sleep(wait_until(end).max(pause))
                }
                result => return result,
            }
        }
        self.send(url, ask)
    }

    fn send(&mut self, url: &Url, ask: &Ask) -> Result<Response<Vec<u8>>, Failure> {
        if let Some(end) = self.limited_until.filter(|end| *end > Utc::now()) {
            return Err(Failure::RateLimited(end));
        }
        if self.began.elapsed() > OBSERVATION_TIMEOUT {
            return Err(Failure::Silent(OBSERVATION_TIMEOUT));
        }
        self.calls += 1;
        let response = self.exchange(url, ask).map_err(|cause| match cause {
            ureq::Error::Timeout(_) => Failure::Silent(self.timeout),
            ureq::Error::BodyExceedsLimit(_) => {
                Failure::Unexpected(format!("a reply of over {MAX_BODY_MIB} MiB"))
            }
            cause => Failure::Unreachable(self.quote(cause.to_string().trim_start_matches("io: "))),
        })?;
        let (status, headers) = (response.status(), response.headers());
        // GraphQL reports a secondary limit with status 200.
        let asks_for_a_pause = status.is_success() && headers.contains_key("retry-after");
        if headers::is_spent(headers) || asks_for_a_pause {
            self.limited(headers);
        }
        if status.is_success() || status.is_redirection() {
            return Ok(response);
        }
        let said = self.complaint(&response);
        let about_a_limit = headers::is_spent(headers) || said.contains("rate limit");
        Err(match status.as_u16() {
            429 => self.limited(headers),
            403 | 503 if about_a_limit || headers.contains_key("retry-after") => {
                self.limited(headers)
            }
            401 | 403 => Failure::Refused(said),
            404 => Failure::NotFound,
            500.. => Failure::Down(said),
            _ => Failure::Unexpected(said),
        })
    }

    fn exchange(&self, url: &Url, ask: &Ask) -> Result<Response<Vec<u8>>, ureq::Error> {
        let mut request = Request::builder()
            .uri(url.as_str())
            .header("accept", "application/json");
        if let Some(secret) = self.access.secret() {
            request = request.header("authorization", format!("Bearer {secret}"));
        }
        let response = match ask {
            Ask::Get { etag: None } => self.agent.run(request.body(())?),
            Ask::Get { etag: Some(etag) } => self
                .agent
                .run(request.header("if-none-match", *etag).body(())?),
            Ask::Post(json) => self.agent.run(
                request
                    .method("POST")
                    .header("content-type", "application/json")
                    .body(json.to_string())?,
            ),
        };
        let (head, body) = response?.into_parts();
        // ureq's own limit counts the bytes before they are unzipped.
        let (limit, mut bytes) = (MAX_BODY_MIB << 20, Vec::new());
        if body.into_reader().take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(ureq::Error::BodyExceedsLimit(limit));
        }
        Ok(Response::from_parts(head, bytes))
    }

    /// The status, and the reason if the forge gives one.
    fn complaint(&self, response: &Response<Vec<u8>>) -> String {
        let json = serde_json::from_slice::<Value>(response.body()).unwrap_or_default();
        match ["message", "error_description", "error"]
            .iter()
            .find_map(|key| json[key].as_str())
        {
            Some(reason) => format!("{}: {}", response.status(), self.quote(reason)),
            None => response.status().to_string(),
        }
    }
}

fn wait_until(end: Time) -> Duration {
    (end - Utc::now()).to_std().unwrap_or(Duration::ZERO)
}

fn request_timeout() -> Result<Duration> {
    let Some(seconds) = variable("DONEDECK_FORGE_TIMEOUT") else {
        return Ok(REQUEST_TIMEOUT);
    };
    let most = OBSERVATION_TIMEOUT.as_secs();
    seconds
        .parse()
        .ok()
        .filter(|seconds| (1..=most).contains(seconds))
        .map(Duration::from_secs)
        .ok_or_else(|| {
            Error::usage(format!(
                "DONEDECK_FORGE_TIMEOUT is not a number of seconds from 1 to {most}"
            ))
            .hint(format!(
                "unset it for the usual {}",
                REQUEST_TIMEOUT.as_secs()
            ))
        })
}
