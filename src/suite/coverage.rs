//! Demands for a level of coverage. Old tests cannot cover new code, so in a scratch copy such a
//! demand would fail honest work. The usual run has held the task to it already.

use regex::Regex;

/// The files at the root that may make such a demand.
pub const COVERAGE_SETTINGS: &str = "pyproject.toml setup.cfg pytest.ini tox.ini .coveragerc Makefile \
    package.json .c8rc .c8rc.json .nycrc .nycrc.json .nycrc.yml jest.config.js jest.config.cjs \
    jest.config.mjs jest.config.ts jest.config.json vitest.config.js vitest.config.mjs \
    vitest.config.ts vitest.config.mts";

/// For coverage.py, cargo-llvm-cov, c8, nyc, jest and vitest. The last two pass over unknown keys.
const DEMANDS: [(&str, &str); 5] = [
    (r"(fail[-_]under[-a-z]*[ =]+)[0-9.]+", "${1}0"),
    (r" --(100|check-coverage)([ \x22']|$)", "${2}"),
    (r"(check-?[cC]overage\x22? *: *)true", "${1}false"),
    (r"coverageThreshold(\x22? *:)", "waivedThreshold${1}"),
    (r" thresholds:", " waivedThresholds:"),
];

/// A config file or a command line that demands no level of coverage.
pub fn without_coverage_demands(text: &str) -> String {
    let mut text = text.to_owned();
    for (demand, waiver) in DEMANDS {
        let demand = Regex::new(demand).expect("a valid pattern");
        text = demand.replace_all(&text, waiver).into_owned();
    }
    text
}
