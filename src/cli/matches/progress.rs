//! A match's progress bar, which only a terminal gets.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::output::note;

pub(super) struct Progress(Option<ProgressBar>);

impl Progress {
    /// A trace would be written all over it.
    pub fn new(games: u64, is_traced: bool) -> Self {
        const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} games, {elapsed} gone, {eta} left";
        Self((io::stderr().is_terminal() && !is_traced).then(|| {
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
            let bar = ProgressBar::new(games).with_style(style);
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        }))
    }

    #[inline]
    pub fn count_game(&self) {
        self.0.iter().for_each(|bar| bar.inc(1));
    }

    /// Writes lines above the bar.
    pub fn note(&self, lines: &[String]) {
        let write = || lines.iter().for_each(|line| note(line));
        match &self.0 {
            Some(bar) if !lines.is_empty() => bar.suspend(write),
            _ => write(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
