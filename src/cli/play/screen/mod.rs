//! The full-screen face.
//!
//! The session runs on a thread of its own, and so does the reading of keys. The screen only
//! waits on a channel, so neither a slow policy nor a dead terminal can keep it from closing.

mod app;
mod board;
mod input;
mod layout;
mod panels;
mod terminal;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event};

use super::session::Session;
use crate::cli::memory::MemoryFile;
use crate::cli::output::{Failure, Outcome, print};
use crate::source::Result;
use app::{App, Request, Update};
use terminal::Screen;

enum Message {
    Input(Event),
    Update(Box<Result<Update>>),
    HungUp,
}

pub(super) fn run(session: Session, memory: Option<MemoryFile>) -> Outcome {
    let (requests, inbox) = mpsc::channel();
    let (outbox, messages) = mpsc::channel();
    let memory = Arc::new(Mutex::new(memory));
    let mut screen = Screen::open()?;
    let is_paused = session.is_replay();
    let keys = outbox.clone();
    let shared_memory = Arc::clone(&memory);
    thread::Builder::new().spawn(move || {
        while event::read().is_ok_and(|event| keys.send(Message::Input(event)).is_ok()) {}
        keys.send(Message::HungUp)
    })?;
    let worker = thread::Builder::new()
        .stack_size(crate::load::STACK_BYTES)
        .spawn(move || serve(session, &shared_memory, &inbox, &outbox))?;
    let mut app = App::new(std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));
    app.is_paused = is_paused;
    let outcome = show(&mut screen, &mut app, &requests, &messages, &worker);
    drop(screen);
    // This waits for a save that is under way, and lets no other begin.
    memory.lock().unwrap_or_else(PoisonError::into_inner).take();
    let status = outcome?;
    let farewell = if app.view.seats.is_empty() { Ok(()) } else { print(&app.farewell()) };
    if status == 0 { farewell } else { Err(Failure::Reported(status)) }
}

fn serve(
    mut session: Session,
    memory: &Mutex<Option<MemoryFile>>,
    inbox: &Receiver<Request>,
    outbox: &Sender<Message>,
) {
    for request in inbox {
        let update = request.answer(&mut session).and_then(|update| {
            let memory = memory.lock().unwrap_or_else(PoisonError::into_inner);
            let due = memory.as_ref().filter(|_| update.reply.must_save);
            due.map_or(Ok(()), |memory| memory.save(&session.state.players)).map(|()| update)
        });
        if outbox.send(Message::Update(Box::new(update))).is_err() {
            return;
        }
    }
}

/// Returns the exit status.
fn show(
    screen: &mut Screen,
    app: &mut App,
    requests: &Sender<Request>,
    messages: &Receiver<Message>,
    worker: &thread::JoinHandle<()>,
) -> Outcome<u8> {
    const GLANCE: Duration = Duration::from_millis(25);
    const PANICKED: u8 = 1;
    const HUNG_UP: u8 = 129;
    let mut since = Instant::now();
    let mut is_stale = true;
    loop {
        if let Some(status) = screen.signal_status().or(app.exit_status) {
            return Ok(status);
        }
        if worker.is_finished() || app.request.take().is_some_and(|request| requests.send(request).is_err()) {
            return Ok(PANICKED);
        }
        // Whatever is waiting is read first, so that a held key cannot outrun the drawing.
        let message = match messages.try_recv() {
            Ok(message) => Some(message),
            Err(_) => {
                if std::mem::take(&mut is_stale) {
                    screen.draw(|frame| layout::draw(app, frame))?;
                }
                messages.recv_timeout(GLANCE).ok()
            }
        };
        is_stale |= message.is_some();
        match message {
            Some(Message::Input(event)) => app.handle(&event),
            Some(Message::Update(update)) => {
                app.receive((*update)?);
                since = Instant::now();
            }
            Some(Message::HungUp) => return Ok(HUNG_UP),
            None => {}
        }
        if app.delay().is_some_and(|delay| since.elapsed() >= delay) {
            app.tick();
            since = Instant::now();
            is_stale = true;
        }
    }
}
