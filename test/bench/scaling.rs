//! What ten times as much of one thing costs.

use crate::cockpit::settled;
use crate::fixture::Fixtures;
use crate::timing::{heading, ms, ratio, row, turn_about};

/// What grows, its smaller number, and what else the shape needs to hold the larger.
const AXES: [(&str, u32, Option<&str>); 6] = [
    ("files", 4_000, None),
    ("old_branches", 2_000, None),
    ("new_branches", 100, None),
    ("new_worktrees", 15, Some("new_branches=150")),
    ("questions", 1_000, None),
    ("pulls", 3_000, None),
];

pub fn all(fixtures: &Fixtures) {
    heading(
        "Ten times as much",
        &[
            "The small shape with",
            "`--once --json`",
            "The cockpit's peak memory",
        ],
    );
    for (field, few, besides) in AXES {
        let pair = [few, few * 10].map(|n| {
            let change = format!("{field}={n}");
            fixtures.get(
                "small",
                &besides
                    .into_iter()
                    .chain([change.as_str()])
                    .collect::<Vec<_>>(),
            )
        });
        let [quick, slow] = turn_about(
            pair.each_ref()
                .map(|fixture| fixture.donedeck(&["--once", "--json"])),
        );
        let [little, much] = pair
            .each_ref()
            .map(|fixture| settled(fixture).0.process().peak_memory());
        let time = format!("{} to {}, {}", ms(quick), ms(slow), ratio(slow, quick));
        let name = format!("{few} to {} {}", few * 10, field.replace('_', " "));
        row(
            &name,
            [
                time,
                format!("{little:.0} to {much:.0} MB, {:.1}x", much / little),
            ],
        );
    }
}
