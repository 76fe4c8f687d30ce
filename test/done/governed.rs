//! A checkout that majordomus governs.

use super::PASSES;
use crate::support::{Ran, Repo};

fn governed() -> Repo {
    let repo = Repo::new();
    repo.save(".ai/manifest.yaml", "version: 1\n")
        .run(["start", "first"])
        .refuses(2, "--scope");
    repo.run(["start", "first", "--scope", "lib"]).succeeds();
    repo
}

#[test]
fn completed_is_handed_over_with_its_flags_output_and_exit_code() {
    let repo = governed();
    let path = repo.stand_in(
        "majordomus",
        "printf '[%s]' \"$@\"; echo; cat \"$7\"; exit 42",
    );
    let note = repo.write("lib/note.md", "All done.").path("lib/note.md");
    let finish = |note: &str| {
        let mut command =
            repo.at("lib")
                .command(["finish", "--outcome", "completed", "--note", note]);
        Ran::fed(
            command
                .args(["--verify-command", "touch ../ran"])
                .env("PATH", &path),
            b"From stdin.",
        )
    };
    let flags = format!(
        "[finish][--outcome][completed][--verify-command][touch ../ran][--note][{}]",
        note.display()
    );
    finish("note.md").exits(42).says(&flags).says("All done.");
    finish("-").exits(42).says("From stdin.");
    assert!(repo.has("../ran"), "our own command runs first");
    assert_eq!(repo.json()["task"]["outcome"], "active");

    repo.write("stray", "x");
    finish("note.md")
        .exits(10)
        .says("refused, 1 unmet")
        .never_says("[finish]");
}

#[test]
fn without_the_program_only_the_honest_outcomes_are_left() {
    let repo = governed();
    let mut complete = repo.command([
        "finish",
        "--outcome",
        "completed",
        "--verify-command",
        PASSES,
    ]);
    Ran::of(complete.env("PATH", repo.beside("home"))).refuses(12, "not installed");
    repo.run(["finish", "--outcome", "partial"]).succeeds();
}

#[test]
fn our_own_commands_run_first_and_it_is_handed_the_resolved_one() {
    let repo = governed();
    repo.git(["config", "donedeck.verify", "test -f lib/done"]);
    let path = repo.stand_in("majordomus", "printf '[%s]' \"$@\"");
    let finish = || {
        Ran::of(
            repo.command(["finish", "--outcome", "completed"])
                .env("PATH", &path),
        )
    };
    finish()
        .exits(10)
        .says("FAIL tested")
        .never_says("[finish]");
    repo.write("lib/done", "");
    finish()
        .succeeds()
        .says("[--verify-command][test -f lib/done]");
}
