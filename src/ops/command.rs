//! The verify command that belongs to the repository.

use std::fs;
use std::path::Path;

use chrono::{SubsecRound, Utc};

use super::verify::refuse_flawed;
use super::{Checkout, require_person};
use crate::error::Result;
use crate::model::{Acceptance, CheckId, Conduct, Finding, FindingKey};
use crate::store::Event;

/// The first of these files that a project has suggests its command.
const USUAL_COMMANDS: [(&str, &str); 15] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("gradlew", "./gradlew test"),
    ("mvnw", "./mvnw test"),
    ("pom.xml", "mvn test"),
    ("build.gradle.kts", "gradle test"),
    ("build.gradle", "gradle test"),
    ("mix.exs", "mix test"),
    ("Package.swift", "swift test"),
    ("pubspec.yaml", "dart test"),
    ("build.zig", "zig build test"),
    ("deno.json", "deno test"),
    (".rspec", "bundle exec rspec"),
    ("Rakefile", "bundle exec rake test"),
    ("phpunit.xml.dist", "vendor/bin/phpunit"),
];

/// Makes `command` that of every checkout, through the git config. With `runs_by_itself`, the
/// cockpit also runs it when an agent's turn ends.
pub fn adopt_command(checkout: &Checkout, command: &str, runs_by_itself: bool) -> Result<()> {
    require_person(checkout.author(), "set the repository's verify command")?;
    let (repo, command) = (&checkout.repo, command.trim());
    refuse_flawed(&CheckId::TESTED, command)?;
    let locked = checkout.store.lock()?;
    if let Some(from) = repo.verify_setting().filter(|from| from != command) {
        // Tasks that are under way would hold on to the old one.
        let to = Some(command.to_owned());
        let change = Finding::from(Conduct::ChangedCommand { from, to });
        locked.accept(&Acceptance {
            check: CheckId::NO_NEW_MARKERS.to_string(),
            keys: FindingKey::of_each(&CheckId::NO_NEW_MARKERS, &[change], ""),
            by: checkout.author().to_string(),
            at: Utc::now().trunc_subsecs(0),
        })?;
    }
    repo.run(["config", "--local", "--", "donedeck.verify", command])?;
    if runs_by_itself {
        repo.run(["config", "--local", "donedeck.autoVerify", "true"])?;
    }
    let command = command.to_owned();
    locked.log(&repo.head()?, None, Event::CommandAdopted { command })
}

/// How the project at `root` seems to run its tests.
pub fn suggest_command(root: &Path) -> Option<String> {
    let has = |name: &str| root.join(name).exists();
    let usual = || USUAL_COMMANDS.iter().find(|(file, _)| has(file));
    task_runner(root)
        .or_else(|| package_script(root))
        .or_else(|| Some(usual()?.1.to_owned()))
        .or_else(|| pytest(root))
}

fn text_of(root: &Path, name: &str) -> Option<String> {
    let path = root.join(name);
    path.is_file().then(|| fs::read_to_string(path).ok())?
}

fn task_runner(root: &Path) -> Option<String> {
    let files = [
        ("Makefile", "make"),
        ("justfile", "just"),
        ("Justfile", "just"),
    ];
    for (file, program) in files {
        let text = text_of(root, file).unwrap_or_default();
        let targets = text.lines().filter_map(|line| line.split_once(':'));
        let targets: Vec<_> = targets.map(|(target, _)| target.trim_end()).collect();
        if let Some(target) = ["test", "check"].iter().find(|it| targets.contains(it)) {
            return Some(format!("{program} {target}"));
        }
    }
    None
}

fn package_script(root: &Path) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(&text_of(root, "package.json")?).ok()?;
    // `npm init` writes a script that only fails.
    if package["scripts"]["test"]
        .as_str()?
        .contains("no test specified")
    {
        return None;
    }
    let managers = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun run"),
    ];
    let manager = managers.iter().find(|(lock, _)| root.join(lock).exists());
    Some(format!("{} test", manager.map_or("npm", |(_, name)| name)))
}

fn pytest(root: &Path) -> Option<String> {
    let has = |name: &&str| root.join(name).exists();
    [
        "pyproject.toml",
        "pytest.ini",
        "setup.py",
        "setup.cfg",
        "tox.ini",
    ]
    .iter()
    .find(|it| has(it))?;
    let launchers = [
        ("uv.lock", "uv run pytest"),
        ("poetry.lock", "poetry run pytest"),
    ];
    let launcher = launchers.iter().find(|(lock, _)| has(lock));
    Some(launcher.map_or("pytest", |(_, command)| command).to_owned())
}
