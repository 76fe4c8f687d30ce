//! The benchmark. It prints Markdown tables, and `docs/performance.md` explains them.

mod agents;
mod cockpit;
mod commands;
mod fixture;
mod fsmonitor;
mod landing;
mod pane;
mod process;
mod review;
mod scaling;
mod server;
mod timing;
mod warm;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use fixture::Fixtures;

#[derive(Parser)]
struct Args {
    /// The parts to run; all by default
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// The shapes of repository; with no value, only the clones are measured
    #[arg(
        long,
        num_args = 0..=1,
        value_delimiter = ',',
        default_value = "small,refs,files,huge,history"
    )]
    shapes: Vec<String>,
    /// Also measure a copy of this repository's current branch; may be repeated
    #[arg(long = "clone", value_name = "REPO")]
    clones: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Use the repositories of an earlier run with this seed
    #[arg(long)]
    reuse: bool,
    /// The binary to measure
    #[arg(long, value_name = "BIN", default_value = env!("CARGO_BIN_EXE_donedeck"))]
    donedeck: PathBuf,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    Once,
    Gates,
    Warm,
    Questions,
    Commands,
    Cockpit,
    Idle,
    Crowd,
    Review,
    Agents,
    Landing,
    Scaling,
}

fn main() {
    let args = Args::parse();
    let absolute = |path: &PathBuf| {
        let found = path.canonicalize();
        found.unwrap_or_else(|why| panic!("{}: {why}", path.display()))
    };
    let fixtures = Fixtures {
        shapes: args.shapes,
        clones: args.clones.iter().map(absolute).collect(),
        seed: args.seed,
        reuse: args.reuse,
        binary: absolute(&args.donedeck),
        built: Default::default(),
    };
    println!("Seed {}, {}", args.seed, fsmonitor::git_version());
    for part in Part::value_variants() {
        if args.parts.is_empty() || args.parts.contains(part) {
            let began = Instant::now();
            part.run(&fixtures);
            eprintln!("({part:?} took {} s)", began.elapsed().as_secs());
        }
    }
}

impl Part {
    fn run(self, fixtures: &Fixtures) {
        match self {
            Self::Once => commands::once(fixtures),
            Self::Gates => commands::gates(fixtures),
            Self::Warm => warm::all(fixtures),
            Self::Questions => commands::questions(fixtures),
            Self::Commands => commands::others(fixtures),
            Self::Cockpit => cockpit::latency(fixtures),
            Self::Idle => cockpit::idle(fixtures),
            Self::Crowd => cockpit::crowd(fixtures),
            Self::Review => review::all(fixtures),
            Self::Agents => agents::all(fixtures),
            Self::Landing => landing::all(fixtures),
            Self::Scaling => scaling::all(fixtures),
        }
    }
}
