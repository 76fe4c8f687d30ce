//! Whole frames of the review, and its manners under random keys and edits.

use proptest::prelude::*;

use super::stage::{Stage, read, start};
use crate::support::{Repo, seeded};

const CLAMP: &str = "\
class Range:
    def __init__(self, low, high):
        self.low = low
        self.high = high

    def clamp(self, value):
        if value < self.low:
            return self.low
        return min(value, self.high)
";
const TESTS: &str = "\
def test_above():
    assert Range(0, 10).clamp(11) == 10

def test_below():
    assert Range(0, 10).clamp(-1) == 0
";

/// With a fixed date, so that its hash and its age are the same in every run.
fn commit(repo: &Repo, message: &str) {
    repo.sh(&format!(
        "export GIT_AUTHOR_DATE=2025-03-03T09:40:00Z GIT_COMMITTER_DATE=2025-03-03T09:40:00Z
         git add --all; git commit --quiet --message '{message}'"
    ));
}

/// A worktree with one of each kind of change.
fn mixed_work() -> Repo {
    let repo = Repo::init(&[]);
    repo.write("lib/clamp.py", CLAMP)
        .write("tests/test_clamp.py", TESTS);
    repo.write("lib/util.py", "def unused():\n    pass\n")
        .write("deploy.sh", "make\n");
    repo.write("uv.lock", "version = 1\n");
    commit(&repo, "Open the shop");

    let agent = repo.worktree("fix-clamp");
    start(&agent, "fix the clamp", "lib,tests,uv.lock");
    let longer =
        "min(value, self.high + 1)  # the bound is inclusive now, as the new callers expect it";
    agent.write(
        "lib/clamp.py",
        CLAMP.replace("min(value, self.high)", longer),
    );
    agent.git(["mv", "lib/util.py", "lib/helpers.py"]);
    commit(&agent, "Make the upper bound inclusive");
    agent.write("tests/test_clamp.py", format!("@pytest.mark.skip\n{TESTS}"));
    agent
        .write("uv.lock", "version = 2\n")
        .write("lib/logo.png", b"\x89PNG\0\0");
    commit(&agent, "Quiet the test");
    agent
        .write("lib/notes.txt", "\x1b[31mred\x1b[0m\t旧的")
        .sh("chmod +x deploy.sh");
    agent
}

/// Works until the review has read all that it wants.
fn settle(stage: &mut Stage) {
    while !stage.jobs.is_empty() {
        stage.work();
    }
}

fn reviewing(agent: &Repo) -> Stage {
    let mut stage = Stage::new(read(agent));
    stage.press("3 enter");
    settle(&mut stage);
    stage
}

#[test]
fn frames() {
    let agent = mixed_work();
    let mut stage = reviewing(&agent);
    stage.press("k c W h y ? enter");
    settle(&mut stage);
    let frames = [(120, 36), (60, 50), (40, 15)]
        .map(|size| format!("{}x{}\n{}", size.0, size.1, stage.frame(size)));
    insta::assert_snapshot!(frames.join("\n"));
}

#[test]
fn what_changed_out_of_sight_does_not_count_as_seen() {
    let agent = mixed_work();
    let mut stage = reviewing(&agent);
    agent.append("tests/test_clamp.py", "# under the cursor\n");
    agent.append("lib/clamp.py", "# behind your back\n");
    stage.press("r");
    settle(&mut stage);
    for keys in ["q", "enter", "u"] {
        stage.press(keys);
        settle(&mut stage);
    }
    let frame = stage.frame((120, 36));
    assert!(frame.contains("+ # behind your back"), "{frame}");
    assert!(frame.contains("· 1 file +1"), "{frame}");
}

#[derive(Clone, Debug)]
enum Step {
    Keys(&'static str),
    Script(&'static str),
    Resize(u16, u16),
    /// Lets the jobs that wait end, but not those that they start.
    Work,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let keys = vec![
        "j",
        "k",
        "g",
        "G",
        "]",
        "[",
        "tab",
        "shift-tab",
        "f",
        "F",
        "space",
        "ctrl-d",
        "ctrl-u",
        "z",
        "x",
        "u",
        ">",
        "<",
        "r",
        "y",
        "/ l o w enter",
        "n enter",
        "c o enter",
    ];
    let scripts = vec![
        "seq 60 >>lib/clamp.py",
        "seq 900 | tr '\\n' ' ' >lib/clamp.py",
        "rm -f tests/test_clamp.py lib/notes.txt",
        "git add --all; git commit --quiet --allow-empty --message More",
        "git clean --quiet --force; git reset --quiet --hard main",
    ];
    let step = prop_oneof![
        10 => prop::sample::select(keys).prop_map(Step::Keys),
        2 => prop::sample::select(scripts).prop_map(Step::Script),
        1 => (40..160u16, 15..60u16).prop_map(|(width, height)| Step::Resize(width, height)),
        5 => Just(Step::Work),
    ];
    prop::collection::vec(step, 60)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_cursor_stays_in_sight_whatever_happens(steps in steps()) {
        let agent = mixed_work();
        let (mut stage, mut size) = (reviewing(&agent), (120, 36));
        for step in steps {
            match step {
                Step::Keys(keys) if keys.contains("enter") => {
                    // With no file, `c` and `/` open no field, and the letters would be keys.
                    settle(&mut stage);
                    if stage.frame(size).contains(" file 1 of") {
                        stage.press(keys);
                    }
                }
                Step::Keys(keys) => _ = stage.press(keys),
                Step::Script(script) => {
                    agent.sh(script);
                    stage.refresh(&agent);
                }
                Step::Resize(width, height) => size = (width, height),
                Step::Work => _ = stage.work(),
            }
            let frame = stage.frame(size);
            let mut diff = frame.lines().skip_while(|line| !line.contains("━ file "));
            if frame.contains("━ file ") {
                prop_assert!(diff.any(|line| line.starts_with('▌')), "{}", frame);
            }
        }
    }
}
