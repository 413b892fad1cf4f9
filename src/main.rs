use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(glassbot::cli::main(std::env::args_os()))
}
