//! The studio's guards, over plain HTTP. `web/tests/` has the tests that need a browser.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

const GREETING: &str = "rule greet { then print \"hello\" }";

struct Studio {
    server: Child,
    host: String,
    token: String,
    /// Holds `secret.rules`, and the folder `inside`, in which the server runs.
    folder: Folder,
}

impl Studio {
    fn start(flags: &str) -> Self {
        let folder = Folder::with(&[("secret.rules", "classified nonsense")]);
        let inside = folder.path().join("inside");
        fs::create_dir(&inside).unwrap();
        fs::write(inside.join("a.rules"), GREETING).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatta"));
        command.args(["studio", "--no-open"]).args(flags.split_whitespace()).current_dir(inside);
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        assert!(host.starts_with("127.0.0.1:") && token.len() == 32, "{address}");
        Self { server, host: host.to_owned(), token: token.to_owned(), folder }
    }

    /// Returns the status and the body.
    fn fetch(&self, request_line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let request = format!(
            "{request_line} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let response = std::io::read_to_string(stream).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn ask(&self, request: Value) -> Value {
        let request_line = format!("POST /api?token={}", self.token);
        let host = format!("Host: {}", self.host);
        serde_json::from_str(&self.fetch(&request_line, &host, &request.to_string()).1).unwrap()
    }

    fn open(&self, main: &str, text: Option<&str>) -> Value {
        let edits: Value = text.map_or(json!({}), |text| json!({ main: text }));
        self.ask(json!({ "do": "open", "setup": { "main": main, "seed": "1", "edits": edits } }))
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

fn error(reply: &Value) -> &str {
    reply["errors"][0]["message"].as_str().unwrap_or_default()
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let studio = Studio::start("");
    let token = &studio.token;
    let own = format!("Host: {}", studio.host);
    let status = |request_line: &str, headers: &str| studio.fetch(request_line, headers, "").0;
    assert_eq!(status(&format!("GET /?token={token}"), &own), 200);
    assert_eq!(
        status(&format!("POST /api?token={token}"), &format!("{own}\r\nOrigin: http://{}", studio.host)),
        200
    );
    for request_line in [
        "GET /",
        "GET /?token=",
        "GET /?ticket=",
        "POST /api",
        &format!("POST /api?token={}", "0".repeat(32)),
    ] {
        assert_eq!(status(request_line, &own), 403, "{request_line}");
    }
    for headers in [
        "Host: example.invalid".to_owned(),
        format!("{own}\r\nOrigin: http://example.invalid"),
        format!("{own}\r\nOrigin: null"),
    ] {
        assert_eq!(status(&format!("POST /api?token={token}"), &headers), 403, "{headers}");
    }
    assert_eq!(status(&format!("GET /a.rules?token={token}"), &own), 404);
}

#[test]
fn nothing_outside_the_folder_is_read_or_written() {
    let studio = Studio::start("");
    let outer = studio.folder.path();
    let mut names =
        vec!["../secret.rules".to_owned(), "../new.rules".to_owned(), "no/../../secret.rules".to_owned()];
    names.push(outer.join("secret.rules").display().to_string());
    #[cfg(unix)]
    for (link, target, name) in [
        ("link.rules", "secret.rules", "link.rules"),
        ("up", "", "up/new.rules"),
        ("broken.rules", "new.rules", "broken.rules"),
    ] {
        std::os::unix::fs::symlink(outer.join(target), outer.join("inside").join(link)).unwrap();
        names.push(name.to_owned());
    }
    for name in &names {
        let replies = [
            studio.open(name, None),
            studio.open("a.rules", Some(&format!("use {name:?}"))),
            studio.open("a.rules", Some(&format!("policy for {name:?}"))),
            studio.ask(json!({ "do": "open", "setup": { "main": "a.rules", "seed": "1", "facts": [name] } })),
            studio
                .ask(json!({ "do": "open", "setup": { "main": "tictactoe", "seed": "1", "seats": [name] } })),
            studio.ask(json!({ "do": "save", "name": name, "text": "", "base": "classified nonsense" })),
        ];
        let read = studio.ask(json!({ "do": "read", "names": [name], "follows_names": true }));
        assert_eq!(read, json!({ "documents": [] }), "{name}");
        let copy =
            json!({ "do": "save", "name": "copy.rules", "text": "use \"secret.rules\"", "original": name });
        assert_eq!(studio.ask(copy)["copied"], json!([]), "{name}");
        fs::remove_file(outer.join("inside/copy.rules")).unwrap();
        for reply in replies {
            assert!(error(&reply).contains("outside the folder"), "{name}: {reply}");
            assert!(!reply.to_string().contains("classified"), "{name}: {reply}");
        }
    }
    assert_eq!(fs::read_to_string(outer.join("secret.rules")).unwrap(), "classified nonsense");
    assert!(!outer.join("new.rules").exists());
}

#[test]
fn saving_replaces_only_what_the_page_has_seen() {
    let studio = Studio::start("");
    let save = |name: &str, base: Option<&str>| {
        studio.ask(json!({ "do": "save", "name": name, "text": "// new", "base": base }))
    };
    assert!(error(&save("a.rules", None)).contains("is there already"));
    assert!(error(&save("a.rules", Some("// older"))).contains("changed by something else"));
    assert!(error(&save(".profile", None)).contains("only `.rules`"));
    let text = || fs::read_to_string(studio.folder.path().join("inside/a.rules")).unwrap();
    assert_eq!(text(), GREETING);
    assert_eq!(save("a.rules", Some(GREETING)), json!({}));
    assert_eq!(text(), "// new");
    fs::write(studio.folder.path().join("inside/a.rules"), "// old\r\n").unwrap();
    studio.ask(json!({ "do": "save", "name": "a.rules", "text": "// new\n", "base": "// old\n" }));
    assert_eq!(text(), "// new\r\n");
}

#[test]
fn a_request_that_never_ends_is_stopped_and_the_run_is_kept() {
    let studio = Studio::start("--max-seconds 3 --max-steps 1000000000000000");
    let recipe = studio.open("a.rules", None)["recipe"].clone();
    let endless =
        "fn slow(?n) { if ?n == 0 { 1 } else { slow(?n - 1) + slow(?n - 1) } } init { print slow(60) }";
    assert!(error(&studio.open("a.rules", Some(endless))).contains("more than 3 seconds"));
    assert_eq!(
        studio.ask(json!({ "do": "go", "cycle": 1, "recipe": recipe }))["frame"]["printed"],
        json!(["hello"])
    );
}

#[test]
fn a_wrong_start_is_refused_before_serving() {
    let folder = Folder::with(&[]);
    assert!(
        folder.gatta("studio absent.rules human --no-open").error(1).contains("cannot read `absent.rules`")
    );
    assert!(folder.gatta("studio tictactoe blok --no-open").error(2).contains("did you mean `block`"));
}

#[test]
fn a_failed_run_is_exported_and_no_other_file_is_replaced() {
    let rules = "rule divide { then print div(1, len(collect(?n for ?n in 1..1, ?n > random([1])))) }";
    let folder = Folder::with(&[("a.rules", rules)]);
    folder.gatta("run a.rules --html a.html").error(1);
    assert!(fs::read_to_string(folder.path().join("a.html")).unwrap().contains("by zero"));
    assert!(folder.gatta("run a.rules --html a.rules").error(2).contains("is not a web page"));
    assert_eq!(fs::read_to_string(folder.path().join("a.rules")).unwrap(), rules);
}

#[test]
fn the_page_is_given_the_keywords() {
    let folder = Folder::with(&[("a.rules", GREETING)]);
    folder.gatta("run a.rules --html a.html");
    let page = folder.read("a.html");
    let (_, after) = page.split_once("data-keywords=\"").unwrap();
    let (keywords, _) = after.split_once('"').unwrap();
    assert!(keywords.split(' ').any(|keyword| keyword == "rule"), "{keywords}");
}

#[test]
fn a_reply_holds_only_what_a_humans_seat_sees() {
    let studio = Studio::start("");
    let setup = json!({
        "main": "kuhn.rules",
        "seed": "1",
        "edits": { "kuhn.rules": include_str!("../../examples/kuhn.rules") },
        "moves": "deal(first, jack) deal(second, king)",
    });
    let recipe = &studio.ask(json!({ "do": "open", "setup": setup }))["recipe"];
    let shown = |view: Value| {
        let mut reply = studio.ask(json!({ "do": "go", "cycle": 2, "recipe": recipe, "view": view }));
        // The setup is the page's own.
        reply["recipe"]["setup"].take();
        reply.to_string()
    };
    let seen = shown(json!("human"));
    assert!(seen.contains("card(first, jack)") && !seen.contains("king") && !seen.contains("deal"), "{seen}");
    assert!(!shown(json!({ "seat": 1 })).contains("jack"));
    assert!(shown(json!("everything")).contains("card(second, king)"));

    let why = studio.ask(json!({ "do": "why", "text": "card(second, _)", "recipe": recipe }));
    assert!(error(&why).contains("first does not see"), "{why}");
    let players = &studio.ask(json!({ "do": "match", "games": 21, "recipe": recipe }))["match"]["players"];
    assert!(players[0]["payoff"][0].as_f64() > players[1]["payoff"][0].as_f64(), "{players}");
}
