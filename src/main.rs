//! The `donedeck` binary.

fn main() -> std::process::ExitCode {
    donedeck::cli::main()
}
