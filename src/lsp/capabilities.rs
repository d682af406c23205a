//! What the server says that it can do, and the protocol's numbers for the sorts of name.

use serde_json::{Value as Json, json};

use crate::analysis::{Highlight, Sort};

pub(super) const RUN_TEST: &str = "gatta.runTest";

const TOKEN_TYPES: [&str; 14] = [
    "comment",
    "keyword",
    "number",
    "string",
    "struct",
    "function",
    "method",
    "event",
    "namespace",
    "variable",
    "enum",
    "enumMember",
    "property",
    "type",
];
const TOKEN_MODIFIERS: [&str; 4] = ["declaration", "readonly", "documentation", "defaultLibrary"];

pub(super) fn capabilities() -> Json {
    /// Each change sends the whole text.
    const FULL: u8 = 1;
    json!({
        "textDocumentSync": { "openClose": true, "change": FULL, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": ["?", "."] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentFormattingProvider": true,
        "codeActionProvider": true,
        "codeLensProvider": {},
        "executeCommandProvider": { "commands": [RUN_TEST] },
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
        },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

/// The index of a token's type, and the set of its modifiers.
pub(super) fn semantic_token(highlight: Highlight) -> [usize; 2] {
    let (name, modifiers) = match highlight {
        Highlight::Comment { is_doc } => ("comment", [false, false, is_doc, false]),
        Highlight::Keyword => ("keyword", [false; 4]),
        Highlight::Number => ("number", [false; 4]),
        Highlight::String => ("string", [false; 4]),
        Highlight::Name { sort, is_declaration, is_built_in } => (
            token_type(sort),
            [is_declaration, matches!(sort, Sort::Constant | Sort::Parameter), false, is_built_in],
        ),
    };
    let mut bits = 0;
    for (bit, is_set) in modifiers.into_iter().enumerate() {
        bits |= usize::from(is_set) << bit;
    }
    [TOKEN_TYPES.iter().position(|&known| known == name).expect("the legend has every type"), bits]
}

fn token_type(sort: Sort) -> &'static str {
    match sort {
        Sort::Fact | Sort::Move => "struct",
        Sort::Function | Sort::Query | Sort::BuiltIn => "function",
        Sort::Action => "method",
        Sort::Rule => "event",
        Sort::Module => "namespace",
        Sort::Constant | Sort::Parameter | Sort::Variable => "variable",
        Sort::Enum => "enum",
        Sort::Symbol => "enumMember",
        Sort::Field => "property",
        Sort::Type => "type",
    }
}

/// A `CompletionItemKind`. `None` is a keyword.
pub(super) fn completion_kind(sort: Option<Sort>) -> u8 {
    match sort {
        Some(Sort::Action) => 2,
        Some(Sort::Function | Sort::Query | Sort::BuiltIn) => 3,
        Some(Sort::Field) => 5,
        Some(Sort::Variable) => 6,
        Some(Sort::Module) => 9,
        Some(Sort::Enum) => 13,
        None => 14,
        Some(Sort::Symbol) => 20,
        Some(Sort::Constant | Sort::Parameter) => 21,
        Some(Sort::Fact | Sort::Move) => 22,
        Some(Sort::Rule) => 23,
        Some(Sort::Type) => 25,
    }
}

/// A `SymbolKind`. `None` is a declaration that makes no name.
pub(super) fn symbol_kind(sort: Option<Sort>) -> u8 {
    match sort {
        Some(Sort::Module) => 2,
        Some(Sort::Action) => 6,
        Some(Sort::Field) => 8,
        Some(Sort::Enum) => 10,
        Some(Sort::Function | Sort::Query | Sort::BuiltIn) => 12,
        Some(Sort::Variable) => 13,
        Some(Sort::Constant | Sort::Parameter) => 14,
        None | Some(Sort::Type) => 19,
        Some(Sort::Symbol) => 22,
        Some(Sort::Fact | Sort::Move) => 23,
        Some(Sort::Rule) => 24,
    }
}
