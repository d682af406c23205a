//! The `gatta` command.

fn main() -> std::process::ExitCode {
    gatta::run_command_line()
}
