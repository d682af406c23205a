//! Answers a request about one document. The file is analysed afresh each time, so no answer is stale.

use serde_json::{Map, Value as Json, json};

use super::capabilities::{completion_kind, semantic_token, symbol_kind};
use super::diagnostics::test_command;
use super::protocol::Question;
use super::server::{Document, Server};
use crate::analysis::{Analysis, EditorText, OutlineEntry, Position, TextRange};
use crate::source::{Error, Result};
use crate::syntax::format_text;

/// One request, with what its answer is worked out from.
pub(super) struct Request<'a> {
    server: &'a Server,
    question: &'a Question,
    document: &'a Document,
    analysis: Analysis,
    /// The position that is asked about, in the source.
    offset: usize,
}

pub(super) type Handler = fn(&Request) -> Result<Json>;

pub(super) fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "hover" => hover,
        "completion" => completion,
        "signatureHelp" => signature_help,
        "definition" => definition,
        "references" => references,
        "documentHighlight" => document_highlight,
        "documentSymbol" => document_symbols,
        "prepareRename" => prepare_rename,
        "rename" => rename,
        "formatting" => formatting,
        "codeAction" => code_actions,
        "codeLens" => code_lenses,
        "semanticTokens/full" => semantic_tokens,
        _ => return None,
    })
}

impl<'a> Request<'a> {
    pub fn new(server: &'a Server, question: &'a Question) -> Result<Self> {
        let uri = &question.text_document.uri;
        let document =
            server.documents.get(uri).ok_or_else(|| Error::usage(format!("`{uri}` is not open")))?;
        if document.may_be_stale {
            return Err(Error::usage(
                "a message from the editor could not be read; edit this file to send it again",
            ));
        }
        let analysis = server.workspace.analyse(&document.origin)?;
        Ok(Self {
            server,
            question,
            document,
            analysis,
            offset: document.editor_text.offset(question.position),
        })
    }

    fn range(&self, range: std::ops::Range<usize>) -> TextRange {
        self.document.editor_text.range(range)
    }
}

fn markdown(text: &str) -> Json {
    json!({ "kind": "markdown", "value": text })
}

fn hover(request: &Request) -> Result<Json> {
    let Some(hover) = request.analysis.hover(request.offset) else { return Ok(Json::Null) };
    // A string in the code may hold backticks of its own.
    let mut fence = "```".to_owned();
    while hover.code.contains(&fence) {
        fence.push('`');
    }
    let text = format!("{fence}gatta\n{}\n{fence}\n{}", hover.code, hover.doc);
    Ok(json!({ "contents": markdown(text.trim_end()), "range": request.range(hover.range) }))
}

fn completion(request: &Request) -> Result<Json> {
    let completions = request.server.workspace.completions(&request.analysis, request.offset)?;
    let range = request.range(completions.range);
    let mut items = Vec::new();
    for (rank, item) in completions.items.into_iter().enumerate() {
        items.push(json!({
            "label": item.text.trim_end(),
            "kind": completion_kind(item.sort),
            "detail": item.signature,
            "documentation": markdown(&item.doc),
            "filterText": item.name,
            "sortText": format!("{rank:05}"),
            "textEdit": { "range": range, "newText": item.text },
        }));
    }
    Ok(items.into())
}

fn signature_help(request: &Request) -> Result<Json> {
    let Some(signature) = request.analysis.signature_at(request.offset) else { return Ok(Json::Null) };
    let mut label = format!("{}(", signature.name);
    let mut parameters = Vec::new();
    for parameter in &signature.parameters {
        if !parameters.is_empty() {
            label += ", ";
        }
        let start = label.encode_utf16().count();
        label += parameter;
        parameters.push(json!({ "label": [start, label.encode_utf16().count()] }));
    }
    Ok(json!({
        "signatures": [{ "label": label + ")", "documentation": markdown(&signature.doc), "parameters": parameters }],
        "activeParameter": signature.active,
    }))
}

fn definition(request: &Request) -> Result<Json> {
    Ok(request.server.locations(&request.analysis.definitions(request.offset)).into())
}

fn references(request: &Request) -> Result<Json> {
    let mut places = request.server.workspace.references(&request.analysis, request.offset);
    places.retain(|place| request.question.context.include_declaration || !place.is_declaration);
    Ok(request.server.locations(&places).into())
}

fn document_highlight(request: &Request) -> Result<Json> {
    let places = request.analysis.own_references(request.offset);
    Ok(places.into_iter().map(|place| json!({ "range": request.range(place.range) })).collect())
}

fn document_symbols(request: &Request) -> Result<Json> {
    Ok(symbols(request.analysis.outline(), &request.document.editor_text))
}

fn symbols(entries: Vec<OutlineEntry>, text: &EditorText) -> Json {
    let mut list = Vec::new();
    for entry in entries {
        list.push(json!({
            "name": entry.name,
            "detail": entry.detail,
            "kind": symbol_kind(entry.sort),
            "range": text.range(entry.range),
            "selectionRange": text.range(entry.name_range),
            "children": symbols(entry.children, text),
        }));
    }
    list.into()
}

fn prepare_rename(request: &Request) -> Result<Json> {
    Ok(json!(request.range(request.analysis.renamable(request.offset)?)))
}

fn rename(request: &Request) -> Result<Json> {
    let server = request.server;
    let mut changes = Map::new();
    for (origin, edits) in
        server.workspace.rename(&request.analysis, request.offset, &request.question.new_name)?
    {
        let text = server.workspace.editor_text(&origin)?;
        let uri =
            server.uri_of(&origin).ok_or_else(|| Error::usage(format!("`{origin}` cannot be changed")))?;
        if server.documents.get(&uri).is_some_and(|document| document.may_be_stale) {
            return Err(Error::usage(format!("edit `{origin}` first, so that the editor sends it again")));
        }
        let edits =
            edits.into_iter().map(|(range, name)| json!({ "range": text.range(range), "newText": name }));
        changes.insert(uri, edits.collect());
    }
    Ok(json!({ "changes": changes }))
}

/// A file that does not parse is left as it is. Its errors are shown already.
fn formatting(request: &Request) -> Result<Json> {
    let document = request.document;
    let Ok(formatted) = format_text(&document.origin.to_string(), &document.text) else {
        return Ok(Json::Null);
    };
    if formatted == document.text {
        return Ok(json!([]));
    }
    let range = TextRange { start: Position::default(), end: document.editor_text.end() };
    Ok(json!([{ "range": range, "newText": formatted }]))
}

pub(super) fn code_actions(request: &Request) -> Result<Json> {
    Ok(request.server.code_actions(request.question, request.document, &request.analysis))
}

fn code_lenses(request: &Request) -> Result<Json> {
    let mut lenses = Vec::new();
    for (name, range) in request.analysis.tests() {
        let command = test_command(&request.question.text_document.uri, name);
        lenses.push(json!({ "range": request.range(range.start..range.start), "command": command }));
    }
    Ok(lenses.into())
}

/// Each token is five numbers, and its position is given from that of the token before it.
fn semantic_tokens(request: &Request) -> Result<Json> {
    let mut data = Vec::new();
    let mut last = Position::default();
    for (range, highlight) in request.analysis.highlights() {
        let TextRange { start, end } = request.range(range);
        if start.line != last.line {
            last.character = 0;
        }
        data.extend([
            start.line - last.line,
            start.character - last.character,
            end.character - start.character,
        ]);
        data.extend(semantic_token(highlight));
        last = start;
    }
    Ok(json!({ "data": data }))
}
