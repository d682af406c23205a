//! The threads that do what may take long: waiting for input, checking files, and running a test.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::{Message, RequestId};

use crate::analysis::{Problem, Workspace};
use crate::load::{Loader, Origin};
use crate::source::{Error, Result};
use crate::testing::{DEFAULT_SEED, TestFile, TestResult};

pub(super) enum Event {
    Message(Message),
    /// A message was not UTF-8 or not JSON.
    Unreadable,
    InputClosed,
    Checked {
        generation: u64,
        uri: String,
        problems: Vec<Problem>,
    },
    Tested {
        generation: u64,
        uri: String,
        request: RequestId,
        results: Result<Vec<TestResult>>,
    },
}

/// The open documents as they were at one moment.
pub(super) struct CheckJob {
    pub generation: u64,
    pub workspace: Workspace,
    /// The last is checked first.
    pub documents: Vec<(String, Origin)>,
}

pub(super) fn read_input(events: Sender<Event>) {
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            let event = match Message::read(&mut input) {
                Ok(Some(message)) => Event::Message(message),
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => Event::Unreadable,
                Ok(None) | Err(_) => break,
            };
            if events.send(event).is_err() {
                return;
            }
        }
        let _ = events.send(Event::InputClosed);
    });
}

/// A new job replaces what is left of the one before it.
pub(super) fn start_checker(events: Sender<Event>) -> Sender<CheckJob> {
    let (sender, jobs) = mpsc::channel::<CheckJob>();
    thread::spawn(move || {
        while let Ok(mut job) = jobs.recv() {
            loop {
                job = jobs.try_iter().last().unwrap_or(job);
                let Some((uri, origin)) = job.documents.pop() else { break };
                // A fault in gatta must not end the checking of every later text.
                let checked = catch_unwind(AssertUnwindSafe(|| job.workspace.problems(&origin)));
                let problems = checked.ok().and_then(Result::ok).unwrap_or_default();
                if events.send(Event::Checked { generation: job.generation, uri, problems }).is_err() {
                    return;
                }
            }
        }
    });
    sender
}

pub(super) struct TestJob {
    pub generation: u64,
    pub uri: String,
    pub request: RequestId,
    pub loader: Loader,
    pub path: PathBuf,
    pub name: String,
}

pub(super) fn run_test(job: TestJob, events: Sender<Event>) {
    thread::spawn(move || {
        let TestJob { generation, uri, request, loader, path, name } = job;
        let cases = loader.tests(&TestFile::at(&path), &|other| other == name);
        let results = match cases {
            Ok(cases) if cases.is_empty() => Err(Error::usage(format!("there is no test {name:?}"))),
            Ok(cases) => Ok(cases.iter().map(|case| case.run(DEFAULT_SEED)).collect()),
            Err(error) => Err(error),
        };
        let _ = events.send(Event::Tested { generation, uri, request, results });
    });
}
