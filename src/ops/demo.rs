//! A throwaway repository in the middle of a task, built by real git and by the operations that the commands use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chrono::{SubsecRound, TimeDelta, Utc};
use tempfile::TempDir;

use super::{Checkout, NewTask, Stop, ask, start, verify};
use crate::error::{Doing, Error, Result};
use crate::model::{CiStatus, Observation, Pull, Review};
use crate::repo::without_git_location;
use crate::store::observation;

const TESTS: &str = "\
for name in login logout refresh callback billing; do
  test -s lib/auth/session.rb || exit 1
  echo \"test $name ... ok\"
  # A pause lets you watch it run, except in the worktree that the demo verifies while it starts.
  case $PWD in */typo) ;; *) sleep 0.3 ;; esac
done
echo '5 passed'
";

/// Its folder is removed when this is dropped.
pub struct Demo {
    _folder: TempDir,
    shop: PathBuf,
}

impl Demo {
    pub fn path(&self) -> &Path {
        &self.shop
    }

    pub fn build() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("donedeck-demo-")
            .tempdir()
            .doing("make a temporary folder")?;
        let top = folder
            .path()
            .canonicalize()
            .doing("make a temporary folder")?;
        let shop = Place(top.join("shop"));
        open_shop(&Place(top), &shop)?;
        work_on_oauth(&shop)?;
        let billing = work_on_billing(&shop)?;
        land_typo(&shop)?;
        shop.git("branch -q -D spike")?;
        observe(&shop, &billing)?;
        Ok(Self {
            _folder: folder,
            shop: shop.0,
        })
    }
}

fn open_shop(top: &Place, shop: &Place) -> Result<()> {
    top.git("init -q --bare -b main origin.git")?;
    top.git("init -q -b main shop")?;
    shop.write("README.md", "# Shop\n\nSells thigns.\n")?;
    shop.write("lib/auth/session.rb", "class Session\nend\n")?;
    shop.write("lib/billing/invoice.rb", "class Invoice\nend\n")?;
    shop.write("test/run.sh", TESTS)?;
    shop.write(".ai/repo/donedeck.toml", "verify = \"sh test/run.sh\"\n")?;
    shop.write(
        ".ai/repo/lint-baseline.txt",
        "lib/auth/session.rb\nlib/billing/invoice.rb\n",
    )?;
    shop.commit("Open the shop")?;
    shop.git("remote add origin ../origin.git")?;
    shop.git("push -q -u origin main")?;
    ["spike", "footer", "search"]
        .iter()
        .try_for_each(|name| shop.git(&format!("branch {name}")))
}

fn work_on_oauth(shop: &Place) -> Result<()> {
    let checkout = shop.start("fix the callback", "lib/auth")?;
    shop.git("switch -q -c oauth")?;
    shop.write(
        "lib/auth/callback.rb",
        "class Callback\n  METHODS = %w[S256 plain]\nend\n",
    )?;
    shop.commit("Check the code challenge")?;
    shop.write(
        ".ai/repo/lint-baseline.txt",
        "lib/auth/callback.rb\nlib/auth/session.rb\nlib/billing/invoice.rb\n",
    )?;
    shop.commit("Put off the lint")?;
    shop.git("push -q -u origin oauth")?;
    shop.write(
        "lib/auth/session.rb",
        "class Session\n  WINDOW = 15 # rubocop:disable Style/Magic\nend\n",
    )?;
    ask(
        &checkout,
        "Does the legacy client still need the plain method, or can S256 be required from 4.0 on?",
    )?;
    ask(&checkout, "Refresh window: 15 or 60 minutes?").map(drop)
}

fn work_on_billing(shop: &Place) -> Result<Place> {
    let billing = shop.worktree("billing")?;
    let checkout = billing.start("bill by seat", "lib/billing")?;
    for (file, subject) in [
        ("seat", "Count seats"),
        ("plan", "Price a plan by its seats"),
        ("migration", "Migrate the invoices"),
    ] {
        billing.write(&format!("lib/billing/{file}.rb"), &format!("# {subject}\n"))?;
        billing.commit(subject)?;
    }
    billing.git("push -q -u origin billing")?;
    ask(&checkout, "May I drop the invoices_v1 table?")?;
    Ok(billing)
}

fn land_typo(shop: &Place) -> Result<()> {
    let typo = shop.worktree("typo")?;
    typo.write("README.md", "# Shop\n\nSells things.\n")?;
    typo.commit("Mend a typo")?;
    verify(
        &Checkout::open(&typo.0)?,
        None,
        &Stop::default(),
        &mut |_| {},
    )?;
    typo.git("push -q origin typo:main")
}

fn observe(shop: &Place, billing: &Place) -> Result<()> {
    let (checkout, now) = (Checkout::open(&shop.0)?, Utc::now().trunc_subsecs(0));
    let samples = [
        (
            42,
            "Fix the OAuth callback",
            "agent",
            "oauth",
            0,
            Some(CiStatus::Running),
            None,
        ),
        (
            41,
            "Bill by seat",
            "agent",
            "billing",
            0,
            Some(CiStatus::Passed),
            Some(Review::Awaited),
        ),
        (
            38,
            "Speed up search",
            "bo",
            "fast-search",
            3,
            Some(CiStatus::Passed),
            Some(Review::Approved),
        ),
        (
            37,
            "Translate the checkout page",
            "ann",
            "i18n",
            5,
            Some(CiStatus::Passed),
            Some(Review::Awaited),
        ),
        (
            31,
            "Upgrade the mailer",
            "cy",
            "mailer",
            12,
            Some(CiStatus::Failed),
            Some(Review::ChangesRequested),
        ),
        (24, "Gift cards", "bo", "gift-cards", 47, None, None),
        (
            9,
            "Dark mode",
            "ann",
            "dark-mode",
            160,
            Some(CiStatus::Failed),
            None,
        ),
    ];
    let mut pulls = Vec::new();
    for (number, title, author, branch, days, checks, review) in samples {
        let place = if branch == "billing" { billing } else { shop };
        pulls.push(Pull {
            number,
            title: title.to_owned(),
            author: Some(author.to_owned()),
            branch: Some(branch.to_owned()),
            foreign: false,
            head: checkout.head_of(&place.0)?.commit,
            base: Some("main".to_owned()),
            draft: checks.is_none(),
            created_at: Some(now - TimeDelta::days(days)),
            url: None,
            checks,
            review,
            ..Pull::default()
        });
    }
    observation::write(
        checkout.common(),
        &Observation {
            observed_at: now,
            complete: true,
            ours: true,
            pulls,
        },
    )
}

/// A folder of the demo.
struct Place(PathBuf);

impl Place {
    fn git(&self, words: &str) -> Result<()> {
        self.git_with(&words.split(' ').collect::<Vec<_>>())
    }

    /// The person's hooks, signing and templates stay out of it.
    fn git_with(&self, args: &[&str]) -> Result<()> {
        let ran = without_git_location(&mut Command::new("git"))
            .args(["-c", "user.name=Demo", "-c", "user.email=demo@example.com"])
            .args(args)
            .envs([
                ("GIT_CONFIG_GLOBAL", "/dev/null"),
                ("GIT_CONFIG_NOSYSTEM", "1"),
            ])
            .current_dir(&self.0)
            .stdin(Stdio::null())
            .output()
            .doing("run git")?;
        let failure = || {
            Error::internal(format!(
                "git {} failed: {}",
                args[0],
                String::from_utf8_lossy(&ran.stderr).trim()
            ))
        };
        ran.status.success().then_some(()).ok_or_else(failure)
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.0.join(path);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, text))
            .doing("write a demo file")
    }

    fn commit(&self, subject: &str) -> Result<()> {
        self.git("add -A")?;
        self.git_with(&["commit", "-q", "-m", subject])
    }

    fn worktree(&self, name: &str) -> Result<Self> {
        self.git(&format!("worktree add -q -b {name} ../{name} main"))?;
        Ok(Self(self.0.with_file_name(name)))
    }

    fn start(&self, title: &str, scope: &str) -> Result<Checkout> {
        let checkout = Checkout::open(&self.0)?;
        start(
            &checkout,
            NewTask {
                title: title.to_owned(),
                scope: vec![scope.to_owned()],
                ..NewTask::default()
            },
        )?;
        Ok(checkout)
    }
}
