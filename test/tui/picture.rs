//! Draws the pictures in `docs/` from real frames of the demo.

use std::fmt::Write;

use vt100::{Cell, Color, Screen};

use crate::support::{Pty, Repo};

const SIZE: (u16, u16) = (124, 38);
/// A cell, and the margin round the frame, in pixels.
const WIDTH: u32 = 9;
const HEIGHT: u32 = 20;
const MARGIN: u32 = 14;

#[test]
#[ignore = "rewrites the pictures in docs/: cargo test pictures -- --ignored"]
fn pictures() {
    let repo = Repo::new();
    let mut demo = Pty::spawn(&repo.command(["demo", "--theme", "dark"]), SIZE);
    demo.is_ready().sees("✓ ready").sees("1 landed");
    demo.click("Can S256").sees("oauth asks");
    draw("cockpit", &demo);

    demo.press("a").sees("Require S256");
    draw(
        "answer",
        demo.press("From 4.0, and tell the partner")
            .sees("the partner"),
    );
    demo.press("\r").sees("Answered");

    demo.press("3").click("refunds").press("\r");
    draw("review", demo.sees("may be a shortcut"));
    demo.press("q").sees("Questions");

    demo.click("tested, merges")
        .press("m")
        .sees("Land fast-search on main?");
    draw("land", demo.press("y").sees("Landed fast-search on main"));
}

fn draw(name: &str, demo: &Pty) {
    let path = format!("{}/docs/{name}.svg", env!("CARGO_MANIFEST_DIR"));
    std::fs::write(path, svg(&demo.screen())).unwrap();
}

fn svg(screen: &Screen) -> String {
    let (width, height) = (
        u32::from(SIZE.0) * WIDTH + 2 * MARGIN,
        u32::from(SIZE.1) * HEIGHT + 2 * MARGIN,
    );
    let page = colour(screen.cell(0, 0).unwrap().bgcolor());
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" font-size=\"15\" \
         font-family=\"ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{page}\"/>\n"
    );
    for row in 0..SIZE.1 {
        let y = MARGIN + u32::from(row) * HEIGHT;
        let placed = |column| {
            (
                MARGIN + u32::from(column) * WIDTH,
                screen.cell(row, column).unwrap(),
            )
        };
        let cells: Vec<_> = (0..SIZE.0).map(placed).collect();
        for run in cells.chunk_by(|a, b| a.1.bgcolor() == b.1.bgcolor()) {
            let (x, fill, width) = (
                run[0].0,
                colour(run[0].1.bgcolor()),
                run.len() as u32 * WIDTH,
            );
            if fill != page {
                writeln!(
                    svg,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="{fill}"/>"#
                )
                .unwrap();
            }
        }
        let inked: Vec<_> = cells
            .into_iter()
            .filter(|(_, cell)| !cell.contents().trim().is_empty())
            .collect();
        let look = |cell: &Cell| {
            (
                cell.fgcolor(),
                cell.bold(),
                shape(cell).map(|(stroke, _)| stroke),
            )
        };
        // Some renderers place only the first letter of an element, so each word is one.
        for run in inked.chunk_by(|a, b| look(a.1) == look(b.1) && a.0 + WIDTH == b.0) {
            svg += &element(run, y);
        }
    }
    svg + "</svg>\n"
}

/// Each character has its own place, so the columns line up in any font.
fn element(run: &[(u32, &Cell)], y: u32) -> String {
    let (first, ink) = (run[0].1, colour(run[0].1.fgcolor()));
    if let Some((stroke, _)) = shape(first) {
        let path: String = run
            .iter()
            .map(|(x, cell)| format!("M{x} {y}{}", shape(cell).unwrap().1))
            .collect();
        return format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{ink}\" stroke-width=\"{stroke}\"/>\n"
        );
    }
    let places: Vec<_> = run.iter().map(|(x, _)| x.to_string()).collect();
    let text: String = run
        .iter()
        .map(|(_, cell)| cell.contents().replace('&', "&amp;").replace('<', "&lt;"))
        .collect();
    let weight = if first.bold() {
        " font-weight=\"bold\""
    } else {
        ""
    };
    format!(
        "<text x=\"{}\" y=\"{}\" fill=\"{ink}\"{weight}>{text}</text>\n",
        places.join(" "),
        y + 15
    )
}

/// Lines are drawn as a stroke width and a path from the cell's corner, since glyphs would leave gaps between rows.
fn shape(cell: &Cell) -> Option<(u32, &'static str)> {
    Some(match cell.contents() {
        "─" => (1, "m0 10.5h9"),
        "│" => (1, "m4.5 0v20"),
        "╭" => (1, "m4.5 20v-5q0-4.5 4.5-4.5"),
        "╮" => (1, "m4.5 20v-5q0-4.5-4.5-4.5"),
        "╰" => (1, "m4.5 0v6q0 4.5 4.5 4.5"),
        "╯" => (1, "m4.5 0v6q0 4.5-4.5 4.5"),
        "┃" => (3, "m4.5 0v20"),
        "▌" => (4, "m2 0v20"),
        _ => return None,
    })
}

fn colour(colour: Color) -> String {
    let Color::Rgb(red, green, blue) = colour else {
        panic!("the dark theme sets every colour")
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
