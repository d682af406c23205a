//! The style: the spaces between two tokens, and the indentation of each line. Both come from the parse tree, since
//! only that tells `a - b` from `a -b`, or an index from a list.
//!
//! A construct's later lines are one step in from the line on which it starts, and its closing bracket is level with
//! that line.

use std::ops::Range;

use pest::Parser as _;

use super::pieces::{Kind, Piece};
use crate::syntax::grammar::{Grammar, Pair, Rule};

/// One step of indentation.
const STEP: usize = 2;

/// The spaces between two items of a line where an optional comma is left out.
const IN_PLACE_OF_COMMA: usize = 2;

const WHITE_SPACE: [char; 4] = [' ', '\t', '\n', '\r'];

/// A file's pieces, spaced as if nothing in it were aligned by hand.
#[derive(Default)]
pub(super) struct Styled {
    pub pieces: Vec<Piece>,
    pub lists: Vec<List>,
    /// Each node of the parse tree in post-order, with the indexes of its pieces.
    pub tree: Vec<(Rule, Range<usize>)>,
}

/// A list in square brackets, by the indexes of its pieces.
pub(super) struct List {
    pub open: usize,
    /// The first piece of each item.
    pub items: Vec<usize>,
    /// The indentation of an item that starts a line.
    pub indent: usize,
    pub close: usize,
}

impl Styled {
    /// `None` if there is a syntax error.
    pub fn read(code: &str) -> Option<Self> {
        // To the grammar, only `\n` ends a comment. This copy has the same offsets, and is only parsed.
        let parsed = code.replace('\r', "\n");
        let mut walker = Walker { code, styled: Self::default(), offset: 0, spaces: 1, line_indent: 0 };
        loop {
            let mut pairs = Grammar::parse(Rule::next_declaration, &parsed[walker.offset..]).ok()?;
            let Some(declaration) = pairs.find(|pair| pair.as_rule() == Rule::declaration) else { break };
            walker.node(declaration, 0);
        }
        walker.comments(0);
        Some(walker.styled)
    }
}

/// Goes through the tree and the text together. Each `indent` is for a token that turns out to start a line.
struct Walker<'t> {
    code: &'t str,
    styled: Styled,
    /// The end of the last piece.
    offset: usize,
    /// The spaces before the next token, if it does not start a line.
    spaces: usize,
    /// The indentation of the line that has the last piece.
    line_indent: usize,
}

impl Walker<'_> {
    fn node(&mut self, pair: Pair, indent: usize) {
        let base = self.line_of_next_token(indent);
        self.node_from(pair, indent, base);
    }

    /// `base` is the indentation of the line on which the construct starts. For a block, that is where its head does.
    fn node_from(&mut self, pair: Pair, indent: usize, base: usize) {
        let rule = pair.as_rule();
        let first = self.styled.pieces.len();
        match rule {
            Rule::label => self.label(&pair, indent, base),
            Rule::list => self.list(pair, indent, base),
            Rule::shape if pair.as_str().starts_with('[') => self.list(pair, indent, base),
            Rule::index => {
                self.spaces = 0;
                self.list(pair, indent, base);
            }
            Rule::member => {
                self.spaces = 0;
                self.prefixed(".", pair, indent, base);
            }
            Rule::rest | Rule::rest_shape => self.prefixed("..", pair, indent, base),
            Rule::conditional | Rule::if_action => self.branches(pair, indent, base),
            Rule::rule_body => self.rule_body(pair, base),
            Rule::loose_list | Rule::strict_list | Rule::actions => self.items(pair, indent),
            Rule::string => self.token(&pair, indent),
            _ if pair.clone().into_inner().peek().is_none() => self.token(&pair, indent),
            _ => self.sequence(pair, indent, base),
        }
        self.styled.tree.push((rule, first..self.styled.pieces.len()));
    }

    /// Any construct that needs no method of its own.
    fn sequence(&mut self, pair: Pair, indent: usize, base: usize) {
        let parent = pair.as_rule();
        let mut next_indent = indent;
        // The indentation of the line that has the open bracket.
        let mut outer = base;
        let mut previous = None;
        for child in pair.into_inner() {
            let rule = child.as_rule();
            if is_attached(parent, rule) {
                self.spaces = 0;
            } else if is_item(parent, rule) && previous.is_some_and(|previous| is_item(parent, previous)) {
                self.spaces = IN_PLACE_OF_COMMA;
            }
            match rule {
                Rule::open_brace => self.node(child, base),
                Rule::open_paren => {
                    self.node(child, next_indent);
                    outer = self.line_indent;
                }
                Rule::close_brace | Rule::close_paren => {
                    self.comments(outer + STEP);
                    self.node(child, outer);
                    outer = base;
                }
                Rule::group | Rule::action_block | Rule::rule_body if parent != Rule::expression => {
                    self.block(child, base);
                }
                // A test's answer is used as it is written, and so is its value for a string parameter.
                Rule::expression if matches!(parent, Rule::answer | Rule::setting) => {
                    self.token(&child, next_indent);
                }
                Rule::call if parent == Rule::fact_binding => {
                    self.push(Kind::Sign, "<-".len(), next_indent);
                    self.node(child, next_indent);
                }
                _ => self.node(child, next_indent),
            }
            // `native "name"` may stand on a line above its declaration.
            next_indent =
                if parent == Rule::native_decl && rule == Rule::string { base } else { outer + STEP };
            previous = Some(rule);
        }
    }

    fn block(&mut self, pair: Pair, base: usize) {
        self.comments(base);
        self.node_from(pair, base, base);
    }

    /// Conditions or actions, which are all at one level.
    fn items(&mut self, pair: Pair, indent: usize) {
        let mut follows_item = false;
        for child in pair.into_inner() {
            let is_item = child.as_rule() != Rule::comma;
            if is_item && follows_item {
                self.spaces = IN_PLACE_OF_COMMA;
            }
            self.node(child, indent);
            follows_item = is_item;
        }
    }

    fn list(&mut self, pair: Pair, indent: usize, base: usize) {
        self.push(Kind::Open, "[".len(), indent);
        self.spaces = 0;
        let open = self.styled.pieces.len() - 1;
        let inner = base + STEP;
        let mut items = Vec::new();
        for child in pair.into_inner() {
            self.comments(inner);
            match child.as_rule() {
                Rule::close_bracket => self.node(child, base),
                Rule::comma => self.node(child, inner),
                _ => {
                    items.push(self.styled.pieces.len());
                    self.node(child, inner);
                }
            }
        }
        self.styled.lists.push(List { open, items, indent: inner, close: self.styled.pieces.len() - 1 });
    }

    fn prefixed(&mut self, sign: &str, pair: Pair, indent: usize, base: usize) {
        self.push(Kind::Sign, sign.len(), indent);
        self.spaces = 0;
        for child in pair.into_inner() {
            self.node(child, base + STEP);
        }
    }

    /// The grammar makes one token of a name and its colon, and of any comments between them.
    fn label(&mut self, pair: &Pair, indent: usize, base: usize) {
        let name = pair.as_str().split([':', '/', ' ', '\t', '\n']).next().unwrap_or_default();
        self.push(Kind::Value, name.len(), indent);
        self.spaces = 0;
        self.push(Kind::Sign, ":".len(), base + STEP);
    }

    /// An `if`, with all its `else if`s at one level.
    fn branches(&mut self, pair: Pair, indent: usize, base: usize) {
        // After `let ?x = if ...`, an `else` is a continuation line.
        let else_indent = if self.next_token_starts_line() { base } else { base + STEP };
        let mut keyword_indent = indent;
        let mut branch_base = base;
        let mut children = pair.into_inner();
        while let Some(child) = children.next() {
            match child.as_rule() {
                Rule::conditional | Rule::if_action => children = child.into_inner(),
                Rule::kw_if => self.node(child, keyword_indent),
                Rule::kw_else => {
                    let follows_lone_brace = self.styled.pieces.last().is_some_and(Piece::starts_line);
                    let indent = if follows_lone_brace { branch_base } else { else_indent };
                    self.comments(indent);
                    if self.next_token_starts_line() {
                        branch_base = indent;
                    }
                    self.node(child, indent);
                    keyword_indent = branch_base;
                }
                Rule::strict_list => self.node(child, branch_base + STEP),
                _ => self.block(child, branch_base),
            }
        }
    }

    fn rule_body(&mut self, pair: Pair, base: usize) {
        let keyword_indent = base + STEP;
        let item_indent = keyword_indent + STEP;
        for child in pair.into_inner() {
            match child.as_rule() {
                Rule::open_brace => self.node(child, base),
                Rule::kw_when => self.node(child, keyword_indent),
                Rule::loose_list => self.node(child, item_indent),
                Rule::actions => self.node(child, item_indent.min(self.line_indent + STEP)),
                Rule::close_brace => {
                    self.comments(self.line_indent.clamp(keyword_indent, item_indent));
                    self.node(child, base);
                }
                _ => {
                    let first_comment = self.styled.pieces.len();
                    self.comments(keyword_indent);
                    let keyword = self.styled.pieces.len();
                    self.node(child, keyword_indent);
                    self.keep_comments_with_items(first_comment..keyword, item_indent);
                }
            }
        }
    }

    /// A comment above `then` or `unless` is about that keyword, unless its author set it further in.
    fn keep_comments_with_items(&mut self, comments: Range<usize>, item_indent: usize) {
        let (before, after) = self.styled.pieces.split_at_mut(comments.end);
        let keyword = &after[0];
        for comment in &mut before[comments] {
            if keyword.starts_line() && comment.starts_line() && comment.old_column > keyword.old_column {
                comment.spaces = item_indent;
            }
        }
    }

    fn token(&mut self, pair: &Pair, indent: usize) {
        let rule = pair.as_rule();
        let follows_open = self.styled.pieces.last().is_some_and(|last| last.kind == Kind::Open);
        match rule {
            Rule::comma | Rule::colon | Rule::close_paren | Rule::close_bracket | Rule::range => {
                self.spaces = 0
            }
            Rule::close_brace if follows_open => self.spaces = 0,
            _ => {}
        }
        self.push(kind_of(rule), pair.as_str().len(), indent);
        if matches!(rule, Rule::open_paren | Rule::negation | Rule::range) {
            self.spaces = 0;
        }
    }

    /// Takes the next token, which has this length, and any comments before it.
    fn push(&mut self, kind: Kind, length: usize, indent: usize) {
        self.comments(indent);
        if self.styled.pieces.last().is_some_and(|last| last.kind == Kind::Comment) {
            let is_attached = self.rest().starts_with([',', ':', ')', ']']);
            self.spaces = usize::from(!is_attached);
        }
        self.push_piece(kind, length, indent);
    }

    /// Takes the comments before the next token.
    fn comments(&mut self, indent: usize) {
        while let Some(length) = comment_length(self.rest()) {
            let follows_bracket =
                self.styled.pieces.last().is_some_and(|last| matches!(last.text(self.code), "(" | "["));
            self.spaces = if follows_bracket && self.rest().starts_with("/*") { 0 } else { 1 };
            self.push_piece(Kind::Comment, length, indent);
        }
    }

    fn push_piece(&mut self, kind: Kind, length: usize, indent: usize) {
        let start = self.code.len() - self.rest().len();
        self.offset = start + length;
        let mut piece = Piece::new(self.code, start..self.offset, kind, self.styled.pieces.last());
        if piece.starts_line() {
            self.line_indent = indent;
            piece.spaces = indent;
        } else {
            piece.spaces = self.spaces;
        }
        self.spaces = 1;
        self.styled.pieces.push(piece);
    }

    /// The indentation of the line that the next token is on. The comments before that token are taken first.
    fn line_of_next_token(&mut self, indent: usize) -> usize {
        self.comments(indent);
        if self.next_token_starts_line() { indent } else { self.line_indent }
    }

    fn next_token_starts_line(&self) -> bool {
        self.offset == 0 || self.code[self.offset..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r'])
    }

    /// The text from the next piece on.
    fn rest(&self) -> &str {
        self.code[self.offset..].trim_start_matches(WHITE_SPACE)
    }
}

/// The length of the comment that `text` starts with, without the spaces at the end of its line.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        let line = text.split(['\n', '\r']).next()?;
        return Some(line.trim_end_matches([' ', '\t']).len());
    }
    Some(text.strip_prefix("/*")?.find("*/")? + "/**/".len())
}

/// Whether a bracket follows a name with no space.
fn is_attached(parent: Rule, child: Rule) -> bool {
    match child {
        Rule::parameters => true,
        Rule::arguments => parent != Rule::modify_action,
        Rule::open_paren => matches!(parent, Rule::fact_decl | Rule::key),
        _ => false,
    }
}

/// Whether `child` is one of a run of items between which commas are optional.
fn is_item(parent: Rule, child: Rule) -> bool {
    match parent {
        Rule::unless => child == Rule::expression,
        Rule::game_decl => matches!(child, Rule::players | Rule::stuck | Rule::measure | Rule::payoff),
        _ => false,
    }
}

fn kind_of(rule: Rule) -> Kind {
    use Rule::*;
    match rule {
        comma => Kind::Comma,
        open_paren | open_brace => Kind::Open,
        close_paren | close_brace | close_bracket => Kind::Close,
        negation => Kind::Negation,
        number | least_int => Kind::Number,
        name | callee | word | variable | wildcard | boolean | string | expression => Kind::Value,
        _ => Kind::Sign,
    }
}
