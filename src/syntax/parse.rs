//! The entry points of the parser.

use std::sync::Arc;

use pest::Parser as _;

use super::ast::{Declaration, Expr};
use super::builder::{AstBuilder, Parsed};
use super::grammar::{Grammar, Pair, Rule};
use super::scanner::skip_gap;
use super::{expected, keywords, repair};
use crate::source::{Diagnostic, Source};

/// Later errors are mostly consequences of the first few.
pub(crate) const MAX_ERRORS: usize = 20;

/// Parses every declaration of a file. After a syntax error it skips to the next line that starts a declaration
/// (panic-mode recovery), so that one run reports several errors.
pub(crate) fn parse_file(
    source: &Arc<Source>,
    file: u32,
    max_depth: usize,
) -> (Vec<Declaration>, Vec<Diagnostic>) {
    let mut declarations = Vec::new();
    let mut errors = Vec::new();
    let mut offset = 0;
    while offset < source.text.len() && errors.len() < MAX_ERRORS {
        let mut builder = AstBuilder::new(source, file, offset);
        builder.max_depth = max_depth;
        match Grammar::parse(Rule::next_declaration, &source.text[offset..]) {
            Ok(mut pairs) => {
                let Some(pair) = pairs.find(|pair| pair.as_rule() == Rule::declaration) else { break };
                // The pair may include the comments after it, which document the next declaration.
                offset = builder.tight_span(&pair).end as usize;
                match builder.declarations(pair) {
                    Ok(built) => declarations.extend(built),
                    Err(error) => errors.push(error),
                }
            }
            Err(error) => {
                let plain = expected::describe(source, offset, &error);
                let diagnostic = repair::diagnose(source, offset, &error, plain);
                let error_offset = diagnostic.location().map_or(offset, |location| location.range.start);
                offset = recovery_offset(&source.text, offset, error_offset);
                errors.push(diagnostic);
            }
        }
    }
    (declarations, errors)
}

/// The start of the next line that begins with a declaration's keyword. That may be the line of the error, but not
/// the first line of the declaration that failed.
pub(super) fn recovery_offset(text: &str, parse_start: usize, error_offset: usize) -> usize {
    let declaration_start = text.len() - skip_gap(&text[parse_start..]).len();
    let from = text[..error_offset].rfind('\n').unwrap_or(0).max(declaration_start);
    // The rules of a module need not be indented, and the brace that ends it would be a second error.
    let is_in_module = text[declaration_start..].starts_with("module ");
    for (line_break, _) in text[from..].match_indices('\n') {
        let line_start = from + line_break + 1;
        let line = &text[line_start..];
        if starts_declaration(line) && !(is_in_module && line.starts_with("rule ")) {
            return line_start;
        }
    }
    text.len()
}

fn starts_declaration(text: &str) -> bool {
    let is_first_word = |keyword: &&str| text.strip_prefix(keyword).is_some_and(|rest| rest.starts_with(' '));
    keywords::DECLARATIONS.iter().any(is_first_word)
}

/// Parses a text that is one expression, such as the value of a `--set`.
pub(crate) fn parse_expression(source: &Arc<Source>, file: u32) -> Parsed<Expr> {
    let pair = first_pair(Rule::whole_expression, source, 0)?;
    AstBuilder::new(source, file, 0).expression(pair)
}

pub(crate) fn parse_conditions(source: &Arc<Source>, file: u32) -> Parsed<Vec<Expr>> {
    let pair = first_pair(Rule::whole_conditions, source, 0)?;
    AstBuilder::new(source, file, 0).expressions(pair)
}

/// Parses `SUBJECT`, or `SUBJECT if CONDITIONS`.
#[cfg(feature = "cli")]
pub(crate) fn parse_breakpoint(source: &Arc<Source>, file: u32) -> Parsed<(Expr, Vec<Expr>)> {
    let mut pairs = Grammar::parse(Rule::whole_breakpoint, &source.text)
        .map_err(|error| expected::describe(source, 0, &error))?;
    let mut builder = AstBuilder::new(source, file, 0);
    let subject = builder.expression(pairs.next().expect("the grammar requires a subject"))?;
    let conditions = match pairs.find(|pair| pair.as_rule() == Rule::loose_list) {
        Some(list) => builder.expressions(list)?,
        None => Vec::new(),
    };
    Ok((subject, conditions))
}

pub(super) fn first_pair(rule: Rule, source: &Arc<Source>, offset: usize) -> Parsed<Pair<'_>> {
    let mut pairs = Grammar::parse(rule, &source.text[offset..])
        .map_err(|error| expected::describe(source, offset, &error))?;
    Ok(pairs.next().expect("every entry rule holds a named rule"))
}
