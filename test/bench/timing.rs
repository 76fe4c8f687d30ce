//! Timing and tables.

use std::process::Command;
use std::time::{Duration, Instant};

pub const ROUNDS: usize = 11;

/// Runs a command that answers with 0, or with one of the codes of a verdict.
pub fn run(command: &mut Command) -> Duration {
    let began = Instant::now();
    let status = command.status().unwrap();
    let took = began.elapsed();
    assert!(
        matches!(status.code(), Some(0 | 10 | 11)),
        "{command:?} ended with {status}"
    );
    took
}

/// The median of each command, run turn about after one round to warm the caches.
pub fn turn_about<const N: usize>(mut commands: [Command; N]) -> [Duration; N] {
    medians(|_| commands.each_mut().map(run))
}

/// The median of each thing that a round measures. The first round does not count.
pub fn medians<const N: usize>(round: impl FnMut(usize) -> [Duration; N]) -> [Duration; N] {
    let rounds: Vec<_> = (0..=ROUNDS).map(round).collect();
    std::array::from_fn(|column| {
        let mut times: Vec<_> = rounds[1..].iter().map(|round| round[column]).collect();
        times.sort();
        times[ROUNDS / 2]
    })
}

pub fn ms(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        ms if ms < 20.0 => format!("{ms:.1} ms"),
        ms => format!("{ms:.0} ms"),
    }
}

pub fn ratio(numerator: Duration, denominator: Duration) -> String {
    format!("{:.1}x", numerator.div_duration_f64(denominator))
}

/// The first time, and then each other one with how many times faster it is.
pub fn against_first<const N: usize>(times: [Duration; N]) -> Vec<String> {
    let faster = |&time| format!("{}, {}", ms(time), ratio(times[0], time));
    let mut cells = vec![ms(times[0])];
    cells.extend(times[1..].iter().map(faster));
    cells
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!(
        "| {name} | {} |",
        cells.into_iter().collect::<Vec<_>>().join(" | ")
    );
}
