//! The names and keywords that could stand at the cursor.
//!
//! The word at the cursor is replaced by a marker, and the file is analysed again. The walk then meets the marker, and
//! knows both what is in scope and what sort of name belongs there.

use std::ops::Range;

use super::cursor::{Cursor, MARKER, Wanted};
use super::file::Analysis;
use super::index::{DefinitionId, Namespace, Sort};
use super::workspace::Workspace;
use crate::source::Result;
use crate::syntax::tokens::TokenKind;
use crate::syntax::{keywords, what_may_follow};
use crate::value::Type;

const EXPRESSION_KEYWORDS: [&str; 12] =
    ["not", "exists", "forall", "if", "let", "true", "false", "and", "or", "in", "for", "otherwise"];

pub(crate) struct Completions {
    /// The word that a completion replaces.
    pub range: Range<usize>,
    /// The likeliest come first. They are not filtered by what has been typed.
    pub items: Vec<Completion>,
}

pub(crate) struct Completion {
    pub name: String,
    /// `None` for a keyword.
    pub sort: Option<Sort>,
    /// What to type: a label has its colon.
    pub text: String,
    /// How many fields or parameters it has, if it is called with brackets here.
    #[cfg_attr(not(feature = "studio"), expect(dead_code, reason = "only the studio types the brackets"))]
    pub arity: Option<usize>,
    pub signature: String,
    pub doc: String,
}

impl Workspace {
    pub fn completions(&self, analysis: &Analysis, offset: usize) -> Result<Completions> {
        // The editor's text is longer than the source if it ends with Ctrl-Z.
        let offset = offset.min(analysis.own().source.text.len());
        let Some(range) = analysis.word_at(offset) else {
            return Ok(Completions { range: offset..offset, items: Vec::new() });
        };
        let is_variable = analysis.own_text(range.clone()).starts_with('?');
        let next = what_may_follow(analysis.declaration_before(range.start));
        let markers = if next.as_ref().is_some_and(|next| next.is_only_keywords) {
            Vec::new()
        } else if is_variable {
            vec![format!("?{MARKER}")]
        } else {
            // After `do` or `given`, or as an action, only a call parses.
            vec![MARKER.to_owned(), format!("{MARKER}()")]
        };
        let mut items = Vec::new();
        let mut is_expression = false;
        for marker in markers {
            let marked = self.with_marker(analysis, range.clone(), &marker)?;
            if let Some(cursor) = &marked.cursor {
                items = marked.names_for(cursor);
                is_expression = cursor.wanted == Wanted::Expression;
                break;
            }
        }
        if is_variable {
            items.retain(|item| item.name.starts_with('?'));
            return Ok(Completions { range, items });
        }

        let mut keywords = match next {
            Some(next) => next.keywords,
            // After an error, the parser cannot say which keywords would fit.
            None if items.is_empty() || is_expression => keywords::all(),
            None => Vec::new(),
        };
        if is_expression {
            keywords.extend(EXPRESSION_KEYWORDS);
        }
        for keyword in keywords {
            if !items.iter().any(|item| item.sort.is_none() && item.name == keyword) {
                items.push(Completion::word(keyword, None));
            }
        }
        Ok(Completions { range, items })
    }

    fn with_marker(&self, analysis: &Analysis, range: Range<usize>, marker: &str) -> Result<Analysis> {
        let file = analysis.own();
        let mut text = file.source.text.clone();
        text.replace_range(range, marker);
        let mut loader = self.loader.clone();
        loader.files.replace(&file.origin, text);
        Analysis::new(&loader, &analysis.root, &file.origin)
    }
}

impl Completion {
    fn word(word: &str, sort: Option<Sort>) -> Self {
        let name = word.to_owned();
        Self { text: name.clone(), name, sort, arity: None, signature: String::new(), doc: String::new() }
    }

    fn into_label(self) -> Self {
        Self { text: format!("{}: ", self.name), sort: Some(Sort::Field), ..self }
    }
}

impl Analysis {
    /// The word that holds the cursor or ends there, which may be empty. `None` in a comment, a string or a number.
    fn word_at(&self, offset: usize) -> Option<Range<usize>> {
        let Some(token) = self.tokens_before(offset).last().filter(|token| offset <= token.range.end) else {
            return Some(offset..offset);
        };
        match token.kind {
            TokenKind::Word | TokenKind::Variable => Some(token.range.clone()),
            TokenKind::OpenBracket | TokenKind::CloseBracket | TokenKind::Sign
                if offset == token.range.end =>
            {
                Some(offset..offset)
            }
            _ => None,
        }
    }

    /// The text up to an offset, from the start of the declaration that holds it or ends last before it.
    fn declaration_before(&self, offset: usize) -> &str {
        let tree = &self.own().tree;
        let declarations = tree.declarations.iter().map(|declaration| declaration.span);
        let mut start = 0;
        let mut end = 0;
        for span in declarations {
            // A module's rules follow it, and lie inside it.
            if (span.start as usize) < offset && span.start >= end {
                start = span.start as usize;
                end = span.end;
            }
        }
        let is_later = |broken: &usize| (end as usize..=offset).contains(broken);
        let last_broken = tree.broken.iter().map(|span| span.start as usize).rfind(is_later);
        // A clause such as `key` is itself broken while it is being typed, and belongs to the declaration before it.
        self.own_text(last_broken.filter(|&broken| broken < offset).unwrap_or(start)..offset)
    }

    fn names_for(&self, cursor: &Cursor) -> Vec<Completion> {
        let mut items = Vec::new();
        let takes_variables = matches!(cursor.wanted, Wanted::Expression | Wanted::Facts | Wanted::Moves);
        if takes_variables {
            items.extend(cursor.variables.iter().rev().map(|&variable| self.completion(variable)));
        }
        items.extend(self.completions_of(&cursor.labels, cursor).into_iter().map(Completion::into_label));
        items.extend(self.completions_of(&cursor.wanted, cursor));
        items
    }

    fn completions_of(&self, wanted: &Wanted, cursor: &Cursor) -> Vec<Completion> {
        let of_sorts = |namespace: Namespace, sorts: &[Sort]| {
            let mut ids = self.index.visible(namespace, cursor.viewer);
            ids.retain(|&id| cursor.sees_game || !self.index[id].is_declared_by_game());
            ids.retain(|&id| sorts.is_empty() || sorts.contains(&self.index[id].sort));
            ids
        };
        let all = |namespace: Namespace| of_sorts(namespace, &[]);
        let ids = match wanted {
            Wanted::Expression => {
                let mut built_in = all(Namespace::BuiltIn);
                built_in.retain(|&id| {
                    self.index.find(Namespace::Callable, &self.index[id].name, cursor.viewer).is_none()
                });
                let others = [all(Namespace::Callable), all(Namespace::Constant), built_in].concat();
                match self.type_at(cursor.span) {
                    Some(Type::Enum(_)) => [self.symbols_for(cursor), others].concat(),
                    _ => [others, self.symbols_for(cursor)].concat(),
                }
            }
            Wanted::Type => [
                all(Namespace::Type),
                of_sorts(Namespace::Constant, &[Sort::Enum, Sort::Constant, Sort::Parameter]),
            ]
            .concat(),
            Wanted::Facts => of_sorts(Namespace::Callable, &[Sort::Fact, Sort::Move]),
            Wanted::Moves => of_sorts(Namespace::Callable, &[Sort::Move]),
            Wanted::Actions => all(Namespace::Action),
            Wanted::Rules => [all(Namespace::Rule), of_sorts(Namespace::Callable, &[Sort::Move])].concat(),
            Wanted::Modules => of_sorts(Namespace::Symbol, &[Sort::Module]),
            Wanted::Parameters => of_sorts(Namespace::Constant, &[Sort::Parameter]),
            Wanted::Symbols => all(Namespace::Symbol),
            Wanted::OptionValue => {
                [of_sorts(Namespace::Callable, &[Sort::Function, Sort::Query]), all(Namespace::Constant)]
                    .concat()
            }
            Wanted::Parts(parts) => return self.parts(parts),
            Wanted::Words(words) => {
                return words.iter().map(|word| Completion::word(word, Some(Sort::Symbol))).collect();
            }
            Wanted::Nothing => Vec::new(),
        };
        let mut items = Vec::new();
        for id in ids {
            let item = self.completion(id);
            items.push(if *wanted == Wanted::OptionValue {
                Completion { arity: None, ..item }
            } else {
                item
            });
        }
        items
    }

    /// The symbols that suit the type which the compiler expects at the cursor.
    fn symbols_for(&self, cursor: &Cursor) -> Vec<DefinitionId> {
        let heap = &self.partial.resolution.model.heap;
        let mut symbols = self.index.visible(Namespace::Symbol, cursor.viewer);
        match self.type_at(cursor.span) {
            Some(Type::Enum(declared)) => symbols.retain(|&id| {
                heap.find_symbol(&self.index[id].name)
                    .is_some_and(|symbol| declared.ordinal(symbol).is_some())
            }),
            Some(expected) if !expected.overlaps(&Type::Symbol) => symbols.clear(),
            _ => {}
        }
        symbols
    }

    /// Fields and parameters as a label or a `.` names them, each name once.
    fn parts(&self, parts: &[DefinitionId]) -> Vec<Completion> {
        let mut items: Vec<Completion> = Vec::new();
        for &part in parts {
            let name = self.index[part].bare_name();
            if !items.iter().any(|item| item.name == name) {
                items.push(Completion {
                    signature: self.signature(part),
                    ..Completion::word(name, Some(Sort::Field))
                });
            }
        }
        items
    }

    fn completion(&self, id: DefinitionId) -> Completion {
        let definition = &self.index[id];
        let is_called = matches!(
            definition.sort,
            Sort::Fact | Sort::Move | Sort::Function | Sort::Query | Sort::Action | Sort::BuiltIn
        );
        Completion {
            arity: if is_called { Some(definition.parts.len()) } else { None },
            signature: self.signature(id),
            doc: definition.doc.clone(),
            ..Completion::word(&definition.name, Some(definition.sort))
        }
    }
}
