//! `ask`. The machine cannot wait, so a question with no answer fails its firing, which is undone
//! and tried again once the answer is here.

use super::{Fault, Machine, Verb};
use crate::value::Word;

/// The questions of one firing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answers {
    /// Each question with its answer, in the order in which they were asked.
    pub given: Vec<(String, String)>,
    /// How many of them the present try has used.
    pub used: usize,
    pub open: Option<OpenQuestion>,
}

#[derive(Debug, Clone)]
pub(crate) struct OpenQuestion {
    pub text: String,
    pub choices: Vec<String>,
    /// What the firing had printed by then.
    pub printed: Vec<String>,
}

impl Machine {
    #[cold]
    pub(super) fn ask(&mut self, question: Word, list: Word) -> Result<Word, Fault> {
        if [question, list].contains(&Word::NOTHING) {
            return Ok(Word::NOTHING);
        }
        let items = self.items(list)?.to_vec();
        if items.is_empty() {
            return Err(Fault::new("`ask` needs at least one choice"));
        }
        let printed = |word| self.heap.printed(word);
        let text = printed(question);
        let choices = items.iter().copied().map(printed).collect::<Vec<_>>();
        let answers = self.answers.get_or_insert_default();
        let answer = answers.given.get(answers.used).filter(|(asked, _)| *asked == text);
        if let Some(place) = answer.and_then(|(_, answer)| choices.iter().position(|choice| choice == answer))
        {
            answers.used += 1;
            return Ok(items[place]);
        }
        let lines = self.signals.iter().filter(|signal| signal.verb == Verb::Print);
        let fault = Fault::new(format!("nobody has answered \"{text}\""));
        answers.given.truncate(answers.used);
        answers.open =
            Some(OpenQuestion { text, choices, printed: lines.map(|line| printed(line.subject)).collect() });
        Err(fault)
    }
}
