//! A `test` block, checked against the program that it tests.

use std::sync::Arc;

use super::firings::Firings;
use crate::compile::ir::Role;
use crate::compile::{Class, Compiled, Lifetime, Owner, Question, RuleId};
use crate::data::read_facts;
use crate::eval::Fault;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, Span};
use crate::syntax::ast::{Comparison, Expr, Form, Infix, Name};
use crate::syntax::{parse_conditions, parse_expression, test as written};

/// Its texts are excerpts of its file, so an error in one of them has a location in that file.
pub(crate) struct Test {
    /// The `given` facts of the program or the game.
    pub facts: Arc<Source>,
    /// The `given` facts that are the policy's own.
    pub memory: Arc<Source>,
    pub answers: Vec<(String, String)>,
    pub picture: Option<Arc<Source>>,
    pub turn: Option<String>,
    pub moves: Option<Arc<Source>>,
    pub expectations: Vec<Expectation>,
    /// The rules that `expect fired` names, with no firings yet.
    pub watched: Firings,
}

pub(crate) struct Expectation {
    pub location: Location,
    /// Whether it is written `expect not`.
    pub is_negated: bool,
    pub claim: Claim,
}

impl Expectation {
    pub fn headline(&self) -> String {
        format!("expected `{}`", self.location.text())
    }

    pub fn failure(&self, instead: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.headline()).at(self.location.clone()).label(instead)
    }
}

pub(crate) enum Claim {
    Conditions(Box<Question>),
    Move(Vec<Arc<Source>>),
    Resign,
    Legal(Arc<Source>),
    Print(Vec<String>),
    /// The rules of one name. Only moves can share one.
    Fired(Vec<RuleId>),
    Score(Score),
}

/// `score MOVE == BOUND`.
pub(crate) struct Score {
    pub scored: Arc<Source>,
    comparison: Comparison,
    bound: Arc<Source>,
    span: Span,
}

impl Score {
    /// The comparison, for a move that has this score.
    pub fn question(&self, program: &Compiled, score: f64) -> Result<Question> {
        Question::new(program, &self.bound, &[], |source, file| {
            let span = Span { file, ..self.span };
            let left = Box::new(Expr { span, form: Form::Float(score) });
            let right = Box::new(parse_expression(source, file)?);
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
        if let Some(picture) = &test.picture {
            checker.require_game(picture.span)?;
        }
        if let Some(player) = &test.turn {
            checker.require_game(player.span)?;
        }
        if let Some(&first_move) = test.moves.first() {
            checker.require_game(first_move)?;
        }

        let mut fact_spans = Vec::new();
        let mut memory_spans = Vec::new();
        for (name, span) in &test.given {
            let kind = program.model.kind_named(&name.text, program.owner);
            if kind.is_some_and(|kind| program.model.kind(kind).class == Class::Declared(Owner::Policy)) {
                memory_spans.push(*span);
            } else {
                fact_spans.push(*span);
            }
        }
        let facts = checker.excerpt(fact_spans);
        let memory = checker.excerpt(memory_spans);
        let moves = checker.excerpt(test.moves.iter().copied());
        checker.check_given(&facts, Owner::Base)?;
        checker.check_given(&memory, Owner::Policy)?;
        checker.check_moves(&moves)?;

        let mut expectations = Vec::new();
        for expectation in &test.expectations {
            expectations.push(checker.expectation(expectation)?);
        }
        let mut watched = Firings::default();
        for expectation in &expectations {
            if let Claim::Fired(rules) = &expectation.claim {
                watched.include(program, rules);
            }
        }
        Ok(Self {
            watched,
            facts,
            memory,
            answers: test.answers.clone(),
            picture: test.picture.as_ref().map(|picture| checker.picture(&picture.text, picture.span)),
            turn: test.turn.as_ref().map(|player| player.text.clone()),
            moves: if test.moves.is_empty() { None } else { Some(moves) },
            expectations,
        })
    }
}

impl Checker<'_> {
    fn check_given(&self, facts: &Arc<Source>, writer: Owner) -> Result<()> {
        let model = &self.program.model;
        read_facts(self.program, &mut self.program.machine(), facts, |_, kind, _| {
            let declared = model.kind(kind);
            let is_turn = model.game.as_ref().is_some_and(|game| game.turn == kind);
            if !is_turn && let Some(reason) = declared.protection(writer) {
                return Err(Fault::new(reason));
            }
            if writer == Owner::Policy && declared.lasts == Lifetime::Decision {
                let name = &declared.name;
                return Err(Fault::new(format!(
                    "`{name}` is forgotten before each decision, so it cannot be given"
                )));
            }
            Ok(())
        })
    }

    fn check_moves(&self, moves: &Arc<Source>) -> Result<()> {
        read_facts(self.program, &mut self.program.machine(), moves, |_, kind, _| {
            let declared = self.program.model.kind(kind);
            if declared.class != Class::Move {
                return Err(Fault::new(format!("`{}` is not a move", declared.name)));
            }
            Ok(())
        })
    }

    /// `text` is the value of the string at `span`. If it has escapes, it cannot be an excerpt of the file.
    fn picture(&self, text: &str, span: Span) -> Arc<Source> {
        let inside_quotes = Span { start: span.start + 1, end: span.end - 1, ..span };
        if self.file.text[inside_quotes.range()] == *text {
            self.excerpt([inside_quotes])
        } else {
            Source::new("the test's board", text)
        }
    }

    fn expectation(&self, expected: &written::Expectation) -> Result<Expectation> {
        let span = expected.span;
        match expected.claim {
            written::Claim::Conditions | written::Claim::Print(_) | written::Claim::Fired(_) => {}
            written::Claim::Legal(_) => self.require_game(span)?,
            _ if self.program.owner == Owner::Policy => {}
            _ => return Err(self.error(span, "only a policy decides, and this file is not one")),
        }
        let claim = match &expected.claim {
            written::Claim::Conditions => {
                let question = Question::new(self.program, &self.excerpt([span]), &[], parse_conditions)?;
                Claim::Conditions(Box::new(question))
            }
            written::Claim::Move(moves) => {
                Claim::Move(moves.iter().map(|&span| self.move_pattern(span)).collect::<Result<_>>()?)
            }
            written::Claim::Resign => Claim::Resign,
            written::Claim::Legal(span) => Claim::Legal(self.move_pattern(*span)?),
            written::Claim::Print(lines) => Claim::Print(lines.clone()),
            written::Claim::Fired(name) => Claim::Fired(self.rules_named(name)?),
            &written::Claim::Score(scored, comparison, bound) => {
                let score = Score {
                    scored: self.move_pattern(scored)?,
                    comparison,
                    bound: self.excerpt([bound]),
                    span,
                };
                // Compiling the comparison for any score checks the bound.
                score.question(self.program, 0.0)?;
                Claim::Score(score)
            }
        };
        Ok(Expectation {
            location: Location::new(self.file, span.range()),
            is_negated: expected.is_negated,
            claim,
        })
    }

    /// A policy's rule hides its game's of the same name.
    fn rules_named(&self, name: &Name) -> Result<Vec<RuleId>> {
        let program = self.program;
        let all = program.rules_where(|rule| !matches!(rule.role, Role::Init));
        let mut named = all.clone();
        named.retain(|&rule| program.definition(rule).name == name.text);
        if let Some(&last) = named.last() {
            named.retain(|&rule| program.definition(rule).owner == program.definition(last).owner);
            return Ok(named);
        }
        let error = Diagnostic::error(format!("there is no rule `{}`", name.text))
            .at(Location::new(self.file, name.span.range()));
        let error = match program.model.kind_named(&name.text, program.owner) {
            Some(kind) => error
                .with_help(format!("for a fact, write `expect {}`", program.model.kind(kind).signature())),
            None => {
                error.suggesting(&name.text, all.iter().map(|&rule| program.definition(rule).name.as_str()))
            }
        };
        Err(error.into_error(ErrorKind::Load))
    }

    fn move_pattern(&self, span: Span) -> Result<Arc<Source>> {
        let text = self.excerpt([span]);
        let question = Question::new(self.program, &text, &[], parse_conditions)?;
        match question.conditions.first().and_then(|first| first.pattern()) {
            Some(pattern) if question.model.kind(pattern.kind).class == Class::Move => Ok(text),
            _ => Err(self.error(span, "this is not a move")),
        }
    }

    fn require_game(&self, span: Span) -> Result<()> {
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
