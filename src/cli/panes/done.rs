//! The checks.

use super::{Page, status, title};
use crate::cli::out::{BOLD, DIM, Out, plain, styled};
use crate::engine::Query;
use crate::model::{CheckoutState, Status};
use crate::ops::author_of_process;

pub fn print(page: &Page, query: &Query, out: &mut Out) {
    checks("Done", &page.repo.opened, out);
    // Otherwise each of the others has its row under Branches.
    if page.all && !query.panes {
        for other in page.repo.others() {
            checks(&format!("Done in {}", page.place(&other.id)), other, out);
        }
    }
}

fn checks(name: &str, checkout: &CheckoutState, out: &mut Out) {
    let (passed, asked) = (checkout.count(Status::Pass), checkout.checks.len());
    title(name, format_args!("{passed} of {asked} pass"), out);
    let mut checks: Vec<_> = checkout.checks.iter().collect();
    checks.sort_by_key(|check| check.status);
    let reader = author_of_process();
    let mut rows = Vec::new();
    for check in checks {
        rows.push(vec![
            status(check.status),
            styled(BOLD, &check.id),
            styled(DIM, if check.gate { "gate" } else { "" }),
            plain(&check.evidence),
        ]);
        if !check.remediation.is_empty() {
            let next = styled(DIM, format_args!("next: {}", check.advice_for(&reader)));
            rows.push(vec![plain(""), plain(""), plain(""), next]);
        }
    }
    out.table(&rows);
}
