//! Counting tests and assertions, line by line and in any language. The counts tell a person how
//! much went; no verdict rests on them.

use std::ops::AddAssign;

use crate::model::Tally;

const TEST_STARTS: [&str; 24] = [
    "def test",
    "async def test",
    "func Test",
    "func test",
    "func Example",
    "func Fuzz",
    "#[test]",
    "#[tokio::test",
    "#[rstest",
    "@Test",
    "@ParameterizedTest",
    "@test ",
    "[Fact",
    "[Theory",
    "[Test",
    "TEST(",
    "TEST_F(",
    "TEST_CASE(",
    "it ",
    "test \"",
    "test '",
    "public function test",
    "Scenario:",
    "Deno.test(",
];
const ASSERTION_STARTS: [&str; 12] = [
    "assert",
    "expect",
    "require.",
    "refute",
    "t.",
    "EXPECT_",
    "ASSERT",
    "Assert",
    "CHECK",
    "REQUIRE",
    "XCTAssert",
    ">>> ",
];
const ASSERTION_PARTS: [&str; 9] = [
    ".assert",
    " assert(",
    " assert.",
    " assert!",
    " assert_",
    " expect(",
    ".should",
    ">assert",
    "pytest.raises(",
];

impl Tally {
    pub fn of(text: &str) -> Self {
        let mut tally = Self::default();
        for line in text.lines().map(str::trim_start) {
            let is_comment = line.starts_with("//") || line.starts_with("# ");
            if !is_comment {
                tally.tests += usize::from(starts_test(line));
                tally.assertions += usize::from(asserts(line));
            }
        }
        tally
    }

    /// How many fewer `later` has.
    pub fn lost_by(self, later: Self) -> Self {
        Self {
            tests: self.tests.saturating_sub(later.tests),
            assertions: self.assertions.saturating_sub(later.assertions),
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.tests += other.tests;
        self.assertions += other.assertions;
    }
}

fn starts_test(line: &str) -> bool {
    let called = line.split_once('(').map_or("", |(called, _)| called);
    matches!(
        called,
        "it" | "test" | "it.each" | "test.each" | "it.only" | "test.only"
    ) || TEST_STARTS.iter().any(|start| line.starts_with(start))
}

fn asserts(line: &str) -> bool {
    let is_no_assertion = ["expected", "t.Run(", "t.Helper(", "t.Parallel("]
        .iter()
        .any(|start| line.starts_with(start));
    let starts = ASSERTION_STARTS.iter().any(|start| line.starts_with(start));
    (starts && !is_no_assertion)
        || line.starts_with(".expect(")
        || ASSERTION_PARTS.iter().any(|part| line.contains(part))
}
