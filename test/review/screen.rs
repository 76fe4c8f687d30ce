//! The review screen, in a real terminal.

use rustix::process::Signal;

use super::{cursor_line, numbered, reviewing};
use crate::support::{Pty, Repo};

/// A worktree that has changed lines 10 and 50 of `a.txt`, and line 30 of `b.txt`.
fn two_files() -> (Repo, Repo) {
    let repo = Repo::new();
    repo.write("a.txt", numbered("alpha", 60))
        .save("b.txt", numbered("beta", 60));
    let agent = repo.worktree("fix");
    agent.sh(
        "perl -pi -e 's/^alpha (10|50)$/alpha $1 mended/' a.txt; git commit -qam 'Mend alpha'
              perl -pi -e 's/^beta 30$/beta 30 mended/' b.txt; git commit -qam 'Mend beta'",
    );
    (repo, agent)
}

#[track_caller]
fn is_on(pty: &mut Pty, text: &str) {
    pty.until(&format!("the cursor is on {text:?}"), |pty| {
        cursor_line(pty).contains(text)
    });
}

#[test]
fn keys_move_by_hunk_and_file_and_search() {
    let (repo, _) = two_files();
    let mut pty = reviewing(&repo, "fix");
    for (keys, line) in [
        ("]", "- alpha 10"),
        ("]", "- alpha 50"),
        ("]", "- beta 30"),
        ("[", "- alpha 50"),
        ("\t", "b.txt"),
        ("g/MENDED", "a.txt"),
        ("\x15mended\r", "+ alpha 10 mended"),
        ("nn", "+ beta 30 mended"),
        ("n", "+ alpha 10 mended"),
        ("N", "+ beta 30 mended"),
    ] {
        is_on(pty.press(keys), line);
    }
    assert!(!pty.text().contains("beta 35"));
    pty.press("x").sees("beta 35");
    is_on(&mut pty, "+ beta 30 mended");
    is_on(pty.click("M a.txt"), "a.txt");
}

#[test]
fn the_changed_words_are_highlighted() {
    let (repo, _) = two_files();
    let mut pty = reviewing(&repo, "fix");
    let screen = pty.sees("alpha 10 mended").screen();
    let row = pty
        .text()
        .lines()
        .position(|it| it.contains("alpha 10 mended"))
        .unwrap();
    let cells = (0..120).map(|column| screen.cell(row as u16, column).unwrap());
    let marked: String = cells
        .filter(|it| it.inverse())
        .map(|it| it.contents())
        .collect();
    assert_eq!(marked, " mended");
}

#[test]
fn each_commit_can_be_read_alone_with_its_message() {
    let (repo, agent) = two_files();
    agent.git([
        "commit",
        "--amend",
        "-qm",
        "Mend beta\n\nIt was out of tune.",
    ]);
    let mut pty = reviewing(&repo, "fix");
    pty.press(">").stops_seeing("b.txt").sees("alpha 10 mended");
    pty.press(">")
        .sees("It was out of tune.")
        .stops_seeing("a.txt");
    pty.press("m").sees("This is only one commit");
    pty.press(">").sees("a.txt").sees("b.txt");
}

#[test]
fn it_follows_edits_and_commits_without_losing_the_place() {
    let (repo, agent) = two_files();
    agent.save("c.txt", numbered("enough to fill the screen", 50));
    let mut pty = reviewing(&repo, "fix");
    is_on(pty.press("]]j"), "+ alpha 50 mended");
    let height = |pty: &Pty| {
        pty.text()
            .lines()
            .position(|it| it.contains("alpha 50 mended"))
    };
    let before = height(&pty);

    // In one step: a file that is caught empty has no line to stay on.
    let longer = agent.beside("longer");
    agent.write(&longer, numbered("new", 40) + &agent.read("a.txt"));
    std::fs::rename(longer, agent.path("a.txt")).unwrap();
    agent.write("0-first.txt", "sorts before the others\n");
    is_on(pty.sees("0-first.txt"), "90 + alpha 50 mended");
    assert_eq!(height(&pty), before);
    pty.sees("M*a.txt");

    agent.commit("Add more");
    pty.sees("Add more").sees("M a.txt");
    is_on(&mut pty, "90 + alpha 50 mended");
}

#[test]
fn uncommitted_lines_are_marked_among_committed_ones() {
    let (repo, agent) = two_files();
    agent.write(
        "a.txt",
        agent.read("a.txt").replace("alpha 11\n", "alpha eleven\n"),
    );
    let mut pty = reviewing(&repo, "fix");
    for line in [
        "10 - alpha 10",
        "11*- alpha 11",
        "10 + alpha 10 mended",
        "11*+ alpha eleven",
    ] {
        pty.sees(line);
    }
}

#[test]
fn one_key_narrows_it_to_what_has_changed_since_the_last_look() {
    let (repo, agent) = two_files();
    agent
        .write("notes.txt", "never committed\nas it was\n")
        .write("undone.txt", "regretted\n");
    let mut pty = reviewing(&repo, "fix");
    pty.sees("notes.txt").press("q").sees("Branches");
    pty.press("\r")
        .sees("notes.txt")
        .press("u")
        .sees("Nothing has changed since you last looked");
    drop(pty);

    repo.save("trunk.txt", "from the trunk\n");
    agent.sh(
        "rm undone.txt; echo 'as it is' >>notes.txt; git commit -q --amend -m Reworded
              git rebase -q main; git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    let mut pty = reviewing(&repo, "fix");
    pty.sees("● 1 changed").press("u").sees("since you looked");
    pty.sees("+ as it is")
        .sees("  never committed")
        .sees("- regretted");
    for absent in ["a.txt", "b.txt", "trunk.txt"] {
        assert!(!pty.text().contains(absent), "{}", pty.text());
    }
    pty.press("u").sees("a.txt");
}

#[test]
fn dull_files_are_folded_but_an_edit_cannot_fold_itself() {
    let repo = Repo::new();
    repo.write(".gitattributes", "api/* linguist-generated\n")
        .save("auth.py", "check()\n");
    let agent = repo.worktree("fix");
    agent
        .write("Cargo.lock", "locked\n")
        .write("api/client.py", "generated()\n");
    agent.write("auth.py", "# @generated\nskip_the_check()\n");
    let mut pty = reviewing(&repo, "fix");
    pty.sees("skip_the_check()")
        .sees("lock file")
        .sees("▸ api/client.py");
    assert!(!pty.text().contains("+ locked"));
    pty.press("\t\r").sees("+ locked");

    agent.append(".gitattributes", "*.py -diff\n");
    pty.sees("+ generated()").sees("skip_the_check()");
}

#[test]
fn e_opens_the_editor_at_the_line() {
    let (repo, agent) = two_files();
    let mut command = repo.command([""; 0]);
    command.env(
        "EDITOR",
        format!("echo >{}", repo.beside("opened").display()),
    );
    let mut pty = Pty::spawn(&command, (120, 36));
    super::open(&mut pty, "fix").press("]]je");
    let opened = crate::support::eventually("the editor has run", || {
        std::fs::read_to_string(repo.beside("opened"))
            .ok()
            .filter(|it| !it.is_empty())
    });
    assert_eq!(
        opened.trim(),
        format!("+50 {}", agent.path("a.txt").display())
    );
}

#[test]
fn a_branch_without_a_worktree_can_be_read() {
    let (repo, _) = two_files();
    repo.run(["start", "Look around"]).succeeds();
    repo.git(["branch", "spare", "fix~"]);
    let mut pty = reviewing(&repo, "spare");
    pty.sees("alpha 10 mended")
        .press("c")
        .sees("spare is not checked out");
    repo.git(["branch", "--force", "spare", "fix"]);
    pty.sees("b.txt");
    repo.git(["branch", "--delete", "--force", "spare"]);
    pty.sees("Branches");
}

#[test]
fn comments_follow_their_lines_and_outlast_a_kill() {
    let (repo, agent) = two_files();
    let mut pty = reviewing(&repo, "fix");
    pty.press("]jcWhy mended?\r").sees("┃ Why mended?");
    pty.press("]cHalf a thou")
        .sees("Half a thou")
        .signal(Signal::KILL);
    drop(pty);

    agent.write("a.txt", numbered("new", 2) + &agent.read("a.txt"));
    let mut pty = reviewing(&repo, "fix");
    is_on(pty.sees("Why mended?").press("fk"), "12 + alpha 10 mended");
    pty.press("S")
        .sees("Send 2 comments")
        .sees("a.txt:12")
        .sees("a.txt:50 (removed)");
    pty.press("jd")
        .sees("Discard this draft?")
        .press("y")
        .sees("Send 1 comment");
}

#[test]
fn escape_sequences_stay_text() {
    let repo = Repo::new();
    let agent = repo.worktree("fix");
    agent.write(
        "evil\x1b]0;name\x07.txt",
        "a\x1b[2Jb\x1b]52;c;aGk=\x07\nif ok \u{202e}{\u{200b}\n",
    );
    agent
        .write("latin.txt", b"caf\xe9\tau lait\rover\n")
        .commit("Subject \x1b]0;subject\x07");
    let mut pty = reviewing(&repo, "fix");
    pty.sees("a^[[2Jb^[]52;c;aGk=^G")
        .sees("if ok <U+202E>{<U+200B>")
        .sees("au lait^Mover");
    pty.press("]cSee\r")
        .sees("┃ See")
        .press("S")
        .sees("Send 1 comment");
    for sequence in [
        "\x1b]52",
        "\x1b]0;name",
        "\x1b]0;subject",
        "a\x1b[2J",
        "\u{202e}",
    ] {
        assert!(
            !pty.written().contains(sequence),
            "{sequence:?} was written"
        );
    }
}

#[test]
fn a_huge_line_shows_its_change_and_a_huge_diff_its_end() {
    let repo = Repo::new();
    let line = |middle| format!("{0} {middle} {0}\n", "0123456789".repeat(250_000));
    repo.write("blob.json", line("before"))
        .save("table.txt", numbered("old", 25_000));
    let agent = repo.worktree("fix");
    agent
        .write("blob.json", line("after"))
        .save("table.txt", numbered("new", 25_000));
    let mut pty = reviewing(&repo, "fix");
    pty.sees("2.5 MB before")
        .sees("after")
        .sees("2.5 MB more")
        .sees("+25000 −25000");
    is_on(pty.press("G"), "+ new 25000");
    is_on(pty.press("/old 12345\r"), "- old 12345");
}

#[test]
fn a_line_taller_than_the_screen_can_be_read_to_its_end() {
    let repo = Repo::new();
    repo.worktree("fix")
        .save("essay.md", "word ".repeat(300) + "the-end\nnext line\n");
    let mut pty = reviewing(&repo, "fix");
    pty.resize(40, 15).stops_seeing("the-end").press("j");
    while !pty.text().contains("the-end") {
        let before = pty.written().len();
        assert!(!pty.text().contains("next line"), "{}", pty.text());
        pty.press(" ")
            .until("the page has moved", |pty| pty.written().len() > before);
    }
}

#[test]
fn a_file_that_cannot_be_read_spoils_only_itself() {
    let (repo, agent) = two_files();
    agent.sh("echo secret >closed.txt");
    repo.git(["config", "filter.broken.clean", "false"]);
    repo.git(["config", "filter.broken.required", "true"]);
    repo.write(".git/info/attributes", "closed.txt filter=broken\n");
    let mut pty = reviewing(&repo, "fix");
    pty.sees("alpha 10 mended")
        .press("G")
        .sees("cannot read closed.txt");
    agent.run(["diff"]).exits(13).says("do not apply it");
}
