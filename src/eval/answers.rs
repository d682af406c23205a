//! `ask`. The machine cannot wait, so a question with no answer fails its firing, which is undone
//! and tried again once the answer is here.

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
    pub choices: Vec<String>,
    /// What the firing had printed by then.
    #[cfg(feature = "cli")]
    pub printed: Vec<String>,
}
