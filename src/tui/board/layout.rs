//! Where each part of the board goes on a screen of a given size.
//!
//! Neither the current checkout nor the selected row has a say in where Questions and Branches
//! are, so nothing moves under the selection.

use ratatui::layout::{Margin, Rect};

/// From here on, Done and the detail stand side by side below the lists.
const MEDIUM_FROM: u16 = 100;
/// From here on, they have a column of their own.
const WIDE_FROM: u16 = 160;
/// With fewer lines than this to share, the focused pane and then Branches take what they want.
const SHORT: u16 = 10;
/// The least height at which the detail and a run's output both get a place.
const ROOM_FOR_BOTH: u16 = 14;
/// Where the lists leave this many lines of their column, the detail moves there.
const ROOM_FOR_DETAIL: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaneId {
    Questions,
    Done,
    Branches,
    Backlog,
}

impl PaneId {
    pub const ALL: [Self; 4] = [Self::Questions, Self::Done, Self::Branches, Self::Backlog];

    pub fn next(self) -> Self {
        match self {
            Self::Questions => Self::Done,
            Self::Done => Self::Branches,
            Self::Branches => Self::Backlog,
            Self::Backlog => Self::Questions,
        }
    }

    pub fn previous(self) -> Self {
        self.next().next().next()
    }
}

/// How much the output of a run wants to be seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputNeed {
    None,
    IfThereIsRoom,
    /// Even in place of the detail.
    Always,
}

pub struct Needs<'a> {
    pub focus: PaneId,
    pub zoomed: bool,
    pub banner: bool,
    pub output: OutputNeed,
    /// The lines that a pane could fill at a width. With none, it folds to its title.
    pub lines: &'a dyn Fn(PaneId, u16) -> usize,
}

/// A part that is not shown has an empty area.
#[derive(Default)]
pub struct Layout {
    pub header: Rect,
    pub banner: Rect,
    panes: Vec<(PaneId, Rect)>,
    pub detail: Rect,
    pub output: Rect,
    pub history: Rect,
    pub footer: Rect,
    /// Whether there is room for boxes; otherwise a pane has only a rule above it.
    pub boxed: bool,
}

/// One pane of a column, while the lines are shared out.
struct Share {
    pane: PaneId,
    wanted: usize,
    given: usize,
}

impl Layout {
    pub fn new(mut area: Rect, needs: &Needs) -> Self {
        let boxed = match area.width {
            ..MEDIUM_FROM => area.height >= 40,
            _ => area.height >= 24,
        };
        let screen = area;
        let margin = Margin::new(1, 0);
        let mut layout = Self {
            header: take_top(&mut area, 1).inner(margin),
            banner: take_top(&mut area, needs.banner.into()).inner(margin),
            footer: take_bottom(&mut area, 1).inner(margin),
            boxed,
            ..Self::default()
        };
        let least_detail = layout.frame() + least_detail_lines(screen.height, needs.output);
        let rest = if needs.zoomed {
            let rest = take_bottom(&mut area, least_detail);
            layout.panes.push((needs.focus, area));
            rest
        } else {
            match screen.width {
                ..MEDIUM_FROM => layout.narrow(area, least_detail, needs),
                MEDIUM_FROM..WIDE_FROM => layout.medium(area, needs),
                WIDE_FROM.. => layout.wide(area, needs),
            }
        };
        layout.place_rest(rest, needs.output);
        layout
    }

    pub fn pane(&self, pane: PaneId) -> Rect {
        let placed = self.panes.iter().find(|(id, _)| *id == pane);
        placed.map_or(Rect::ZERO, |(_, area)| *area)
    }

    /// All in one column. Like the other two, it returns what is left.
    fn narrow(&mut self, mut area: Rect, least_detail: u16, needs: &Needs) -> Rect {
        let room = Rect {
            height: area.height - least_detail,
            ..area
        };
        for (pane, height) in self.heights(&PaneId::ALL, room, needs) {
            self.panes.push((pane, take_top(&mut area, height)));
        }
        area
    }

    /// The lists have the whole width, and Done shares its lines with the detail.
    fn medium(&mut self, mut area: Rect, needs: &Needs) -> Rect {
        for (pane, height) in self.heights(&PaneId::ALL, area, needs) {
            let place = match pane {
                PaneId::Questions | PaneId::Branches => take_top(&mut area, height),
                PaneId::Backlog => take_bottom(&mut area, height),
                PaneId::Done => continue,
            };
            self.panes.push((pane, place));
        }
        let done = self.take_left(&mut area, 50);
        self.panes.push((PaneId::Done, done));
        area
    }

    /// The lists on the left, and all about the current checkout on the right.
    fn wide(&mut self, mut right: Rect, needs: &Needs) -> Rect {
        let mut left = self.take_left(&mut right, 56);
        let lists = [PaneId::Questions, PaneId::Branches, PaneId::Backlog];
        let heights = self.heights(&lists, left, needs);
        let questions = take_top(&mut left, heights[0].1);
        let mut backlog = take_bottom(&mut left, heights[2].1);
        let spare = left.height.saturating_sub(heights[1].1);
        if spare >= ROOM_FOR_DETAIL {
            left.height -= spare;
            backlog.y -= spare;
            self.detail = Rect::new(left.x, backlog.bottom(), left.width, spare);
        }
        self.panes
            .extend(lists.into_iter().zip([questions, left, backlog]));

        let upper_half = Rect {
            height: right.height / 2,
            ..right
        };
        let (done, height) = self.heights(&[PaneId::Done], upper_half, needs)[0];
        self.panes.push((done, take_top(&mut right, height)));
        right
    }

    /// The output shares the rest with the detail or, if that has its place, with the history.
    fn place_rest(&mut self, mut area: Rect, output: OutputNeed) {
        let has_detail = !self.detail.is_empty();
        let share = if has_detail {
            area.height * 2 / 3
        } else {
            area.height / 2
        };
        match output {
            OutputNeed::None => {}
            _ if area.height >= ROOM_FOR_BOTH => self.output = take_bottom(&mut area, share),
            OutputNeed::IfThereIsRoom if !has_detail => {}
            _ => self.output = std::mem::take(&mut area),
        }
        if has_detail {
            self.history = area;
        } else {
            self.detail = area;
        }
    }

    /// The height of each pane of a column, frame included. None gets more than it can fill.
    fn heights(&self, panes: &[PaneId], area: Rect, needs: &Needs) -> Vec<(PaneId, u16)> {
        let inner_width = area.width - 2 * u16::from(self.boxed);
        let mut shares = Vec::new();
        let mut lines = area.height;
        for &pane in panes {
            let wanted = (needs.lines)(pane, inner_width);
            lines = lines.saturating_sub(self.frame_around(wanted));
            shares.push(Share {
                pane,
                wanted,
                given: 0,
            });
        }
        share_out(&mut shares, lines, needs.focus);
        let height = |share: &Share| share.given as u16 + self.frame_around(share.wanted);
        shares.iter().map(|it| (it.pane, height(it))).collect()
    }

    fn frame(&self) -> u16 {
        1 + u16::from(self.boxed)
    }

    fn frame_around(&self, lines: usize) -> u16 {
        if lines == 0 { 1 } else { self.frame() }
    }

    /// Without boxes, a blank column keeps the two sides apart.
    fn take_left(&self, area: &mut Rect, percent: u32) -> Rect {
        let width = (u32::from(area.width) * percent / 100) as u16;
        let left = Rect {
            width: width - u16::from(!self.boxed),
            ..*area
        };
        area.x += width;
        area.width -= width;
        left
    }
}

/// Gives each line to the pane that has the fewest for its weight and could use one more.
fn share_out(shares: &mut [Share], mut lines: u16, focus: PaneId) {
    if lines < SHORT {
        for pane in [focus, PaneId::Branches] {
            for share in shares
                .iter_mut()
                .filter(|it| it.pane == pane && it.given == 0)
            {
                share.given = share.wanted.min(lines.into());
                lines -= share.given as u16;
            }
        }
    }
    for _ in 0..lines {
        let unsatisfied = shares.iter_mut().filter(|it| it.given < it.wanted);
        let Some(next) = unsatisfied.min_by_key(|it| it.given * 60 / weight(it.pane, focus)) else {
            return;
        };
        next.given += 1;
    }
}

/// Questions and Branches weigh the same with the focus and without, so a click moves neither.
fn weight(pane: PaneId, focus: PaneId) -> usize {
    match pane {
        PaneId::Branches => 5,
        PaneId::Questions | PaneId::Done => 3,
        PaneId::Backlog if focus == pane => 5,
        PaneId::Backlog => 1,
    }
}

fn least_detail_lines(screen_height: u16, output: OutputNeed) -> u16 {
    let lines = match screen_height {
        ..21 => 2,
        21..28 => 3,
        28..34 => 4,
        _ => 6,
    };
    match output {
        OutputNeed::Always => lines.max(screen_height / 4),
        OutputNeed::None | OutputNeed::IfThereIsRoom => lines,
    }
}

fn take_top(area: &mut Rect, lines: u16) -> Rect {
    let height = lines.min(area.height);
    let taken = Rect { height, ..*area };
    area.y += height;
    area.height -= height;
    taken
}

fn take_bottom(area: &mut Rect, lines: u16) -> Rect {
    let height = lines.min(area.height);
    area.height -= height;
    Rect::new(area.x, area.bottom(), area.width, height)
}
