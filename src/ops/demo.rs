//! A throwaway repository as a supervisor finds it: the trunk has no task, and agents work in the
//! other worktrees. It is built by real git and by the operations that the commands use.

mod agents;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chrono::{SubsecRound, TimeDelta, Utc};
use tempfile::TempDir;

use super::{Checkout, FinishRequest, NewTask, Stop, ask_with_options, finish, start, verify};
use crate::error::{Doing, Error, Result};
use crate::model::{Author, CiStatus, Observation, Outcome, Pull, RULES_PATH, Review};
use crate::repo::without_git_location;
use crate::store::observation;

/// Once this file lies beside the checkouts, the tests are slow enough to watch.
const SLOW: &str = "slow";

const TESTS: &str = r#"for file in lib/*/*.rb; do
  if [ -e ../slow ]; then sleep 0.3; fi
  if ! grep -q "^end" "$file"; then
    echo "test $file ... FAILED: a class is never closed"
    exit 1
  fi
  echo "test $file ... ok"
done
echo 'all passed'
"#;

const OAUTH_QUESTION: &str = "\
Can S256 be required from 4.0 on?

Two clients still send `method=plain`:
- the kiosk app, last seen in March
- a partner's script, 40 logins a day";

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
        let making = "make a temporary folder";
        let folder = tempfile::Builder::new().prefix("donedeck-demo-").tempdir();
        let folder = folder.doing(making)?;
        let top = Folder(folder.path().canonicalize().doing(making)?);
        let shop = open_shop(&top)?;
        conflicting(&shop)?;
        stuck_in_a_rebase(&shop)?;
        waiting(&shop)?;
        let ready = ready(&shop)?;
        failing(&shop)?;
        in_review(&shop)?;
        unfinished(&shop)?;
        landed(&shop)?;
        let asking = shop.task("cart", "replace the cart", "lib/cart")?;
        agents::start(&top.0, &asking.0, &ready.0)?;
        observe(&shop, &ready)?;
        top.write(SLOW, "")?;
        Ok(Self {
            _folder: folder,
            shop: shop.0,
        })
    }
}

fn open_shop(top: &Folder) -> Result<Folder> {
    top.git("init -q --bare -b main origin.git")?;
    top.git("init -q -b main shop")?;
    let shop = Folder(top.0.join("shop"));
    shop.write("README.md", "# Shop\n\nSells thigns.\n")?;
    shop.class("auth/session", "open close refresh")?;
    shop.class("billing/invoice", "total tax send_mail")?;
    shop.class("catalog/search", "find rank page suggest")?;
    shop.class("mail/mailer", "deliver")?;
    shop.write("test/run.sh", TESTS)?;
    shop.write(RULES_PATH, "verify = \"sh test/run.sh\"\n")?;
    shop.commit("Open the shop")?;
    shop.git("remote add origin ../origin.git")?;
    // A landing in the demo needs no identity, key or hook of the person's.
    shop.git("config user.name Demo")?;
    shop.git("config user.email demo@example.com")?;
    shop.git("config commit.gpgSign false")?;
    shop.git("config core.hooksPath /dev/null")?;
    shop.git("branch footer")?;
    Ok(shop)
}

fn conflicting(shop: &Folder) -> Result<()> {
    let work = shop.task("vat", "charge VAT by country", "lib/billing")?;
    work.class("billing/invoice", "total vat send_mail")?;
    work.commit("Charge VAT")?;
    work.verify()?;
    shop.class("billing/invoice", "total sales_tax send_mail")?;
    shop.commit("Name the sales tax")
}

fn stuck_in_a_rebase(shop: &Folder) -> Result<()> {
    let work = shop.task("mailer", "upgrade the mailer", "lib/mail")?;
    work.class("mail/mailer", "deliver_later queue")?;
    work.commit("Queue the mail")?;
    shop.class("mail/mailer", "deliver_now")?;
    shop.commit("Say when mail is delivered")?;
    shop.git("push -q -u origin main")?;
    // It stops at the conflict, which git reports as a failure.
    work.git("rebase -q main").ok();
    Ok(())
}

fn waiting(shop: &Folder) -> Result<()> {
    let oauth = shop.task("oauth", "fix the callback", "lib/auth")?;
    oauth.class("auth/callback", "challenge exchange redirect")?;
    oauth.class("auth/session", "open close renew expire")?;
    oauth.commit("Check the code challenge")?;
    let options = ["Require S256", "Allow plain until 5.0"].map(String::from);
    ask_with_options(&oauth.checkout()?, OAUTH_QUESTION, &options)?;

    let billing = shop.task("billing", "bill by seat", "lib/billing")?;
    billing.class("billing/seat", "count price prorate assign release")?;
    billing.commit("Count seats")?;
    ask_with_options(
        &billing.checkout()?,
        "May I drop the invoices_v1 table?",
        &[],
    )?;
    Ok(())
}

fn ready(shop: &Folder) -> Result<Folder> {
    let work = shop.task("fast-search", "speed up search", "lib/catalog")?;
    work.class("catalog/index", "build add drop lookup merge compact")?;
    work.class("catalog/search", "find page")?;
    work.commit("Search through an index")?;
    let completed = FinishRequest {
        outcome: Outcome::Completed,
        note: None,
        verify_command: None,
    };
    finish(&work.checkout()?, &completed, &Stop::default(), &mut drop)?;
    work.git("push -q -u origin fast-search")?;
    Ok(work)
}

fn failing(shop: &Folder) -> Result<()> {
    let work = shop.task("gift-cards", "sell gift cards", "lib/billing")?;
    work.write(
        "lib/billing/gift_card.rb",
        "class GiftCard\n  def redeem\n  end\n",
    )?;
    work.commit("Redeem a gift card")?;
    work.verify()
}

fn in_review(shop: &Folder) -> Result<()> {
    let work = shop.task("refunds", "refund an order", "lib/billing")?;
    let code = "class Refund\n  def partial\n    raise NotImplementedError\n  end\nend\n";
    work.write("lib/billing/refund.rb", code)?;
    work.commit("Refund whole orders")?;
    work.verify()
}

/// Its uncommitted edit of the session conflicts with the one in `oauth`.
fn unfinished(shop: &Folder) -> Result<()> {
    let work = shop.task("i18n", "translate the checkout page", "lib")?;
    work.class("auth/session", "open close localize")?;
    work.class("i18n/locale", "detect translate")
}

fn landed(shop: &Folder) -> Result<()> {
    let work = shop.worktree("typo")?;
    work.write("README.md", "# Shop\n\nSells things.\n")?;
    work.commit("Mend a typo")?;
    work.verify()?;
    shop.git("merge -q --ff-only typo")?;
    shop.git("push -q origin main")
}

fn observe(shop: &Folder, ready: &Folder) -> Result<()> {
    let now = Utc::now().trunc_subsecs(0);
    let pull = |number, title: &str, author: &str, days_old| Pull {
        number,
        title: title.to_owned(),
        author: Some(author.to_owned()),
        base: Some("main".to_owned()),
        created_at: Some(now - TimeDelta::days(days_old)),
        checks: Some(CiStatus::Passed),
        ..Pull::default()
    };
    let pulls = vec![
        Pull {
            branch: Some("fast-search".to_owned()),
            head: ready.checkout()?.repo.head()?.commit,
            review: Some(Review::Awaited),
            ..pull(42, "Speed up search", "agent", 0)
        },
        Pull {
            review: Some(Review::Approved),
            ..pull(38, "Export orders as CSV", "bo", 3)
        },
        Pull {
            checks: Some(CiStatus::Failed),
            review: Some(Review::ChangesRequested),
            ..pull(31, "Dark mode", "ann", 12)
        },
    ];
    let observed = Observation {
        observed_at: now,
        complete: true,
        closed: Vec::new(),
        pulls,
    };
    observation::write(shop.checkout()?.common(), &observed)
}

struct Folder(PathBuf);

impl Folder {
    fn git(&self, words: &str) -> Result<()> {
        self.git_with(&Vec::from_iter(words.split(' ')))
    }

    /// The person's hooks, signing and templates stay out of it.
    fn git_with(&self, args: &[&str]) -> Result<()> {
        let ran = without_git_location(&mut Command::new("git"))
            .args(["-c", "user.name=Demo", "-c", "user.email=demo@example.com"])
            .args(args)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.0)
            .stdin(Stdio::null())
            .output()
            .doing("run git")?;
        if ran.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&ran.stderr);
        Err(Error::internal(format!(
            "git {} failed: {}",
            args[0],
            said.trim()
        )))
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.0)).doing("make a demo folder")?;
        fs::write(&path, text).doing("write a demo file")
    }

    /// Writes a Ruby class under `lib/` with these methods.
    fn class(&self, path: &str, methods: &str) -> Result<()> {
        let mut name = path.rsplit('/').next().unwrap_or(path).to_owned();
        name[..1].make_ascii_uppercase();
        let mut text = format!("class {name}\n");
        for method in methods.split(' ') {
            text += &format!("  def {method}\n    log :{method}\n  end\n");
        }
        self.write(&format!("lib/{path}.rb"), &(text + "end\n"))
    }

    fn commit(&self, subject: &str) -> Result<()> {
        self.git("add -A")?;
        self.git_with(&["commit", "-q", "-m", subject])
    }

    fn worktree(&self, name: &str) -> Result<Self> {
        self.git(&format!("worktree add -q -b {name} ../{name} main"))?;
        Ok(Self(self.0.with_file_name(name)))
    }

    /// A new worktree in which a task has begun.
    fn task(&self, name: &str, title: &str, scope: &str) -> Result<Self> {
        let work = self.worktree(name)?;
        let task = NewTask {
            title: title.to_owned(),
            scope: vec![scope.to_owned()],
            ..NewTask::default()
        };
        start(&work.checkout()?, task)?;
        Ok(work)
    }

    fn verify(&self) -> Result<()> {
        verify(&self.checkout()?, None, &Stop::default(), &mut |_| {})?;
        Ok(())
    }

    fn checkout(&self) -> Result<Checkout> {
        Ok(Checkout::open(&self.0)?.with_author(Author::Agent))
    }
}
