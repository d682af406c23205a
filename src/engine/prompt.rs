//! A question that a rule has asked.

use crate::eval::AnswerType;
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing};

/// A question that `ask` has put. [`Engine::answer`](crate::Engine::answer) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prompt {
    /// The question.
    pub question: String,
    /// The choices, as `print` would write them. There are none for a type, or for a range of over 100,000 numbers.
    pub choices: Vec<String>,
    /// What the answer must be.
    pub answer_type: AnswerType,
    /// The answer to "why": it displays as the rule that asks, with its `///` text and its bindings.
    pub reason: Diagnostic,
    /// What the firing has printed so far. It is output again when the firing ends.
    #[cfg(feature = "cli")]
    pub(crate) printed: Vec<String>,
}

impl Prompt {
    /// Whether a choice can be given by its number, which it cannot if any is a number itself.
    pub(crate) fn is_numbered(&self) -> bool {
        self.choices.iter().all(|choice| choice.parse::<f64>().is_err())
    }

    /// The answer that a person means by `text`, or an error that says what is wanted.
    pub(crate) fn choice(&self, text: &str) -> Result<String> {
        let mut message = format!("`{}` is not an answer to \"{}\"", text.trim(), self.question);
        if self.answer_type == AnswerType::Choice {
            if let Some(choice) = self.find_choice(text) {
                return Ok(choice.clone());
            }
        } else {
            match self.answer_type.read(text) {
                Ok(answer) => return Ok(answer),
                Err(reason) => message += &format!(": {reason}"),
            }
        }
        let help = format!("answer {}", self.wanted().unwrap_or_else(|| listing(&self.choices, "or")));
        Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage))
    }

    /// A few words on what to answer. `None` if there are few enough choices to show them all.
    pub(crate) fn wanted(&self) -> Option<String> {
        const MAX_SHOWN_INTS: usize = 5;
        const MAX_SHOWN_CHOICES: usize = 20;
        const EXAMPLES: usize = 5;
        let count = self.choices.len();
        Some(match self.answer_type {
            AnswerType::String => "any text".to_owned(),
            AnswerType::Int => "a whole number".to_owned(),
            AnswerType::Float => "a number".to_owned(),
            AnswerType::Range(..) if (1..=MAX_SHOWN_INTS).contains(&count) => return None,
            AnswerType::Range(low, high) => format!("a whole number from {low} to {high}"),
            AnswerType::Choice if count <= MAX_SHOWN_CHOICES => return None,
            AnswerType::Choice => {
                format!("{} or one of {} more", self.choices[..EXAMPLES].join(", "), count - EXAMPLES)
            }
        })
    }

    /// An answer as a test would write it.
    pub(crate) fn example(&self) -> String {
        match self.answer_type {
            AnswerType::Choice => self.choices[0].clone(),
            AnswerType::String => "\"some text\"".to_owned(),
            AnswerType::Int => "1".to_owned(),
            AnswerType::Float => "1.5".to_owned(),
            AnswerType::Range(low, _) => low.to_string(),
        }
    }

    /// Tries the choice itself, then the same in any case, then its number, then a prefix of it alone.
    fn find_choice(&self, text: &str) -> Option<&String> {
        if let Some(exact) = self.choices.iter().find(|choice| *choice == text || *choice == text.trim()) {
            return Some(exact);
        }
        let wanted = text.trim().to_lowercase();
        if let Some(in_any_case) = self.only_choice(|choice| choice == wanted) {
            return Some(in_any_case);
        }
        if !self.is_numbered() || wanted.is_empty() {
            return None;
        }
        if let Ok(number) = wanted.parse::<usize>()
            && (1..=self.choices.len()).contains(&number)
        {
            return Some(&self.choices[number - 1]);
        }
        self.only_choice(|choice| choice.starts_with(&wanted))
    }

    /// The choice whose lower case passes the test, if exactly one does.
    fn only_choice(&self, test: impl Fn(&str) -> bool) -> Option<&String> {
        let mut passing = self.choices.iter().filter(|choice| test(&choice.to_lowercase()));
        let first = passing.next()?;
        if passing.next().is_some() { None } else { Some(first) }
    }

    /// The error for a question that nobody will answer.
    pub(crate) fn unanswered(&self, help: &str) -> Error {
        let diagnostic =
            self.reason.clone().reworded_as_error(format!("there is no answer to \"{}\"", self.question));
        diagnostic.with_help(help).into_error(ErrorKind::Run)
    }
}
