//! The command line: arguments in, results out. Each command has a file, and no logic of its own.

mod arguments;
mod check;
mod eval;
mod explain;
mod export;
mod import;
mod init;
mod output;
mod progress;
mod report;
mod reproduce;
mod show;
mod simplify;
mod studio;
mod study;
mod train;
mod width;

use crate::Result;
use clap::{Parser, Subcommand};
use output::Output;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};

/// Robot controllers you can read.
#[derive(Parser)]
#[command(name = "glassbot", version, after_help = "Example:\n  glassbot train light-net")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object, and nothing else
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Force avx512, avx2, sse4.2, sse2 or neon; results do not depend on it
    #[arg(long, global = true, env = "GLASSBOT_SIMD", value_name = "SET")]
    simd: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    Studio(studio::Studio),
    Init(init::Init),
    Show(show::Show),
    Train(train::Train),
    Eval(eval::Eval),
    Explain(explain::Explain),
    Simplify(simplify::Simplify),
    Check(check::Check),
    Study(study::Study),
    Reproduce(reproduce::Reproduce),
    Report(report::Report),
    Import(import::Import),
    Export(export::Export),
}

impl Cli {
    fn run(self) -> Result<Output> {
        if let Some(name) = &self.simd {
            crate::force_instruction_set(name)?;
        }
        crate::thread_pool(self.threads.map(usize::from))?.install(|| match self.command {
            Command::Studio(command) => command.run(self.json),
            Command::Init(command) => command.run(),
            Command::Show(command) => command.run(),
            Command::Train(command) => command.run(),
            Command::Eval(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Simplify(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Study(command) => command.run(),
            Command::Reproduce(command) => command.run(),
            Command::Report(command) => command.run(self.json),
            Command::Import(command) => command.run(),
            Command::Export(command) => command.run(),
        })
    }
}

/// Runs a command line, and gives its exit status: 0 done, 1 failed, 2 bad input.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(message) => {
            _ = message.print();
            return message.exit_code() as u8;
        }
    };
    let as_json = cli.json;
    let (text, status) = match cli.run() {
        Ok(output) => (if as_json { format!("{}\n", output.json) } else { output.text }, u8::from(!output.passed)),
        Err(error) => {
            let message = error.describe(arguments::flag);
            _ = writeln!(std::io::stderr(), "error: {message}");
            let text = if as_json { format!("{}\n", serde_json::json!({ "error": message })) } else { String::new() };
            (text, if error.is_bad_input() { 2 } else { 1 })
        }
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader that has seen enough, such as `head`, is no failure.
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            _ = writeln!(std::io::stderr(), "error: cannot write the result: {cause}");
            1
        }
        _ => status,
    }
}
