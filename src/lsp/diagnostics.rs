//! Publishes a document's problems and the failures of its tests, and offers what can be done about them.

use std::io;
use std::slice;

use serde_json::{Value as Json, json};

use super::capabilities::RUN_TEST;
use super::protocol::Question;
use super::server::{Document, MessageType, Server, notify, show_message};
use crate::analysis::{Analysis, Problem};
use crate::load::Origin;
use crate::testing::TestResult;

impl Server {
    pub fn publish(&self, uri: &str) -> io::Result<()> {
        let Some(document) = self.documents.get(uri) else { return Ok(()) };
        let problems = document.problems.iter().chain(document.test_failures.values()).flatten();
        let diagnostics: Vec<Json> = problems.map(|problem| self.diagnostic(document, problem)).collect();
        notify(
            "textDocument/publishDiagnostics",
            json!({ "uri": uri, "version": document.version, "diagnostics": diagnostics }),
        )
    }

    fn diagnostic(&self, document: &Document, problem: &Problem) -> Json {
        let mut related = Vec::new();
        for (place, message) in &problem.related {
            for location in self.locations(slice::from_ref(place)) {
                related.push(json!({ "location": location, "message": message }));
            }
        }
        let mut diagnostic = json!({
            "range": document.editor_text.range(problem.range.clone()),
            "severity": if problem.is_error { 1 } else { 2 },
            "source": "gatta",
            "message": problem.message,
            "relatedInformation": related,
        });
        if let Some(lint) = problem.lint {
            diagnostic["code"] = lint.into();
        }
        diagnostic
    }

    /// The fixes of the problems on the lines that are asked about, and the running of a test that holds them.
    pub fn code_actions(&self, question: &Question, document: &Document, analysis: &Analysis) -> Json {
        let Some(asked) = question.range else { return json!([]) };
        if matches!(document.origin, Origin::Bundle(_)) {
            return json!([]);
        }
        let uri = &question.text_document.uri;
        let is_asked = |range| {
            let range = document.editor_text.range(range);
            range.start.line <= asked.end.line && asked.start.line <= range.end.line
        };
        let only = question.context.only.as_ref();
        let problems = match &document.problems {
            _ if only.is_some_and(|kinds| !kinds.iter().any(|kind| kind == "quickfix")) => Vec::new(),
            problems => problems.clone().unwrap_or_default(),
        };
        let line_break = if document.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut actions = Vec::new();
        for problem in problems.iter().filter(|problem| is_asked(problem.range.clone())) {
            for fix in &problem.fixes {
                let range = document.editor_text.range(fix.range.clone());
                let edit = json!({ "range": range, "newText": fix.text.replace('\n', line_break) });
                actions.push(json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "diagnostics": [self.diagnostic(document, problem)],
                    "edit": { "changes": { uri: [edit] } },
                }));
            }
        }
        // Some editors have no code lenses.
        for (name, range) in analysis.tests() {
            if only.is_none() && is_asked(range) {
                actions.push(test_command(uri, name));
            }
        }
        actions.into()
    }

    /// Says how a test went. If it failed, and the text is still the same, the failures become diagnostics.
    pub fn report_tests(&mut self, uri: &str, is_current: bool, results: &[TestResult]) -> io::Result<Json> {
        let mut replies = Vec::new();
        for result in results {
            replies.push(
                json!({ "name": result.name, "passed": result.passed(), "output": result.to_string() }),
            );
            match result.failures.first() {
                None => show_message(MessageType::Info, &format!("passed: {}", result.name))?,
                Some(first) => show_message(
                    MessageType::Error,
                    &format!("failed: {}: {}", result.name, first.message()),
                )?,
            }
            if is_current
                && let Some(document) = self.documents.get_mut(uri)
                && let Ok(analysis) = self.workspace.analyse(&document.origin)
            {
                let problems = analysis.test_failures(result);
                document.test_failures.insert(result.location.to_string(), problems);
            }
        }
        if is_current {
            self.publish(uri)?;
        }
        Ok(replies.into())
    }
}

pub(super) fn test_command(uri: &str, name: &str) -> Json {
    json!({ "title": "Run test", "command": RUN_TEST, "arguments": [uri, name] })
}
