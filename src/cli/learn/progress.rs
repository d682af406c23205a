//! What a learner needs while it runs: a progress bar, and a way to be interrupted.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::cli::output::note;
use crate::cli::signals::catch_hang_up;

/// While this lives, the first signal only sets a flag, so that a checkpoint can be saved. A second signal, or one
/// that comes after this is dropped, ends the process.
pub(super) struct Signals {
    pub interrupted: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&interrupted))?;
            flag::register(signal, Arc::clone(&interrupted))?;
        }
        catch_hang_up(Arc::clone(&interrupted))?;
        Ok(Self { interrupted })
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        // Once the flag is set, a signal has its default effect.
        self.interrupted.store(true, Ordering::Relaxed);
    }
}

/// A bar on a terminal, and elsewhere a line for each report.
pub(super) struct Progress {
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        if !io::stderr().is_terminal() {
            return Self { bar: None };
        }
        let style = ProgressStyle::with_template("{bar:24} {msg}").expect("the template is well formed");
        Self { bar: Some(ProgressBar::new(1000).with_style(style)) }
    }

    /// `fraction` runs from 0 to 1.
    pub fn report(&self, fraction: f64, line: String) {
        match &self.bar {
            Some(bar) => {
                bar.set_position((1000.0 * fraction) as u64);
                bar.set_message(line);
            }
            None => note(&line),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
