//! How GitHub and GitLab word their replies about the repository `ann/shop`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Reply, Request};

const BASE: &str = "ann/shop";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// GitHub without a token.
    GitHubRest,
    /// GitHub with one.
    GraphQl,
    GitLab,
}

/// An open pull request.
#[derive(Clone, Debug)]
pub struct Open {
    pub title: String,
    pub author: Option<&'static str>,
    pub branch: String,
    /// The repository that has the branch; `None` once it is deleted.
    pub source: Option<&'static str>,
    pub head: String,
    pub created_at: String,
    pub draft: bool,
    /// The state of its one check, in the words of GitHub's statuses.
    pub check: Option<&'static str>,
    pub approved: bool,
}

impl Open {
    pub fn old(number: u64) -> Self {
        Self {
            title: format!("Change {number}"),
            author: Some("bo"),
            branch: format!("change-{number}"),
            source: Some(BASE),
            head: format!("{number:040x}"),
            created_at: "2020-05-01T10:00:00Z".into(),
            draft: false,
            check: None,
            approved: false,
        }
    }
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::GitHubRest, Self::GraphQl, Self::GitLab];

    pub fn answer(self, request: &Request, open: &BTreeMap<u64, Open>) -> Reply {
        if request.header("user-agent").is_none() {
            return Reply::error(403, "A User-Agent is required");
        }
        let path: Vec<_> = request.url.path_segments().unwrap().collect();
        let numbered = |number: &str| &open[&number.parse().unwrap()];
        let check_of = |head: &str| {
            open.values()
                .find(|pull| pull.head == head)
                .and_then(|pull| pull.check)
        };
        match (self, &path[1..]) {
            (Self::GraphQl, ["graphql"]) => graphql_page(request, open),
            (Self::GitHubRest, ["v3", "repos", _, _, "pulls"]) => page(request, open, github_item),
            (Self::GitLab, ["v4", "projects", project, "merge_requests"])
                if project.contains("%2F") =>
            {
                page(request, open, gitlab_item).with("x-total", open.len())
            }
            (_, ["v3", "repos", owner, name]) => {
                Reply::json(json!({"full_name": format!("{owner}/{name}")}))
            }
            (_, ["v3", "repos", _, _, "commits", head, "status"]) => {
                let statuses: Vec<_> = check_of(head)
                    .iter()
                    .map(|state| json!({"state": state}))
                    .collect();
                Reply::json(
                    json!({"state": check_of(head).unwrap_or("pending"), "statuses": statuses}),
                )
            }
            (_, ["v3", "repos", _, _, "commits", _, "check-runs"]) => {
                Reply::json(json!({"check_runs": []}))
            }
            (_, ["v3", "repos", _, _, "pulls", number, "reviews"]) => {
                let state = if numbered(number).approved {
                    "APPROVED"
                } else {
                    "COMMENTED"
                };
                Reply::json(json!([{"user": {"login": "cy"}, "state": state}]))
            }
            (_, ["v4", "projects", project]) => {
                Reply::json(json!({"id": project_id(&project.replace("%2F", "/"))}))
            }
            (_, ["v4", "projects", _, "merge_requests", number])
                if open.contains_key(&number.parse().unwrap()) =>
            {
                let Open {
                    head,
                    check,
                    branch,
                    ..
                } = numbered(number);
                let status = check.map(|state| state.replace("failure", "failed"));
                let pipeline =
                    status.map(|status| json!({"sha": head, "ref": branch, "status": status}));
                Reply::json(json!({"sha": head, "head_pipeline": pipeline}))
            }
            (_, ["v4", "projects", _, "merge_requests", number, "approvals"]) => {
                let by = numbered(number)
                    .approved
                    .then(|| json!({"user": {"username": "cy"}}));
                Reply::json(json!({"approved": true, "approved_by": by.as_slice()}))
            }
            _ => Reply::error(404, "Not Found"),
        }
    }
}

fn page(request: &Request, open: &BTreeMap<u64, Open>, item: fn(u64, &Open) -> Value) -> Reply {
    let number = |name, usual| {
        request
            .query(name)
            .map_or(usual, |value| value.parse().unwrap())
    };
    let (page, size): (usize, usize) = (number("page", 1), number("per_page", 30).min(100));
    let items = open
        .iter()
        .rev()
        .skip((page - 1) * size)
        .take(size)
        .map(|(number, pull)| item(*number, pull));
    let link = |page: usize, relation: &str| {
        let mut url = request.url.clone();
        let others = request.url.query_pairs().filter(|(key, _)| key != "page");
        url.query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .append_pair("page", &page.to_string());
        format!("<{url}>; rel=\"{relation}\"")
    };
    let links = [
        Some(link(1, "first")),
        (page * size < open.len()).then(|| link(page + 1, "next")),
    ];
    Reply::json(items.collect()).with(
        "link",
        links.into_iter().flatten().collect::<Vec<_>>().join(", "),
    )
}

/// The cursor is an offset, so that a closed request shifts these pages as it does the others.
fn graphql_page(request: &Request, open: &BTreeMap<u64, Open>) -> Reply {
    if request.header("authorization").is_none() {
        return Reply::error(401, "This endpoint requires you to be authenticated.");
    }
    let variables = &request.body["variables"];
    let skipped = variables["after"]
        .as_str()
        .map_or(0, |cursor| cursor.parse().unwrap());
    let end = skipped + variables["first"].as_u64().unwrap() as usize;
    let nodes = open
        .iter()
        .rev()
        .take(end)
        .skip(skipped)
        .map(|(number, pull)| graphql_item(*number, pull));
    Reply::json(json!({"data": {"repository": {"pullRequests": {
        "totalCount": open.len(),
        "pageInfo": {"hasNextPage": end < open.len(), "endCursor": end.to_string()},
        "nodes": nodes.collect::<Value>(),
    }}}}))
}

fn github_item(number: u64, pull: &Open) -> Value {
    json!({
        "number": number, "title": pull.title, "draft": pull.draft, "created_at": pull.created_at,
        "user": pull.author.map(|login| json!({"login": login})),
        "html_url": web_url(number),
        "head": {"ref": pull.branch, "sha": pull.head, "repo": pull.source.map(|name| json!({"full_name": name}))},
        "base": {"ref": "main", "repo": {"full_name": BASE}},
    })
}

fn graphql_item(number: u64, pull: &Open) -> Value {
    let rollup = pull
        .check
        .map(|state| json!({"state": state.to_uppercase()}));
    json!({
        "number": number, "title": pull.title, "isDraft": pull.draft, "createdAt": pull.created_at,
        "author": pull.author.map(|login| json!({"login": login})),
        "url": web_url(number),
        "baseRefName": "main", "headRefName": pull.branch, "headRefOid": pull.head,
        "isCrossRepository": pull.source != Some(BASE),
        "headRepository": pull.source.map(|name| json!({"nameWithOwner": name})),
        "reviewDecision": pull.approved.then_some("APPROVED"),
        "commits": {"nodes": [{"commit": {"oid": pull.head, "statusCheckRollup": rollup}}]},
    })
}

fn gitlab_item(number: u64, pull: &Open) -> Value {
    json!({
        "id": 9000 + number, "iid": number, "title": pull.title, "draft": pull.draft,
        "created_at": pull.created_at.replace('Z', ".000Z"),
        "author": pull.author.map(|name| json!({"username": name})),
        "web_url": web_url(number),
        "source_branch": pull.branch, "target_branch": "main", "sha": pull.head,
        "source_project_id": pull.source.map(project_id), "target_project_id": project_id(BASE),
    })
}

fn web_url(number: u64) -> String {
    format!("https://forge.example/{BASE}/{number}")
}

fn project_id(name: &str) -> u64 {
    name.to_lowercase()
        .bytes()
        .fold(0, |id, byte| (id * 31 + u64::from(byte)) % 1_000_003)
}
