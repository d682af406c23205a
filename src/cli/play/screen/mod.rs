//! The full-screen interface.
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

use crate::cli::memory::MemoryFile;
use crate::cli::output::{Failure, Outcome, print};
use crate::play::Session;
use crate::source::Result;
use app::{App, Request, Update};
use terminal::Screen;

/// What the screen's thread waits for.
enum Message {
    Input(Event),
    Update(Box<Result<Update>>),
    HungUp,
}

pub(super) fn run(session: Session, memory: Option<MemoryFile>) -> Outcome {
    let (requests, request_receiver) = mpsc::channel();
    let (update_sender, messages) = mpsc::channel();
    let memory = Arc::new(Mutex::new(memory));
    let mut screen = Screen::open()?;
    let is_paused = session.is_replay();
    let input_sender = update_sender.clone();
    let shared_memory = Arc::clone(&memory);
    thread::Builder::new().spawn(move || forward_input(&input_sender))?;
    let worker = thread::Builder::new()
        .stack_size(crate::source::STACK_BYTES)
        .spawn(move || serve(session, &shared_memory, &request_receiver, &update_sender))?;
    let mut app = App::new(std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));
    app.is_paused = is_paused;
    let outcome = event_loop(&mut screen, &mut app, &requests, &messages, &worker);
    drop(screen);
    // This waits for a save that is under way, and lets no other begin.
    *memory.lock().unwrap_or_else(PoisonError::into_inner) = None;
    let status = outcome?;
    let printed = if app.view.seats.is_empty() { Ok(()) } else { print(&app.summary()) };
    if status == 0 { printed } else { Err(Failure::Reported(status)) }
}

fn forward_input(messages: &Sender<Message>) {
    while let Ok(event) = event::read() {
        if messages.send(Message::Input(event)).is_err() {
            return;
        }
    }
    let _ = messages.send(Message::HungUp);
}

/// The session's thread: it answers each request with an update.
fn serve(
    mut session: Session,
    memory: &Mutex<Option<MemoryFile>>,
    requests: &Receiver<Request>,
    messages: &Sender<Message>,
) {
    for request in requests {
        let update = answer_and_save(&request, &mut session, memory);
        if messages.send(Message::Update(Box::new(update))).is_err() {
            return;
        }
    }
}

fn answer_and_save(
    request: &Request,
    session: &mut Session,
    memory: &Mutex<Option<MemoryFile>>,
) -> Result<Update> {
    let update = request.answer(session)?;
    let memory = memory.lock().unwrap_or_else(PoisonError::into_inner);
    if update.reply.must_save
        && let Some(memory) = memory.as_ref()
    {
        memory.save(session.players())?;
    }
    Ok(update)
}

/// Draws the screen and handles messages until the program must end. Returns the exit status.
fn event_loop(
    screen: &mut Screen,
    app: &mut App,
    requests: &Sender<Request>,
    messages: &Receiver<Message>,
    worker: &thread::JoinHandle<()>,
) -> Outcome<u8> {
    const POLL_INTERVAL: Duration = Duration::from_millis(25);
    const PANICKED: u8 = 1;
    const HUNG_UP: u8 = 129;
    let mut last_change = Instant::now();
    let mut needs_drawing = true;
    loop {
        if let Some(status) = screen.signal_status().or(app.exit_status) {
            return Ok(status);
        }
        if worker.is_finished() {
            return Ok(PANICKED);
        }
        if let Some(request) = app.request.take()
            && requests.send(request).is_err()
        {
            return Ok(PANICKED);
        }
        // Whatever is waiting is read first, so that a held key cannot outrun the drawing.
        let message = match messages.try_recv() {
            Ok(message) => Some(message),
            Err(_) => {
                if needs_drawing {
                    screen.draw(|frame| layout::draw(app, frame))?;
                    needs_drawing = false;
                }
                messages.recv_timeout(POLL_INTERVAL).ok()
            }
        };
        needs_drawing |= message.is_some();
        match message {
            Some(Message::Input(event)) => app.handle(&event),
            Some(Message::Update(update)) => {
                app.receive((*update)?);
                last_change = Instant::now();
            }
            Some(Message::HungUp) => return Ok(HUNG_UP),
            None => {}
        }
        if app.delay().is_some_and(|delay| last_change.elapsed() >= delay) {
            app.tick();
            last_change = Instant::now();
            needs_drawing = true;
        }
    }
}
