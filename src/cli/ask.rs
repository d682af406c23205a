//! Asks a rule's question, and reads the answer from standard input.

use std::io::{self, BufRead, IsTerminal, Write};

use super::output::{Outcome, for_terminal, note, report};
use crate::engine::Prompt;
use crate::eval::AnswerType;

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

/// Asks on standard error until the answer is usable.
pub(super) fn read_answer(prompt: &Prompt) -> Outcome<String> {
    loop {
        let mut line = Vec::new();
        write!(io::stderr(), "{} ", for_terminal(&wording(prompt), io::stderr().is_terminal()))?;
        if io::stdin().lock().read_until(b'\n', &mut line)? == 0 {
            note("");
            return Err(prompt.unanswered("the input has ended; give one answer on each line").into());
        }
        let line = String::from_utf8_lossy(&line);
        let text = line.trim_start_matches('\u{feff}').trim();
        // Piped input is echoed, so that the output reads as a transcript.
        if !io::stdin().is_terminal() {
            note(text);
        }
        if prompt.answer_type == AnswerType::String {
            // Any text is an answer, so quotes set the word `why` apart from the request.
            match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                Some(quoted) if is_why(quoted) => return Ok(quoted.to_owned()),
                _ if !is_why(text) => return Ok(text.to_owned()),
                _ => report(std::slice::from_ref(&prompt.reason)),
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
            _ => report(std::slice::from_ref(&prompt.reason)),
        }
    }
}

fn is_why(text: &str) -> bool {
    text.trim_end_matches('?').eq_ignore_ascii_case("why")
}
