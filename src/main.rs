use std::process::ExitCode;

/// Evolving machines makes many small, short-lived lists. With this, such a run is a tenth faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(glassbot::cli::main(std::env::args_os()))
}
