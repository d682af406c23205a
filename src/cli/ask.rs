//! Asks a rule's question, and reads the answer from standard input.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::output::{Outcome, for_terminal, note, report};
use crate::engine::Prompt;
use crate::eval::{AnswerType, Cancel};
use crate::source::{Diagnostic, Error};

/// The question and its choices. Long choices get a numbered line each.
pub(super) fn wording(prompt: &Prompt) -> String {
    const MAX_INLINE_WIDTH: usize = 40;
    match prompt.wanted() {
        Some(_) if prompt.answer_type == AnswerType::String => return prompt.question.clone(),
        Some(wanted) if prompt.answer_type == AnswerType::Choice => {
            return format!("{} [{wanted}; `?` lists them]", prompt.question);
        }
        Some(wanted) => return format!("{} [{wanted}]", prompt.question),
        None => {}
    }
    let inline = prompt.choices.join("/");
    if inline.len() <= MAX_INLINE_WIDTH || !prompt.is_numbered() {
        return format!("{} [{inline}]", prompt.question);
    }
    let mut text = prompt.question.clone();
    for (index, choice) in prompt.choices.iter().enumerate() {
        text += &format!("\n  {}. {choice}", index + 1);
    }
    text + "\nWhich?"
}

/// Asks on standard error until the answer is usable. `show_goals` adds to the answer to `why`.
pub(super) fn read_answer(
    prompt: &Prompt,
    interrupted: Option<&Cancel>,
    show_goals: impl Fn(),
) -> Outcome<String> {
    let show_reason = || {
        report(std::slice::from_ref(&prompt.reason));
        show_goals();
    };
    loop {
        write!(io::stderr(), "{} ", for_terminal(&wording(prompt), io::stderr().is_terminal()))?;
        let line = read_line(interrupted)?;
        if line.is_empty() {
            note("");
            return Err(prompt.unanswered("the input has ended; give one answer on each line").into());
        }
        let is_utf8 = str::from_utf8(&line).is_ok();
        let line = String::from_utf8_lossy(&line);
        let text = line.trim_start_matches('\u{feff}').trim();
        // Piped input is echoed, so that the output reads as a transcript.
        if !io::stdin().is_terminal() {
            note(text);
        }
        if !is_utf8 {
            report(&[not_utf8("answer")]);
            continue;
        }
        if prompt.answer_type == AnswerType::String {
            // Any text is an answer, so quotes set the word `why` apart from the request.
            match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(quoted) if is_why(quoted) => return Ok(quoted.to_owned()),
                _ if !is_why(text) => return Ok(text.to_owned()),
                _ => show_reason(),
            }
            continue;
        }
        if text == "?" && prompt.answer_type == AnswerType::Choice && prompt.choice(text).is_err() {
            note(&prompt.choices.join("\n"));
            continue;
        }
        // `why` asks for the reason, unless it is itself one of the choices.
        match prompt.choice(text) {
            Ok(choice) if !is_why(text) || choice.eq_ignore_ascii_case(text) => return Ok(choice),
            Err(error) if !is_why(text) => {
                report(error.with_note("`why` shows the rule that asks").diagnostics())
            }
            _ => show_reason(),
        }
    }
}

/// The line is empty at the end of the input. A signal that is caught does not end a read, so if one may come, another
/// thread does the reading.
fn read_line(interrupted: Option<&Cancel>) -> Outcome<Vec<u8>> {
    let read = || {
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line).map(|_| line)
    };
    let Some(interrupted) = interrupted else { return Ok(read()?) };
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(read()))?;
    loop {
        let received = receiver.recv_timeout(Duration::from_millis(50));
        match (received, interrupted.check()) {
            (Ok(Ok(line)), _) => return Ok(line),
            (_, Err(cancelled)) => {
                note("");
                return Err(Error::from(cancelled).into());
            }
            (Ok(Err(cause)), Ok(())) => return Err(cause.into()),
            (Err(_), Ok(())) => {}
        }
    }
}

/// Such a line is refused, since what its other bytes stand for would be lost.
pub(super) fn not_utf8(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this {what} is not UTF-8, so it was not used"))
        .with_help("set the terminal to UTF-8, or save the input as UTF-8")
}

fn is_why(text: &str) -> bool {
    text.trim_end_matches('?').eq_ignore_ascii_case("why")
}
