//! The language server's handling of the protocol. `editors/` tests its answers with a real editor.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request, RequestId, ResponseError};
use serde_json::{Value, json};

use crate::support::Folder;

const URI: &str = "untitled:Untitled-1";

struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: Folder,
}

impl Client {
    fn start() -> Self {
        let folder = Folder::with(&[]);
        let mut server = Command::new(env!("CARGO_BIN_EXE_gatta"))
            .args(["lsp", "--stdio", "--max-steps", "1000000000000000"])
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { output: BufReader::new(server.stdout.take().unwrap()), server, folder }
    }

    fn initialised() -> Self {
        let mut client = Self::start();
        client.ask("initialize", json!({ "capabilities": {} })).unwrap();
        client
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters));
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(RequestId::from(1), method.to_owned(), parameters));
        loop {
            if let Message::Response(response) = Message::read(&mut self.output).unwrap().unwrap() {
                return response.response_result;
            }
        }
    }

    fn notification(&mut self, method: &str) -> Value {
        loop {
            match Message::read(&mut self.output).unwrap().unwrap() {
                Message::Notification(notification) if notification.method == method => {
                    return notification.params;
                }
                _ => {}
            }
        }
    }

    fn set_text(&mut self, version: i32, text: &str) {
        let document = json!({ "uri": URI, "version": version });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    fn hover(&mut self, line: usize, character: usize) -> Result<Value, ResponseError> {
        let position = json!({ "line": line, "character": character });
        self.ask("textDocument/hover", json!({ "textDocument": { "uri": URI }, "position": position }))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn a_wrong_request_is_refused_and_the_exit_status_tells_of_a_shutdown() {
    let mut client = Client::start();
    assert_eq!(client.hover(0, 0).unwrap_err().code, -32002);
    client.ask("initialize", json!({ "capabilities": {} })).unwrap();
    assert_eq!(client.ask("textDocument/moniker", json!({})).unwrap_err().code, -32601);
    assert_eq!(client.ask("textDocument/hover", json!({ "position": 1 })).unwrap_err().code, -32602);
    assert!(client.hover(0, 0).unwrap_err().message.contains("is not open"));
    assert_eq!(client.ask("shutdown", Value::Null).unwrap(), Value::Null);
    client.tell("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));

    let mut abandoned = Client::initialised();
    assert_eq!(abandoned.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_text_that_was_never_saved_is_checked_at_its_own_places() {
    let mut client = Client::initialised();
    client.set_text(7, "\u{feff}fact cafe\u{301}(a)\r\ninit { /* 😀 */ cafe\u{301}(1), tea() }\r\n");
    let published = client.notification("textDocument/publishDiagnostics");
    assert_eq!(published["version"], 7);
    let range = json!({ "start": { "line": 1, "character": 26 }, "end": { "line": 1, "character": 29 } });
    assert_eq!(published["diagnostics"][0]["range"], range);
    assert_eq!(client.hover(1, 17).unwrap()["range"]["end"]["character"], 21);
    assert_eq!(client.hover(99, 99).unwrap(), Value::Null);
    assert_eq!(client.folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_constant_that_never_ends_holds_up_no_answer_and_no_later_check() {
    let mut client = Client::initialised();
    client.set_text(
        1,
        "fn fib(?n) { if ?n < 2 { 1 } else { fib(?n - 1) + fib(?n - 2) } }\nconst BIG = fib(90)",
    );
    let place = json!({ "line": 0, "character": 0 });
    let question = json!({ "textDocument": { "uri": URI }, "range": { "start": place, "end": place } });
    client.send(Request::new(RequestId::from(2), "textDocument/codeAction".to_owned(), question));
    assert!(client.hover(1, 13).unwrap()["contents"]["value"].as_str().unwrap().contains("fn fib(?n)"));
    client.set_text(2, "const BIG = 1");
    assert_eq!(client.notification("textDocument/publishDiagnostics")["version"], 2);
}

#[test]
fn after_a_message_that_cannot_be_read_no_answer_is_given_from_the_old_text() {
    let mut client = Client::initialised();
    client.set_text(1, "const A = 1");
    let body = r#"{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"text":"\ud83d"}}"#;
    write!(client.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    assert!(
        client.notification("window/showMessage")["message"].as_str().unwrap().contains("broken character")
    );
    assert!(client.hover(0, 6).unwrap_err().message.contains("edit this file"));
    client.set_text(2, "const B = 2");
    assert!(client.hover(0, 6).unwrap()["contents"]["value"].as_str().unwrap().contains("B: int = 2"));
}
