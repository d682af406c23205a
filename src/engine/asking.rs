//! Pauses a run at an `ask`, and takes the answer.

use super::{Engine, Prompt};
use crate::source::{Diagnostic, Error, Result, Span};

impl Engine {
    /// The question at which the run has stopped, with [`Stop::Ask`](crate::Stop::Ask).
    pub fn prompt(&self) -> Option<&Prompt> {
        self.prompt.as_deref()
    }

    /// Answers the [`prompt`](Self::prompt) with one of its choices, or with a value of its type written as text. The run
    /// can then go on. After an error, which gives the reason, the question is still open.
    ///
    /// ```
    /// use gatta::{Engine, Loader, Stop};
    ///
    /// let text = r#"rule order { then let ?drink = ask("To drink?", [tea, milk]), print "One {?drink}" }"#;
    /// let mut engine = Engine::new(&Loader::new().file("cafe.rules", text).program("cafe.rules")?)?;
    /// assert_eq!(engine.run()?, Stop::Ask);
    /// assert_eq!(engine.prompt().unwrap().choices, ["tea", "milk"]);
    /// engine.answer("tea")?;
    /// engine.run()?;
    /// assert_eq!(engine.take_output(), ["One tea"]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn answer(&mut self, choice: &str) -> Result<()> {
        let prompt = self.prompt().ok_or_else(|| Error::usage("no question is waiting for an answer"))?;
        let answered = (prompt.question.clone(), prompt.choice(choice)?);
        self.supply(answered);
        Ok(())
    }

    /// How many answers the firing that waits has had.
    pub(crate) fn answers_in_firing(&self) -> usize {
        self.machine.answers.as_ref().map_or(0, |answers| answers.given.len())
    }

    /// Gives the next firing an answer, which it uses only if it asks that question.
    pub(crate) fn supply(&mut self, answered: (String, String)) {
        self.machine.answers.get_or_insert_default().given.push(answered);
        self.prompt = None;
    }

    /// Keeps the question that made a firing fail. Any other failure is given back.
    #[cold]
    pub(super) fn pause_if_asking(&mut self, failure: Error) -> Result<()> {
        let Some(answers) = &mut self.machine.answers else { return Err(failure) };
        answers.used = 0;
        let Some(open) = answers.open.take() else { return Err(failure) };
        let reason = self.reason(&failure.diagnostics()[0]);
        self.prompt = Some(Box::new(Prompt {
            question: open.text,
            choices: open.choices,
            answer_type: open.answer_type,
            reason,
            #[cfg(feature = "cli")]
            printed: open.printed,
        }));
        Ok(())
    }

    /// Describes the rule that asks. `fault` is located at the `ask`, and its notes give the bindings.
    fn reason(&self, fault: &Diagnostic) -> Diagnostic {
        let locate = |span: Span| self.program.code.sources.locate(span);
        let Some(at) = fault.location() else { return fault.clone() };
        // Several rules can run the action that asks, so the place of the `ask` does not tell which one did.
        let Some(asker) = self.machine.answers.as_ref().and_then(|answers| answers.asker.as_ref()) else {
            return fault.clone();
        };
        let rule = &self.program.model.rules[asker[0].as_index()];
        let purpose = rule.doc.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut heading = format!("{} asks", rule.title());
        if !purpose.is_empty() {
            heading += &format!(": {purpose}");
        }
        let mut reason =
            Diagnostic::finding(heading).at(at.clone()).label("asked here").related(locate(rule.span), "");
        for condition in &rule.conditions {
            reason = reason.related(locate(condition.span), "holds");
        }
        if !rule.variables.is_empty() || fault.notes().len() > 1 {
            for note in fault.notes() {
                reason = reason.note(note);
            }
        }
        reason
    }
}
