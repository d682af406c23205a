//! A `test` block, checked against the program that it tests.

use std::sync::Arc;

use crate::compile::{Class, Compiled, Lasts, Owner, Question};
use crate::data::read_facts;
use crate::eval::Fault;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, Span};
use crate::syntax::ast::{Comparison, Expr, Form, Infix};
use crate::syntax::{parse_conditions, parse_expression, test as written};

/// Its texts are excerpts of its file, so whatever reads them reports places in that file.
pub(crate) struct Test {
    /// The program's or the game's.
    pub facts: Arc<Source>,
    /// The policy's own.
    pub memory: Arc<Source>,
    pub answers: Vec<(String, String)>,
    pub picture: Option<Arc<Source>>,
    pub turn: Option<String>,
    pub moves: Option<Arc<Source>>,
    pub expectations: Vec<Expectation>,
}

pub(crate) struct Expectation {
    pub location: Location,
    pub is_denied: bool,
    pub claim: Claim,
}

pub(crate) enum Claim {
    Conditions(Box<Question>),
    Move(Vec<Arc<Source>>),
    Resign,
    Legal(Arc<Source>),
    Print(String),
    Score(Score),
}

/// `score MOVE == BAR`.
pub(crate) struct Score {
    pub scored: Arc<Source>,
    comparison: Comparison,
    bar: Arc<Source>,
    span: Span,
}

impl Score {
    /// The comparison, for a move that has this score.
    pub fn question(&self, program: &Compiled, score: f64) -> Result<Question> {
        Question::new(program, &self.bar, &[], |source, file| {
            let span = Span { file, ..self.span };
            let sides = [Expr { span, form: Form::Float(score) }, parse_expression(source, file)?];
            let [left, right] = sides.map(Box::new);
            Ok(vec![Expr { span, form: Form::Infix(Infix::Compare(self.comparison), left, right) }])
        })
    }
}

struct Checker<'a> {
    program: &'a Compiled,
    file: &'a Arc<Source>,
}

impl Test {
    pub fn new(program: &Compiled, file: &Arc<Source>, test: &written::Test) -> Result<Self> {
        let checker = Checker { program, file };
        let positional = [test.picture.as_ref().map(|it| it.span), test.turn.as_ref().map(|it| it.span)];
        for span in positional.into_iter().flatten().chain(test.moves.first().copied()) {
            checker.needs_a_game(span)?;
        }
        let is_own = |name: &str| {
            let kind = program.model.kind_named(name, program.owner);
            kind.is_some_and(|kind| program.model.kind(kind).class == Class::Declared(Owner::Policy))
        };
        let [facts, memory] = [false, true].map(|are_own| {
            let given = test.given.iter().filter(|(kind, _)| is_own(&kind.text) == are_own);
            checker.excerpt(given.map(|&(_, span)| span))
        });
        checker.check_given(&facts, Owner::Base)?;
        checker.check_given(&memory, Owner::Policy)?;
        let moves = checker.excerpt(test.moves.iter().copied());
        read_facts(program, &mut program.machine(), &moves, |_, kind, _| match program.model.kind(kind) {
            declared if declared.class == Class::Move => Ok(()),
            declared => Err(Fault::new(format!("`{}` is not a move", declared.name))),
        })?;
        let picture = test.picture.as_ref().map(|picture| {
            let inside = Span { start: picture.span.start + 1, end: picture.span.end - 1, ..picture.span };
            let has_escapes = file.text[inside.range()] != picture.text;
            if has_escapes {
                Source::new("the test's board", &picture.text)
            } else {
                checker.excerpt([inside])
            }
        });
        let expectations = test.expectations.iter().map(|expectation| checker.expectation(expectation));
        Ok(Self {
            facts,
            memory,
            answers: test.answers.clone(),
            picture,
            turn: test.turn.as_ref().map(|player| player.text.clone()),
            moves: (!test.moves.is_empty()).then_some(moves),
            expectations: expectations.collect::<Result<_>>()?,
        })
    }
}

impl Checker<'_> {
    fn check_given(&self, facts: &Arc<Source>, writer: Owner) -> Result<()> {
        let model = &self.program.model;
        read_facts(self.program, &mut self.program.machine(), facts, |_, kind, _| {
            let declared = model.kind(kind);
            let is_turn = model.game.as_ref().is_some_and(|game| game.turn == kind);
            match declared.protection(writer).filter(|_| !is_turn) {
                Some(reason) => Err(Fault::new(reason)),
                None if writer == Owner::Policy && declared.lasts == Lasts::Decision => Err(Fault::new(
                    format!("`{}` is forgotten before each decision, so it cannot be given", declared.name),
                )),
                None => Ok(()),
            }
        })
    }

    fn expectation(&self, expected: &written::Expectation) -> Result<Expectation> {
        let span = expected.span;
        match expected.claim {
            written::Claim::Conditions | written::Claim::Print(_) => {}
            written::Claim::Legal(_) => self.needs_a_game(span)?,
            _ if self.program.owner == Owner::Policy => {}
            _ => return Err(self.error(span, "only a policy decides, and this file is not one")),
        }
        let claim = match &expected.claim {
            written::Claim::Conditions => Claim::Conditions(Box::new(Question::new(
                self.program,
                &self.excerpt([span]),
                &[],
                parse_conditions,
            )?)),
            written::Claim::Move(moves) => {
                Claim::Move(moves.iter().map(|&span| self.move_pattern(span)).collect::<Result<_>>()?)
            }
            written::Claim::Resign => Claim::Resign,
            written::Claim::Legal(span) => Claim::Legal(self.move_pattern(*span)?),
            written::Claim::Print(line) => Claim::Print(line.clone()),
            &written::Claim::Score(scored, comparison, bar) => {
                let score =
                    Score { scored: self.move_pattern(scored)?, comparison, bar: self.excerpt([bar]), span };
                score.question(self.program, 0.0)?;
                Claim::Score(score)
            }
        };
        Ok(Expectation {
            location: Location::new(self.file, span.range()),
            is_denied: expected.is_denied,
            claim,
        })
    }

    fn move_pattern(&self, span: Span) -> Result<Arc<Source>> {
        let text = self.excerpt([span]);
        let question = Question::new(self.program, &text, &[], parse_conditions)?;
        match question.conditions.first().and_then(|first| first.pattern()) {
            Some(pattern) if question.model.kind(pattern.kind).class == Class::Move => Ok(text),
            _ => Err(self.error(span, "this is not a move")),
        }
    }

    fn needs_a_game(&self, span: Span) -> Result<()> {
        match self.program.model.game {
            Some(_) => Ok(()),
            None => Err(self.error(span, "this needs a game, and the file is a plain program")),
        }
    }

    fn excerpt(&self, parts: impl IntoIterator<Item = Span>) -> Arc<Source> {
        self.file.excerpt("the test", parts)
    }

    fn error(&self, span: Span, message: &str) -> Error {
        Diagnostic::error(message).at(Location::new(self.file, span.range())).into_error(ErrorKind::Load)
    }
}
