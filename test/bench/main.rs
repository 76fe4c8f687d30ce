//! The benchmark. It prints Markdown tables, and `docs/performance.md` explains them.

mod agents;
mod cockpit;
mod commands;
mod fixture;
mod pane;
mod process;
mod scaling;
mod timing;

use clap::{Parser, ValueEnum};
use fixture::Fixtures;

#[derive(Parser)]
struct Args {
    /// The parts to run; all by default
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// The shapes of repository
    #[arg(long, value_delimiter = ',', default_value = "small,refs,files,huge")]
    shapes: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Use the repositories of an earlier run with this seed
    #[arg(long)]
    reuse: bool,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Once,
    Gates,
    Questions,
    Commands,
    Cockpit,
    Idle,
    Crowd,
    Agents,
    Scaling,
}

fn main() {
    let args = Args::parse();
    let fixtures = Fixtures {
        shapes: args.shapes,
        seed: args.seed,
        reuse: args.reuse,
        built: Default::default(),
    };
    for part in Part::value_variants()
        .iter()
        .filter(|part| args.parts.is_empty() || args.parts.contains(part))
    {
        match part {
            Part::Once => commands::once(&fixtures),
            Part::Gates => commands::gates(&fixtures),
            Part::Questions => commands::questions(&fixtures),
            Part::Commands => commands::others(&fixtures),
            Part::Cockpit => cockpit::latency(&fixtures),
            Part::Idle => cockpit::idle(&fixtures),
            Part::Crowd => cockpit::crowd(&fixtures),
            Part::Agents => agents::all(&fixtures),
            Part::Scaling => scaling::all(&fixtures),
        }
    }
}
