//! A question that a rule has asked.

use super::Engine;
use crate::eval::OpenQuestion;
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing};

/// What `ask` is waiting to hear. [`Engine::answer`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prompt {
    /// The question.
    pub question: String,
    /// The choices, as `print` would write them.
    pub choices: Vec<String>,
    /// The answer to "why": it displays as the rule that asks, with its `///` text and its bindings.
    pub reason: Diagnostic,
    /// What the firing has printed so far. It is output again when the firing ends.
    pub(crate) printed: Vec<String>,
}

impl Prompt {
    /// Whether a choice can be given by its number, which it cannot if any is a number itself.
    pub(crate) fn is_numbered(&self) -> bool {
        self.choices.iter().all(|choice| choice.parse::<f64>().is_err())
    }

    /// The choice that a person means by a text: itself in any case, its number, or how it alone begins.
    pub(crate) fn choice(&self, text: &str) -> Result<&str> {
        let wanted = text.trim().to_lowercase();
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut fitting = self.choices.iter().filter(|choice| fits(&choice.to_lowercase()));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let numbered = || self.choices.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let begun = || only(&|choice| !wanted.is_empty() && choice.starts_with(&wanted));
        let found = (self.choices.iter().find(|choice| *choice == text || *choice == text.trim()))
            .or_else(|| only(&|choice| choice == wanted))
            .or_else(|| self.is_numbered().then(|| numbered().or_else(begun))?);
        found.map(String::as_str).ok_or_else(|| {
            Diagnostic::error(format!("`{}` is not an answer to \"{}\"", text.trim(), self.question))
                .with_help(format!("answer {}", listing(&self.choices, "or")))
                .into_error(ErrorKind::Usage)
        })
    }

    /// For when nobody will answer.
    pub(crate) fn unanswered(&self, help: &str) -> Error {
        let diagnostic = self.reason.clone().recast(format!("there is no answer to \"{}\"", self.question));
        diagnostic.with_help(help).into_error(ErrorKind::Run)
    }
}

impl Engine {
    /// The question at which the run has stopped, with [`Stop::Ask`](crate::Stop::Ask).
    pub fn prompt(&self) -> Option<&Prompt> {
        self.prompt.as_deref()
    }

    /// Answers the [`prompt`](Self::prompt) with one of its choices. The run can then go on.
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
        let answered = (prompt.question.clone(), prompt.choice(choice)?.to_owned());
        self.supply(answered);
        Ok(())
    }

    /// Gives the next firing an answer, which it uses only if it asks that question.
    pub(crate) fn supply(&mut self, answered: (String, String)) {
        self.machine.answers.get_or_insert_default().given.push(answered);
        self.prompt = None;
    }

    /// Keeps the question that made a firing fail. Any other failure is given back.
    #[cold]
    pub(super) fn pause_if_asking(&mut self, failure: Error) -> Result<()> {
        let open = self.machine.answers.as_mut().and_then(|answers| {
            answers.used = 0;
            answers.open.take()
        });
        let Some(OpenQuestion { text, choices, printed }) = open else { return Err(failure) };
        let reason = self.reason(&failure.diagnostics()[0]);
        self.prompt = Some(Box::new(Prompt { question: text, choices, reason, printed }));
        Ok(())
    }

    /// `fault` is at the `ask`, and notes the bindings.
    fn reason(&self, fault: &Diagnostic) -> Diagnostic {
        let locate = |span| self.program.code.sources.locate(span);
        let asker = self.program.model.rules.iter().find(|rule| {
            rule.actions.iter().any(|action| fault.location().is_some_and(|at| locate(action.span).holds(at)))
        });
        let Some((rule, at)) = asker.zip(fault.location()) else { return fault.clone() };
        let purpose = rule.doc.split_whitespace().collect::<Vec<_>>().join(" ");
        let heading = format!("{} asks{}{purpose}", rule.title(), if purpose.is_empty() { "" } else { ": " });
        let mut reason =
            Diagnostic::finding(heading).at(at.clone()).label("asked here").related(locate(rule.span), "");
        for condition in &rule.conditions {
            reason = reason.related(locate(condition.span), "holds");
        }
        fault.notes().iter().filter(|_| !rule.variables.is_empty()).fold(reason, Diagnostic::note)
    }
}
