//! Builds a `test`.
//!
//! Facts, moves and conditions are kept as places, because they go to the readers that the command line uses.

use super::ast::{Comparison, Name, Target};
use super::reader::{Pair, Parts, Reader};
use super::{Parsed, Rule};
use crate::source::Span;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Test {
    pub name: Name,
    /// What follows `for`.
    pub game: Option<Target>,
    /// Each parameter, with its value.
    pub settings: Vec<(Name, Span)>,
    /// Each fact, with the name of its kind.
    pub given: Vec<(Name, Span)>,
    /// Each question, with the choice that answers it.
    pub answers: Vec<(String, String)>,
    pub picture: Option<Name>,
    pub turn: Option<Name>,
    pub moves: Vec<Span>,
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expectation {
    /// All that follows `expect`.
    pub span: Span,
    pub is_denied: bool,
    pub claim: Claim,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Claim {
    Conditions,
    Move(Vec<Span>),
    Resign,
    Legal(Span),
    Print(String),
    Score(Span, Comparison, Span),
}

impl Reader<'_> {
    pub fn test(&mut self, mut parts: Parts) -> Parsed<Test> {
        let name = self.plain_string(parts.any())?;
        let game = match parts.optional(Rule::kw_for).map(|_| parts.any()) {
            Some(path) if path.as_rule() == Rule::string => Some(Target::Path(self.plain_string(path)?)),
            bundled => bundled.map(|game| Target::Bundled(self.name(&game))),
        };
        let (settings, given, answers, moves, expectations) = Default::default();
        let mut test =
            Test { name, game, settings, given, answers, picture: None, turn: None, moves, expectations };
        for line in parts {
            let rule = line.as_rule();
            let mut parts = Parts::of(line);
            let keyword = self.name(&parts.any());
            match rule {
                Rule::setting => test.settings.push((self.name(&parts.any()), self.span(&parts.any()))),
                Rule::given => test
                    .given
                    .extend(parts.map(|fact| (self.name(&Parts::of(fact.clone()).any()), self.span(&fact)))),
                Rule::answer => {
                    let question = self.plain_string(parts.any())?.text;
                    test.answers.push((question, self.choice(parts.any())?));
                }
                Rule::moves => test.moves.extend(parts.map(|played| self.span(&played))),
                Rule::picture if test.picture.is_none() => {
                    test.picture = Some(self.plain_string(parts.any())?)
                }
                Rule::turn if test.turn.is_none() => test.turn = Some(self.name(&parts.any())),
                Rule::expectation => test.expectations.push(self.expectation(parts.collect())?),
                _ => {
                    return Err(
                        self.error(keyword.span, format!("this test has a `{}` already", keyword.text))
                    );
                }
            }
        }
        Ok(test)
    }

    /// As it is written, but a string loses its quotes.
    fn choice(&mut self, written: Pair) -> Parsed<String> {
        match written.clone().into_inner().next() {
            Some(string) if string.as_rule() == Rule::string => Ok(self.plain_string(string)?.text),
            _ => Ok(written.as_str().to_owned()),
        }
    }

    fn expectation(&mut self, parts: Vec<Pair>) -> Parsed<Expectation> {
        let last = parts.last().expect("the grammar requires a claim");
        let last = match last.as_rule() {
            Rule::strict_list => Parts::of(last.clone()).last().expect("this list is never empty"),
            _ => last.clone(),
        };
        let span = self.span(&parts[0]).to(self.span(&last));
        let is_denied = parts[0].as_rule() == Rule::kw_not;
        let (first, rest) = parts[usize::from(is_denied)..].split_first().expect("something follows `not`");
        let claim = match first.as_rule() {
            Rule::kw_move => Claim::Move(rest.iter().step_by(2).map(|wanted| self.span(wanted)).collect()),
            Rule::kw_resign => Claim::Resign,
            Rule::kw_legal => Claim::Legal(self.span(&rest[0])),
            Rule::kw_print => Claim::Print(self.plain_string(rest[0].clone())?.text),
            Rule::score_claim => self.score(Parts::of(first.clone()))?,
            _ => Claim::Conditions,
        };
        Ok(Expectation { span, is_denied, claim })
    }

    fn score(&self, mut parts: Parts) -> Parsed<Claim> {
        use Comparison::*;
        let scored = self.span(&parts.required(Rule::call));
        let sign = self.name(&parts.any());
        let comparison = [Equal, NotEqual, Less, AtMost, Greater, AtLeast]
            .into_iter()
            .find(|known| known.sign() == sign.text)
            .ok_or_else(|| {
                self.error(sign.span, "a score is compared by `==`, `!=`, `<`, `<=`, `>` or `>=`")
            })?;
        Ok(Claim::Score(scored, comparison, self.span(&parts.any())))
    }
}
