//! `ask`. The machine cannot wait, so a question with no answer fails its firing, which is undone
//! and tried again once the answer is here.

use std::num::IntErrorKind;

use super::text::parse_float;
use crate::value::Word;

/// The questions of one firing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answers {
    /// Each question with its answer, in the order in which they were asked.
    pub given: Vec<(String, String)>,
    /// How many of them the current attempt has used.
    pub used: usize,
    pub open: Option<OpenQuestion>,
    /// The identity of the activation that last asked. The answers are for that one alone.
    pub asker: Option<Vec<Word>>,
}

#[derive(Debug, Clone)]
pub(crate) struct OpenQuestion {
    pub text: String,
    pub answer_type: AnswerType,
    pub choices: Vec<String>,
    /// What the firing had printed by then.
    #[cfg(feature = "cli")]
    pub printed: Vec<String>,
}

/// What a [`Prompt`](crate::Prompt) takes as its answer.
///
/// ```
/// use gatta::{AnswerType, Engine, Loader};
///
/// let text = r#"rule double { then print 2 * ask("How many?", int) }"#;
/// let mut engine = Engine::new(&Loader::new().file("double.rules", text).program("double.rules")?)?;
/// engine.run()?;
/// assert_eq!(engine.prompt().unwrap().answer_type, AnswerType::Int);
/// assert!(engine.answer("several").is_err());
/// engine.answer("21")?;
/// engine.run()?;
/// assert_eq!(engine.take_output(), ["42"]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnswerType {
    /// One of the prompt's choices.
    Choice,
    /// Any text.
    String,
    /// A whole number.
    Int,
    /// Any number.
    Float,
    /// A whole number from the first to the second, both included.
    Range(i64, i64),
}

impl AnswerType {
    /// The answer in the form that is recorded, or why it is not of this type.
    pub(crate) fn read(self, text: &str) -> Result<String, &'static str> {
        const NOT_A_NUMBER: &str = "it is not a number";
        let trimmed = text.trim();
        match self {
            Self::Choice | Self::String => Ok(text.to_owned()),
            _ if trimmed.is_empty() => Err("it is empty"),
            Self::Float if parse_float(trimmed).is_some() => Ok(trimmed.to_owned()),
            Self::Float if parse_float(&trimmed.replace(',', ".")).is_some() => {
                Err("a number has a decimal point, and no commas")
            }
            Self::Float => Err(NOT_A_NUMBER),
            Self::Int | Self::Range(..) => match (trimmed.parse::<i64>(), self) {
                (Ok(int), Self::Range(low, _)) if int < low => Err("it is too small"),
                (Ok(int), Self::Range(_, high)) if int > high => Err("it is too large"),
                (Ok(int), _) => Ok(int.to_string()),
                (Err(_), Self::Range(low, high)) if is_fraction_between(trimmed, low, high) => {
                    Err("it is not written as a whole number, and a range holds no others; \
                    a rule takes a fraction with `ask(question, float)`")
                }
                (Err(error), _) => Err(match error.kind() {
                    IntErrorKind::PosOverflow => "it is too large",
                    IntErrorKind::NegOverflow => "it is too small",
                    _ if parse_float(trimmed).is_some() => "it is not written as a whole number",
                    _ => NOT_A_NUMBER,
                }),
            },
        }
    }
}

fn is_fraction_between(text: &str, low: i64, high: i64) -> bool {
    // A range written with `..` ends one above `high`.
    let is_between = |number: f64| low as f64 <= number && number < high as f64 + 1.0;
    text.parse::<f64>().is_ok_and(|number| number.fract() != 0.0 && is_between(number))
}
