//! The process that runs the rules for the server, which may kill it.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::time::Duration;

use super::request::Setup;
use super::worker::Worker;
use crate::load::Loader;

/// Reads a request from each line of standard input, and writes its answer on one line.
pub(crate) fn serve_requests(loader: Loader, start: Setup, timeout: Duration) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for line in io::stdin().lock().lines().map_while(io::Result::ok) {
            if sender.send(line).is_err() {
                break;
            }
        }
        // The server has gone, and a run that is under way must not outlive it.
        std::process::exit(0);
    });
    let mut worker = Worker::new(loader, start, timeout);
    for line in requests {
        writeln!(io::stdout(), "{}", worker.reply_to(&line))?;
    }
    Ok(())
}
