//! Random work in every checkout, under a running `watch`.

use proptest::prelude::*;

use super::limit::watching_within;
use super::steps::{bursts, take, workshop};
use super::{Watching, unshrunk};

proptest! {
    #![proptest_config(unshrunk(12))]

    #[test]
    fn watch_settles_on_what_a_fresh_reading_says(
        strategy in prop::sample::select(&["folders", "recursive"][..]),
        bursts in bursts(10),
    ) {
        let repo = workshop();
        let watching = Watching::with(&repo, strategy);
        for burst in bursts {
            take(&repo, &burst);
            watching.agrees_with(&repo);
        }
    }
}

proptest! {
    #![proptest_config(unshrunk(2))]

    #[test]
    fn it_settles_also_when_the_watches_run_out(watches in 30..42usize, bursts in bursts(4)) {
        let repo = workshop();
        (0..5).for_each(|n| _ = repo.write(format!("../left/more/{n}/file"), ""));
        let Some(watching) = watching_within(&repo, watches) else { return Ok(()) };
        watching.shows("that it polls", |it| it["warnings"].to_string().contains("polling"));
        for burst in bursts {
            take(&repo, &burst);
            watching.agrees_with(&repo);
        }
    }
}
