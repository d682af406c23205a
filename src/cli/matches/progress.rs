//! A match's progress bar, which only a terminal gets.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::output::note;

const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} games, {elapsed} gone, {eta} left";

pub(super) struct Progress {
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(games: u64) -> Self {
        if !io::stderr().is_terminal() {
            return Self::hidden();
        }
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
        let bar = ProgressBar::new(games).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar: Some(bar) }
    }

    pub fn hidden() -> Self {
        Self { bar: None }
    }

    #[inline]
    pub fn count_game(&self) {
        if let Some(bar) = &self.bar {
            bar.inc(1);
        }
    }

    /// Writes lines above the bar.
    pub fn note(&self, lines: &[String]) {
        if lines.is_empty() {
            return;
        }
        let write = || {
            for line in lines {
                note(line);
            }
        };
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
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
