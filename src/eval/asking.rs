//! Runs an `ask`: takes the answer if it has been given, and otherwise leaves the question open.

use super::arithmetic::whole_number;
use super::{AnswerType, Fault, Machine, OpenQuestion};
use crate::value::Word;

/// A longer range is described by its ends alone.
const MAX_LISTED_RANGE: u64 = 100_000;

impl Machine {
    #[cold]
    pub(super) fn ask(&mut self, question: Word, list: Word) -> Result<Word, Fault> {
        if [question, list].contains(&Word::NOTHING) {
            return Ok(Word::NOTHING);
        }
        let items = self.items(list)?.to_vec();
        if items.is_empty() {
            return Err(no_choices());
        }
        let choices: Vec<String> = items.iter().map(|&item| self.heap.printed(item)).collect();
        let find = |answer: &str| choices.iter().position(|choice| choice == answer);
        if let Some(index) = self.take_answer(question, find) {
            return Ok(items[index]);
        }
        Err(self.leave_open(question, answer_type_of(&items), choices))
    }

    /// The range is never built.
    #[cold]
    pub(super) fn ask_in_range(&mut self, question: Word, bounds: [Word; 3]) -> Result<Word, Fault> {
        if bounds.contains(&Word::NOTHING) || question == Word::NOTHING {
            return Ok(Word::NOTHING);
        }
        let low = whole_number(bounds[0], "a range", &self.heap)?;
        let end = whole_number(bounds[1], "a range", &self.heap)?;
        match end.checked_sub(i64::from(bounds[2] != Word::TRUE)) {
            Some(high) if low <= high => self.ask_for(question, AnswerType::Range(low, high)),
            _ => Err(no_choices()),
        }
    }

    #[cold]
    pub(super) fn ask_for(&mut self, question: Word, wanted: AnswerType) -> Result<Word, Fault> {
        if question == Word::NOTHING {
            return Ok(Word::NOTHING);
        }
        if let Some(answer) = self.take_answer(question, |answer| wanted.read(answer).ok()) {
            let word = match wanted {
                AnswerType::String => self.heap.string(&answer)?,
                AnswerType::Float => answer.parse().ok().and_then(Word::float).expect("it has been checked"),
                _ => self.heap.int(answer.parse().expect("it has been checked")),
            };
            return self.charge_for(word);
        }
        let choices = match wanted {
            AnswerType::Range(low, high) if high.abs_diff(low) < MAX_LISTED_RANGE => {
                (low..=high).map(|int| int.to_string()).collect()
            }
            _ => Vec::new(),
        };
        Err(self.leave_open(question, wanted, choices))
    }

    /// Uses the firing's next answer, if it is to this question and `read` accepts it.
    fn take_answer<T>(&mut self, question: Word, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let answers = self.answers.as_mut()?;
        let (asked, answer) = answers.given.get(answers.used)?;
        if *asked != self.heap.printed(question) {
            return None;
        }
        let value = read(answer)?;
        answers.used += 1;
        Some(value)
    }

    fn leave_open(&mut self, question: Word, answer_type: AnswerType, choices: Vec<String>) -> Fault {
        let text = self.heap.printed(question);
        let fault = Fault::new(format!("nobody has answered \"{text}\""));
        let open = OpenQuestion {
            text,
            answer_type,
            choices,
            #[cfg(feature = "cli")]
            printed: self.printed_lines(),
        };
        let answers = self.answers.get_or_insert_default();
        answers.given.truncate(answers.used);
        answers.open = Some(open);
        fault
    }

    #[cfg(feature = "cli")]
    fn printed_lines(&self) -> Vec<String> {
        let mut printed = Vec::new();
        for signal in &self.signals {
            if signal.verb == super::Verb::Print {
                printed.push(self.heap.printed(signal.subject));
            }
        }
        printed
    }
}

/// A constant that was written as a range is a list by now, and is still asked for as a range.
fn answer_type_of(items: &[Word]) -> AnswerType {
    let ints: Option<Vec<i64>> = items.iter().map(|item| item.as_small()).collect();
    match ints {
        Some(ints) if ints.windows(2).all(|pair| pair[0] + 1 == pair[1]) => {
            AnswerType::Range(ints[0], ints[ints.len() - 1])
        }
        _ => AnswerType::Choice,
    }
}

fn no_choices() -> Fault {
    Fault::new("`ask` needs at least one choice")
}
