//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::{Frame, Terminal};
use signal_hook::consts::TERM_SIGNALS;

static IS_FULL_SCREEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Screen {
    /// This is never dropped: if the terminal has gone, ratatui's `drop` prints an error, which panics.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>,
    /// The number of the last signal that was caught, or 0.
    signal: Arc<AtomicUsize>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        #[cfg(unix)]
        let signals = TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]);
        #[cfg(not(unix))]
        let signals = TERM_SIGNALS.iter();
        let signal = Arc::new(AtomicUsize::new(0));
        for &number in signals {
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        }
        // A panic's message would be lost with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let screen =
            Self { terminal: ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?), signal };
        IS_FULL_SCREEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            terminal::Clear(terminal::ClearType::All),
            EnableMouseCapture
        )?;
        Ok(screen)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if IS_FULL_SCREEN.load(Ordering::SeqCst) {
            self.terminal.draw(paint)?;
        }
        Ok(())
    }

    /// The status that a shell would give, if a signal has asked the program to end.
    pub fn signal_status(&self) -> Option<u8> {
        match self.signal.load(Ordering::SeqCst) as u8 {
            0 => None,
            number => Some(128 + number),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if IS_FULL_SCREEN.swap(false, Ordering::SeqCst) {
        // These fail only if the terminal has gone, and then there is nothing to restore.
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
