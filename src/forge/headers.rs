//! What the headers of a reply say about the next page, the total and the rate limit.

use chrono::{DateTime, TimeDelta};
use ureq::http::HeaderMap;
use url::Url;

use super::target::web_url;
use crate::model::Time;

/// What GitHub asks for when it names no time.
const USUAL_WAIT: TimeDelta = TimeDelta::minutes(1);
/// A wrong header must not switch the forge off for good.
const LONGEST_WAIT: TimeDelta = TimeDelta::hours(24);

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// The page after `current`, always on the same origin.
pub fn next_page(headers: &HeaderMap, current: &Url) -> Option<Url> {
    let links = headers
        .get_all("link")
        .iter()
        .filter_map(|value| value.to_str().ok());
    let (link, _) = links
        .flat_map(|value| value.split('<'))
        .filter_map(|link| link.split_once('>'))
        .find(|(_, parameters)| {
            parameters
                .split([';', ','])
                .any(|word| word.trim().replace('"', "") == "rel=next")
        })?;
    // Behind a proxy a forge often links to another name for itself. The query alone says which page it means.
    Some(
        resolve(link, current)
            .filter(|url| url.origin() == current.origin())
            .unwrap_or_else(|| {
                let mut url = current.clone();
                url.set_query(link.split_once('?').map(|(_, query)| query));
                url
            }),
    )
}

pub fn resolve(reference: &str, base: &Url) -> Option<Url> {
    web_url(base.join(reference).ok()?.as_str())
}

/// How many items the whole list has, by GitLab's header or Gitea's.
pub fn total(headers: &HeaderMap) -> Option<usize> {
    text(headers, "x-total")
        .or_else(|| text(headers, "x-total-count"))?
        .parse()
        .ok()
}

/// This request was the last one that the limit allows.
pub fn is_spent(headers: &HeaderMap) -> bool {
    text(headers, "x-ratelimit-remaining") == Some("0")
}

/// When a limit that has been hit ends.
pub fn limit_end(headers: &HeaderMap, now: Time) -> Time {
    let date = |text| DateTime::parse_from_rfc2822(text).ok().map(Time::from);
    // The server's times are measured against the server's clock, since ours may be off.
    let from_now = |time: Time| time - text(headers, "date").and_then(date).unwrap_or(now);
    let retry_after = text(headers, "retry-after").and_then(|value| match value.parse() {
        Ok(seconds) => TimeDelta::try_seconds(seconds),
        Err(_) => date(value).map(from_now),
    });
    let reset = || {
        let seconds = text(headers, "x-ratelimit-reset")
            .filter(|_| is_spent(headers))?
            .parse()
            .ok()?;
        DateTime::from_timestamp(seconds, 0).map(from_now)
    };
    now + retry_after
        .or_else(reset)
        .unwrap_or(USUAL_WAIT)
        .clamp(TimeDelta::zero(), LONGEST_WAIT)
}
