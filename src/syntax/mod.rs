//! Text to a tree with spans. This layer knows no names and no types.

mod actions;
pub(crate) mod ast;
mod board;
mod declarations;
mod expected;
mod expressions;
pub(crate) mod facts;
mod habits;
mod reader;
mod sameness;
pub(crate) mod test;
pub(crate) mod walk;

use std::sync::Arc;

use pest::Parser as _;

use crate::source::{Diagnostic, Source};
use grammar::{Grammar, Rule};
use reader::Reader;
pub(crate) use reader::{DEEPEST_NESTING, exact_capacity};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/rules.pest"]
    pub(super) struct Grammar;
}

/// Later errors are mostly echoes of the first few.
pub(crate) const MOST_ERRORS: usize = 20;

const DECLARATION_KEYWORDS: [&str; 22] = [
    "rule", "fact", "fn", "memo", "query", "init", "const", "param", "enum", "move", "chance", "use",
    "strategy", "game", "policy", "ties", "board", "native", "test", "search", "evolve", "network",
];

type Parsed<T> = Result<T, Diagnostic>;

/// Reads every declaration of a file, and goes on after one that is wrong.
pub(crate) fn parse_file(
    source: &Arc<Source>,
    file: u32,
    deepest: usize,
) -> (Vec<ast::Declaration>, Vec<Diagnostic>) {
    let mut declarations = Vec::new();
    let mut errors = Vec::new();
    let mut offset = 0;
    while offset < source.text.len() && errors.len() < MOST_ERRORS {
        let mut reader = Reader::new(source, file, offset);
        reader.deepest = deepest;
        match Grammar::parse(Rule::next_declaration, &source.text[offset..]) {
            Ok(mut pairs) => {
                let Some(pair) = pairs.find(|pair| pair.as_rule() == Rule::declaration) else { break };
                // pest skips comments before an optional tail, and they may document what follows.
                offset = reader.tight_span(&pair).end as usize;
                match reader.declaration(pair) {
                    Ok(declaration) => declarations.push(declaration),
                    Err(error) => errors.push(error),
                }
            }
            Err(error) => {
                let diagnostic = expected::describe(source, offset, &error);
                let fault = diagnostic.location().map_or(offset, |at| at.range.start);
                offset = resume_point(&source.text, offset, fault);
                errors.push(diagnostic);
            }
        }
    }
    (declarations, errors)
}

/// The next line, from the fault on, that begins with a declaration's keyword.
fn resume_point(text: &str, start: usize, fault: usize) -> usize {
    let failed = text.len() - reader::skip_gap(&text[start..]).len();
    let from = text[..fault].rfind('\n').unwrap_or(0).max(failed);
    let mut line_starts = text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
    let begins_declaration = |&at: &usize| {
        let is_first_word =
            |word: &&str| text[at..].strip_prefix(word).is_some_and(|rest| rest.starts_with(' '));
        DECLARATION_KEYWORDS.iter().any(is_first_word)
    };
    line_starts.find(begins_declaration).unwrap_or(text.len())
}

/// Reads a text that is one expression, such as the value of a `--set`.
pub(crate) fn parse_expression(source: &Arc<Source>, file: u32) -> Parsed<ast::Expr> {
    let pair = first_pair(Rule::whole_expression, source, 0)?;
    Reader::new(source, file, 0).expression(pair)
}

pub(crate) fn parse_conditions(source: &Arc<Source>, file: u32) -> Parsed<Vec<ast::Expr>> {
    Reader::new(source, file, 0).expressions(first_pair(Rule::whole_conditions, source, 0)?)
}

/// Reads `SUBJECT if CONDITIONS`, where the `if` may be left out.
pub(crate) fn parse_breakpoint(source: &Arc<Source>, file: u32) -> Parsed<(ast::Expr, Vec<ast::Expr>)> {
    let mut pairs = Grammar::parse(Rule::whole_breakpoint, &source.text)
        .map_err(|error| expected::describe(source, 0, &error))?;
    let mut reader = Reader::new(source, file, 0);
    let subject = reader.expression(pairs.next().expect("the grammar requires a subject"))?;
    let conditions =
        pairs.find(|pair| pair.as_rule() == Rule::loose_list).map(|list| reader.expressions(list));
    Ok((subject, conditions.transpose()?.unwrap_or_default()))
}

fn first_pair(rule: Rule, source: &Arc<Source>, offset: usize) -> Parsed<reader::Pair<'_>> {
    let mut pairs = Grammar::parse(rule, &source.text[offset..])
        .map_err(|error| expected::describe(source, offset, &error))?;
    Ok(pairs.next().expect("every entry rule holds a named rule"))
}
