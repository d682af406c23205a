//! Parses half-written text for an editor, which needs the names in a declaration that does not parse.

use std::sync::Arc;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

use super::ast::{Declaration, Expr};
use super::builder::{AstBuilder, Insertion};
use super::grammar::{Grammar, Pair, Rule};
use super::keywords;
use super::parse::recovery_offset;
use super::patch::patch;
use super::scanner::skip_gap;
use super::tokens::{Token, tokens_in};
use crate::source::{Source, Span};

/// These bound the time for a file that is mostly errors.
const MAX_PATCHED: usize = 20;
const MAX_BROKEN: usize = 200;

/// All that could be made of a file.
#[derive(Default)]
pub(crate) struct Tree {
    pub declarations: Vec<Declaration>,
    /// In order, with the comments.
    pub tokens: Vec<Token>,
    /// The stretches of text that do not parse. A declaration in one is a guess at what was meant.
    pub broken: Vec<Span>,
}

/// Unlike `parse_file`, this keeps what it can of a faulty declaration, and does not say what the fault is.
pub(crate) fn parse_with_recovery(source: &Arc<Source>, file: u32, max_depth: usize) -> Tree {
    let text = &source.text;
    let mut tree = Tree::default();
    let mut offset = 0;
    while offset < text.len() {
        let mut builder = AstBuilder::new(source, file, offset);
        builder.max_depth = max_depth;
        let start = text.len() - skip_gap(&text[offset..]).len();
        let end = if start == text.len() {
            start
        } else if let Some(end) = tree.build(&mut builder, &text[offset..]) {
            end
        } else {
            let end = tree.recover(builder, start);
            tree.broken.push(Span { file, start: start as u32, end: end as u32 });
            end
        };
        // Each stretch is read afresh, so that a string that is never closed ends with its declaration.
        tree.tokens.extend(tokens_in(text, offset..end));
        offset = end;
    }
    tree
}

impl Tree {
    /// Adds the declaration that `input` starts with, if it has no error, and gives its end.
    fn build(&mut self, builder: &mut AstBuilder, input: &str) -> Option<usize> {
        let mut pairs = Grammar::parse(Rule::next_declaration, input).ok()?;
        let pair: Pair = pairs.find(|pair| pair.as_rule() == Rule::declaration)?;
        let end = builder.tight_span(&pair).end as usize;
        self.declarations.extend(builder.declarations(pair).ok()?);
        Some(end)
    }

    /// Adds what it can of the faulty declaration at `start`, and gives the offset from which to go on.
    fn recover(&mut self, mut builder: AstBuilder, start: usize) -> usize {
        let source = builder.source;
        if self.broken.len() >= MAX_BROKEN {
            return source.text.len();
        }
        let end = recovery_offset(&source.text, start, start);
        if self.broken.len() < MAX_PATCHED
            && let Some(patched) = patch(&source.text[builder.offset..end])
        {
            builder.insertions = patched.insertions;
            if let Some(patched_end) = self.build(&mut builder, &patched.text)
                && patched_end > start
            {
                return patched_end;
            }
        }
        end
    }
}

/// Parses a part of a `test`, which the tree keeps only as a span. Gives nothing if it has an error, other than
/// lacking its last brackets.
pub(crate) fn parse_test_part(source: &Arc<Source>, span: Span) -> Vec<Expr> {
    for brackets in ["", ")", "))"] {
        let text = format!("{}{brackets}", &source.text[span.range()]);
        if let Some(list) =
            Grammar::parse(Rule::whole_conditions, &text).ok().and_then(|mut pairs| pairs.next())
        {
            let mut builder = AstBuilder::new(source, span.file, span.start as usize);
            builder.insertions.push(Insertion { offset: span.range().len(), text: brackets });
            return builder.expressions(list).unwrap_or_default();
        }
    }
    Vec::new()
}

/// What may come next in a declaration.
pub(crate) struct Next {
    /// Those that start an expression are left out.
    pub keywords: Vec<&'static str>,
    /// Whether nothing else may, apart from punctuation.
    pub is_only_keywords: bool,
}

/// `before` starts where a declaration does. `None` if it has an error.
pub(crate) fn what_may_follow(before: &str) -> Option<Next> {
    // No rule accepts this character, so the parser fails there and says what it would have accepted.
    let input = format!("{before}@");
    let error = Grammar::parse(Rule::whole_file, &input).err()?;
    let ErrorVariant::ParsingError { positives, .. } = error.variant else { return None };
    if error.location != InputLocation::Pos(before.len()) {
        return None;
    }
    let all = keywords::all();
    let mut next = Next { keywords: Vec::new(), is_only_keywords: true };
    for rule in positives {
        let name = format!("{rule:?}");
        if let Some(keyword) = name.strip_prefix("kw_") {
            next.keywords.extend(all.iter().find(|&&known| known == keyword));
        } else if rule == Rule::declaration {
            next.keywords.extend(keywords::DECLARATIONS);
        } else if !matches!(rule, Rule::EOI | Rule::comma | Rule::open_brace | Rule::close_brace) {
            next.is_only_keywords = false;
        }
        if rule == Rule::action {
            next.keywords.extend(keywords::ACTIONS.into_iter().chain(["let", "if", "for"]));
        }
    }
    // The grammar chooses a claim by looking ahead, and the parser does not report what a look-ahead expects.
    match before.split_whitespace().next_back() {
        Some("expect") => next.keywords.extend(["move", "legal", "print", "resign", "fired", "score"]),
        Some("fired") => next = Next { keywords: Vec::new(), is_only_keywords: false },
        _ => {}
    }
    Some(next)
}
