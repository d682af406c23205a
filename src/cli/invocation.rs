//! How the command was started. The process may be an interpreter that has loaded gatta, so nothing else in the
//! crate may use `env::args_os` or `env::current_exe`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io};

struct Hosted {
    arguments: Vec<OsString>,
    /// A program and its first arguments, which start the command in a new process.
    launcher: Vec<OsString>,
}

static HOSTED: OnceLock<Hosted> = OnceLock::new();

/// Only the first call counts, since a process runs one command.
pub(super) fn set_hosted(arguments: Vec<OsString>, launcher: Vec<OsString>) {
    HOSTED.get_or_init(|| Hosted { arguments, launcher });
}

/// The name that the command was called by, and then its arguments.
pub(super) fn arguments() -> Vec<OsString> {
    match HOSTED.get() {
        Some(hosted) => hosted.arguments.clone(),
        None => env::args_os().collect(),
    }
}

/// The file that was run, with links followed.
pub(super) fn executable() -> io::Result<PathBuf> {
    match HOSTED.get().and_then(|hosted| hosted.arguments.first()) {
        Some(script) => std::fs::canonicalize(script),
        None => env::current_exe(),
    }
}

/// Another process, with the same arguments.
pub(super) fn same_command() -> io::Result<Command> {
    let mut command = match HOSTED.get().and_then(|hosted| hosted.launcher.split_first()) {
        Some((program, first_arguments)) => {
            let mut command = Command::new(program);
            command.args(first_arguments);
            command
        }
        None => Command::new(env::current_exe()?),
    };
    command.args(arguments().into_iter().skip(1));
    Ok(command)
}
