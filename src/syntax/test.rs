//! Builds a `test`.

pub(crate) use super::ast::{Claim, Expectation, Test};
use super::ast::{Comparison, Target};
use super::builder::{AstBuilder, Children, Parsed};
use super::grammar::{Pair, Rule};

impl AstBuilder<'_> {
    pub fn test(&mut self, mut children: Children) -> Parsed<Test> {
        let name = self.plain_string(children.expect_next())?;
        let mut game = None;
        if children.optional(Rule::kw_for).is_some() {
            let target = children.expect_next();
            game = Some(match target.as_rule() {
                Rule::string => Target::Path(self.plain_string(target)?),
                _ => Target::Bundled(self.name(&target)),
            });
        }
        let mut test = Test {
            name,
            game,
            settings: Vec::new(),
            given: Vec::new(),
            answers: Vec::new(),
            choices: Vec::new(),
            picture: None,
            turn: None,
            moves: Vec::new(),
            expectations: Vec::new(),
        };
        for line in children {
            let rule = line.as_rule();
            let mut children = Children::of(line);
            let keyword = self.name(&children.expect_next());
            match rule {
                Rule::setting => test
                    .settings
                    .push((self.name(&children.expect_next()), self.span(&children.expect_next()))),
                Rule::given => {
                    for fact in children {
                        let span = self.span(&fact);
                        let kind = self.name(&Children::of(fact).expect_next());
                        test.given.push((kind, span));
                    }
                }
                Rule::answer => {
                    let question = self.plain_string(children.expect_next())?.text;
                    let choice = children.expect_next();
                    test.choices.push(self.span(&choice));
                    test.answers.push((question, self.choice(choice)?));
                }
                Rule::moves => test.moves.extend(children.map(|played| self.span(&played))),
                Rule::picture if test.picture.is_none() => {
                    test.picture = Some(self.plain_string(children.expect_next())?)
                }
                Rule::turn if test.turn.is_none() => test.turn = Some(self.name(&children.expect_next())),
                Rule::expectation => test.expectations.push(self.expectation(children.collect())?),
                _ => {
                    let message = format!("this test has a `{}` already", keyword.text);
                    return Err(self.error(keyword.span, message));
                }
            }
        }
        Ok(test)
    }

    /// The text of an answer as it is written, or the contents if it is a string.
    fn choice(&mut self, written: Pair) -> Parsed<String> {
        match written.clone().into_inner().next() {
            Some(string) if string.as_rule() == Rule::string => Ok(self.plain_string(string)?.text),
            _ => Ok(written.as_str().to_owned()),
        }
    }

    fn expectation(&mut self, children: Vec<Pair>) -> Parsed<Expectation> {
        let last = children.last().expect("the grammar requires a claim");
        let last = match last.as_rule() {
            Rule::strict_list => Children::of(last.clone()).last().expect("this list is never empty"),
            _ => last.clone(),
        };
        let span = self.span(&children[0]).to(self.span(&last));
        let is_negated = children[0].as_rule() == Rule::kw_not;
        let claim = if is_negated { &children[1..] } else { &children[..] };
        let (first, rest) = claim.split_first().expect("something follows `not`");
        let claim = match first.as_rule() {
            // The moves alternate with `or`.
            Rule::kw_move => Claim::Move(rest.iter().step_by(2).map(|wanted| self.span(wanted)).collect()),
            Rule::kw_resign => Claim::Resign,
            Rule::kw_legal => Claim::Legal(self.span(&rest[0])),
            Rule::kw_print => {
                let mut lines = Vec::new();
                for line in rest.iter().filter(|child| child.as_rule() == Rule::string) {
                    lines.push(self.plain_string(line.clone())?.text);
                }
                Claim::Print(lines)
            }
            Rule::kw_fired => Claim::Fired(self.name(&rest[0])),
            Rule::score_claim => self.score(Children::of(first.clone()))?,
            _ => Claim::Conditions,
        };
        Ok(Expectation { span, is_negated, claim })
    }

    fn score(&self, mut children: Children) -> Parsed<Claim> {
        use Comparison::*;
        let scored = self.span(&children.required(Rule::call));
        let sign = self.name(&children.expect_next());
        let comparisons = [Equal, NotEqual, Less, AtMost, Greater, AtLeast];
        let Some(comparison) = comparisons.into_iter().find(|known| known.sign() == sign.text) else {
            return Err(self.error(sign.span, "a score is compared by `==`, `!=`, `<`, `<=`, `>` or `>=`"));
        };
        Ok(Claim::Score(scored, comparison, self.span(&children.expect_next())))
    }
}
