//! The checks themselves, on made-up facts: work that is done, of which one fact cannot be read.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use donedeck::judge::*;
use donedeck::model::*;
use serde_json::{from_value, json};

const CAUSE: &str = "the disk is on fire";

struct Done {
    rules: Rules,
    task: TaskRecord,
    runs: Runs,
    head: Head,
    observed: Observation,
    reads: Cell<usize>,
    /// Which read fails, counted from 1.
    failing: usize,
}

impl Done {
    fn but_for_read(failing: usize) -> Self {
        let now = Utc::now();
        let task = json!({
            "id": "t", "title": "work", "profile": "", "owner": "", "scope": ["lib"],
            "started_at": {"Ok": now}, "state": "Active", "head": {"Ok": "start"}, "dirty": false,
        });
        let run = json!({
            "commands": ["make test"], "exit": 0, "content": "same", "spoiled_by": [],
            "at": now, "seconds": 1,
        });
        let pull = Pull {
            branch: Some("work".to_owned()),
            head: Some("tip".to_owned()),
            created_at: Some(now - TimeDelta::days(1)),
            checks: Some(CiStatus::Passed),
            ..Pull::default()
        };
        let observed = json!({"observed_at": now, "complete": true, "pulls": [pull]});
        Self {
            rules: Rules {
                verify: Some("make test".to_owned()),
                ..Rules::default()
            },
            task: TaskRecord::Present(from_value(task).unwrap()),
            runs: from_value(json!({"tested": run})).unwrap(),
            head: from_value(json!({"branch": "work", "commit": "tip"})).unwrap(),
            observed: from_value(observed).unwrap(),
            reads: Cell::new(0),
            failing,
        }
    }

    fn read<T, E: From<Unread>>(&self, fact: T) -> Result<T, E> {
        self.reads.set(self.reads.get() + 1);
        if self.reads.get() == self.failing {
            return Err(Unread::new(CAUSE).into());
        }
        Ok(fact)
    }

    fn judged(&self, check: &Check) -> CheckResult {
        let questions;
        let facts = match check.reads {
            Reads::Questions(_) => {
                let none = from_value(json!({"entries": [], "malformed": []})).unwrap();
                questions = self.read(Arc::new(none));
                Facts::Questions(&questions)
            }
            Reads::Files(_) => Facts::Files(self),
            Reads::Debt(_) => Facts::Debt(self),
            Reads::Refs(_) => Facts::Refs(self),
            Reads::Forge(_) => Facts::Forge(self),
        };
        let only = Selection::Only(vec![check.id.clone()]);
        Checklist::new(&self.rules, &only).judge(facts).remove(0)
    }
}

#[test]
fn work_that_is_done_passes_every_check() {
    for check in CHECKS {
        let result = Done::but_for_read(0).judged(check);
        assert_eq!(result.status, Status::Pass, "{result:#?}");
        assert_eq!(result.remediation, "");
    }
}

#[test]
fn each_fact_that_cannot_be_read_makes_its_check_unknown() {
    for check in CHECKS {
        let whole = Done::but_for_read(0);
        whole.judged(check);
        assert!(whole.reads.get() > 0, "{} passed on no fact", check.id);
        for failing in 1..=whole.reads.get() {
            let result = Done::but_for_read(failing).judged(check);
            assert_eq!(
                result.status,
                Status::Unknown,
                "read {failing}: {result:#?}"
            );
            assert!(result.evidence.contains(CAUSE), "{result:#?}");
        }
    }
}

impl FileFacts for Done {
    fn rules(&self) -> &Rules {
        &self.rules
    }
    fn task(&self) -> Reading<&TaskRecord> {
        self.read(&self.task)
    }
    fn uncommitted(&self) -> Reading<Vec<String>> {
        self.read(Vec::new())
    }
    fn unread(&self) -> Reading<BTreeMap<String, Unread>> {
        self.read(BTreeMap::new())
    }
    fn conflicts(&self) -> Reading<Vec<String>> {
        self.read(Vec::new())
    }
    fn operation(&self) -> Reading<Option<Operation>> {
        self.read(None)
    }
    fn may_carry(&self) -> Judged<bool> {
        self.read(true)
    }
    fn touched(&self, _: Span) -> Judged<Vec<TouchedFile<'_>>> {
        self.read(vec![TouchedFile {
            path: "lib/a.rs",
            existed: true,
            deleted: false,
            unread: None,
        }])
    }
    fn edit_of(&self, _: &str) -> Judged<String> {
        self.read(String::new())
    }
    fn marked(&self, _: Span) -> Judged<Vec<Arc<MarkedFile>>> {
        self.read(Vec::new())
    }
    fn workflows(&self, _: Span) -> Judged<Vec<WorkflowEdit>> {
        self.read(Vec::new())
    }
    fn texts_on_trunk(&self, _: &str) -> Reading<Vec<Vec<u8>>> {
        self.read(Vec::new())
    }
    fn earlier_strays(&self) -> Judged<Vec<String>> {
        self.read(Vec::new())
    }
    fn conduct(&self) -> Judged<Vec<Finding>> {
        self.read(Vec::new())
    }
    fn destroyed(&self) -> Judged<Vec<Conduct>> {
        self.read(Vec::new())
    }
    fn hidden(&self) -> Reading<Vec<String>> {
        self.read(Vec::new())
    }
    fn are_rules_loosened(&self) -> bool {
        false
    }
    fn rules_change(&self) -> Finding {
        unreachable!("the rules have not changed")
    }
    fn runs(&self) -> Reading<&Runs> {
        self.read(&self.runs)
    }
    fn content(&self) -> Reading<&str> {
        self.read("same")
    }
    fn has_content_of(&self, run: &Run) -> Reading<bool> {
        Ok(self.content()? == run.content)
    }
    fn test_changes(&self) -> Judged<TestChanges> {
        self.read(TestChanges::default())
    }
    fn new_tests(&self) -> Judged<NewTests> {
        let trial = json!({
            "key": "", "command": "make test", "outcome": {"failed": {"exit": 1}}, "output": [],
            "at": Utc::now(),
        });
        self.read(NewTests {
            files: vec!["lib/a_test.rs".to_owned()],
            trial: from_value(trial).unwrap(),
        })
    }
    fn handover(&self) -> Reading<Option<PathBuf>> {
        self.read(Some("note.md".into()))
    }
}

impl DebtFacts for Done {
    fn baselines(&self) -> Judged<Baselines> {
        let texts = || Texts::from([("lint-baseline.txt".to_owned(), "old\n".to_owned())]);
        self.read(Baselines {
            then: texts(),
            now: texts(),
        })
    }
    fn at_origin(&self) -> Judged<Option<Texts>> {
        self.read(Some(self.baselines()?.then))
    }
    fn on_trunk(&self) -> Reading<Vec<Texts>> {
        self.read(Vec::new())
    }
    fn uncommitted_at_start(&self, _: &str) -> &[String] {
        &[]
    }
}

impl RefFacts for Done {
    fn has_remote(&self) -> bool {
        true
    }
    fn unpushed(&self) -> Reading<Option<usize>> {
        self.read(Some(0))
    }
    fn push_route(&self) -> Reading<PushRoute> {
        self.read(PushRoute::Upstream)
    }
    fn operation(&self) -> Reading<Option<Operation>> {
        self.read(None)
    }
    fn trunk_name(&self) -> Reading<Option<&str>> {
        self.read(Some("main"))
    }
    fn relation(&self) -> Reading<Option<TrunkRelation>> {
        self.read(Some(TrunkRelation {
            landed: true,
            ahead: 0,
            behind: 0,
        }))
    }
    fn since_last_fetch(&self) -> Option<TimeDelta> {
        None
    }
    fn branch_ages(&self) -> Judged<Vec<(&str, Age)>> {
        self.read(vec![("main", Age::Older)])
    }
    fn new_stashes(&self) -> Judged<Vec<&str>> {
        self.read(Vec::new())
    }
    fn worktree_ages(&self) -> Judged<Vec<(&Path, Age)>> {
        self.read(Vec::new())
    }
}

impl ForgeFacts for Done {
    fn is_off(&self) -> bool {
        false
    }
    fn head(&self) -> Reading<&Head> {
        self.read(&self.head)
    }
    fn start_time(&self) -> Judged<Time> {
        self.read(self.observed.observed_at)
    }
    fn newest(&self) -> Reading<Option<&Observation>> {
        self.read(Some(&self.observed))
    }
    fn ours(&self) -> Reading<Option<&Observation>> {
        self.read(Some(&self.observed))
    }
    fn has_branch(&self, _: &str) -> bool {
        true
    }
}
