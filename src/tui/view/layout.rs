//! Where each part goes on a screen of a given size.

use ratatui::layout::{Margin, Rect, Size};

use crate::model::Backlog;
use crate::tui::list::Pane;
use crate::tui::state::State;

pub const LEAST: Size = Size::new(40, 15);
const TWO_COLUMNS_FROM: u16 = 100;
/// With fewer rows than this to share, the focused pane takes all that it wants and the others fold.
const SHORT: u16 = 10;

/// A part that is not shown has an empty area.
#[derive(Default)]
pub struct Layout {
    pub header: Rect,
    pub banner: Rect,
    pub panes: [Rect; 4],
    pub detail: Rect,
    pub job: Rect,
    pub footer: Rect,
    /// Whether there is room for boxes; otherwise a pane has only a rule above it.
    pub boxed: bool,
}

impl Layout {
    /// `needs` is the number of rows that each pane could fill.
    pub fn new(area: Rect, state: &State, needs: [usize; 4], banner: bool) -> Self {
        let wide = area.width >= TWO_COLUMNS_FROM;
        let boxed = area.height >= if wide { 24 } else { 40 };
        let frame = 1 + u16::from(boxed);
        let running = state.job.as_ref().is_some_and(|job| job.shown);
        let detail = match area.height {
            ..21 => 2,
            21..28 => 3,
            28..34 => 4,
            _ => 6,
        };
        let band = frame
            + if running {
                detail.max(area.height / 4)
            } else {
                detail
            };

        let mut rest = area;
        let margin = Margin::new(1, 0);
        let header = take(&mut rest, 1).inner(margin);
        let banner = take(&mut rest, banner.into()).inner(margin);
        let height = rest.height - band - 1;
        let body = take(&mut rest, height);
        let band = take(&mut rest, band);
        let mut layout = Self {
            header,
            banner,
            footer: rest.inner(margin),
            boxed,
            ..Self::default()
        };

        [layout.detail, layout.job] = match (running, wide) {
            (false, _) => [band, Rect::ZERO],
            (true, false) => [Rect::ZERO, band],
            (true, true) => halves(band, boxed),
        };
        if state.zoomed {
            layout.panes[state.focus as usize] = body;
        } else {
            layout.panes = panes(body, state, needs, wide, frame);
        }
        layout
    }
}

fn panes(mut body: Rect, state: &State, needs: [usize; 4], wide: bool, frame: u16) -> [Rect; 4] {
    use Pane::{Backlog as Pulls, Branches, Done, Questions};
    let folded = matches!(state.backlog(), Some(Backlog::Off));
    let mut bands: Vec<&[Pane]> = match (wide, folded) {
        (true, false) => vec![&[Questions, Done], &[Branches, Pulls]],
        (true, true) => vec![&[Questions, Done], &[Branches]],
        (false, _) => vec![&[Questions], &[Done], &[Branches], &[Pulls]],
    };
    bands.retain(|&band| !folded || band != [Pulls]);
    let needs: Vec<_> = bands
        .iter()
        .map(|band| {
            band.iter()
                .map(|&pane| needs[pane as usize])
                .fold(0, Ord::max)
        })
        .collect();
    let focus = bands.iter().position(|band| band.contains(&state.focus));
    let rows = body
        .height
        .saturating_sub(frame * bands.len() as u16 + u16::from(folded));

    let mut places = [Rect::ZERO; 4];
    for (band, rows) in bands.iter().zip(share(rows, &needs, focus)) {
        let place = take(&mut body, rows + frame);
        let columns = if band.len() == 2 {
            halves(place, frame > 1)
        } else {
            [place; 2]
        };
        for (&pane, place) in band.iter().zip(columns) {
            places[pane as usize] = place;
        }
    }
    if folded {
        places[Pulls as usize] = body;
    }
    places
}

/// Serves the focused band first, then always the smallest that could use a row, then the smallest of all.
fn share(rows: u16, needs: &[usize], focus: Option<usize>) -> Vec<u16> {
    let mut shares = vec![0; needs.len()];
    if let Some(focus) = focus {
        let first = if rows < SHORT { rows } else { rows * 2 / 5 };
        shares[focus] = needs[focus].min(first.into()) as u16;
    }
    for _ in shares.iter().sum()..rows {
        let satisfied = |band: usize| usize::from(shares[band]) >= needs[band];
        let next = (0..needs.len()).min_by_key(|&band| (satisfied(band), shares[band]));
        shares[next.expect("there is a band")] += 1;
    }
    shares
}

fn take(rest: &mut Rect, rows: u16) -> Rect {
    let taken = Rect {
        height: rows.min(rest.height),
        ..*rest
    };
    *rest = Rect {
        y: taken.bottom(),
        height: rest.height - taken.height,
        ..*rest
    };
    taken
}

/// Without boxes, a blank column keeps the two apart.
fn halves(area: Rect, boxed: bool) -> [Rect; 2] {
    let left = area.width / 2;
    [
        Rect {
            width: left - u16::from(!boxed),
            ..area
        },
        Rect {
            x: area.x + left,
            width: area.width - left,
            ..area
        },
    ]
}
