//! `gdtur lsp`, spoken to over its standard streams.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

const SHAPES: &str = "(defmodule shapes (export fläche)\n;;; Of a square.\n(defn fläche [side : int] : int (* side side)))\n";

/// The emoji is two UTF-16 units and four bytes, so a mistake in either shifts what follows it.
const MAIN: &str = "(import shapes :refer [fläche])\r\n(defn f [] (print \"😀\" (fläche 2)))\r\n";

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Client {
    /// A session in a project, with `main.tur` open.
    fn start() -> Self {
        let folder = TempDir::with_prefix("spiel ä ").unwrap();
        for (name, text) in [("project.godot", ""), ("shapes.tur", SHAPES)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_gdtur"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client =
            Self { replies: BufReader::new(server.stdout.take().unwrap()), server, folder };
        let greeting = client.request("initialize", json!({ "capabilities": {} })).unwrap();
        assert_eq!(greeting["capabilities"]["renameProvider"], true);
        client.notify("initialized", json!({}));
        client.open("main.tur", MAIN);
        assert_eq!(client.diagnostics("main.tur"), json!([]));
        client
    }

    fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path().join(name)).unwrap().into()
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.replies).unwrap().unwrap()
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// Asks about a column of the second line of `main.tur`.
    fn ask(&mut self, method: &str, character: u32, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.uri("main.tur") });
        params["position"] = json!({ "line": 1, "character": character });
        self.request(&format!("textDocument/{method}"), params)
    }

    fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "turmeric", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn edit(&mut self, range: Value, text: &str) {
        let document = json!({ "uri": self.uri("main.tur"), "version": 2 });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    fn diagnostics(&mut self, name: &str) -> Value {
        loop {
            if let Message::Notification(note) = self.receive()
                && note.params["uri"] == self.uri(name)
            {
                return note.params["diagnostics"].clone();
            }
        }
    }

    fn finish(mut self) {
        assert_eq!(self.request("shutdown", Value::Null), Ok(Value::Null));
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_follow_edits_here_and_in_imported_modules() {
    let mut client = Client::start();
    client.edit(range(1, 31, 32), "größe");
    assert_eq!(client.diagnostics("main.tur")[0]["range"], range(1, 31, 36));
    client.edit(range(1, 31, 36), "3");
    assert_eq!(client.diagnostics("main.tur"), json!([]));

    client.open(
        "shapes.tur",
        &SHAPES.replace("[side : int]", "[side : cstr]").replace("(* side side)", "1"),
    );
    assert_eq!(client.diagnostics("main.tur")[0]["range"], range(1, 31, 32));
    client.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": client.uri("shapes.tur") } }),
    );
    assert_eq!(client.diagnostics("main.tur"), json!([]));
    client.finish();
}

#[test]
fn navigates_and_renames_across_files() {
    let mut client = Client::start();
    let (main, shapes) = (client.uri("main.tur"), client.uri("shapes.tur"));
    let hover = client.ask("hover", 24, json!({})).unwrap();
    assert_eq!(
        hover["contents"]["value"],
        "```turmeric\nfläche [side : int] : int\n```\n\nOf a square."
    );
    assert_eq!(hover["range"], range(1, 24, 30));
    assert_eq!(
        client.ask("definition", 26, json!({})),
        Ok(json!({ "uri": shapes, "range": range(2, 6, 12) }))
    );

    let uses = client
        .ask("references", 26, json!({ "context": { "includeDeclaration": false } }))
        .unwrap();
    let place = |uri, range| json!({ "uri": uri, "range": range });
    assert_eq!(
        uses,
        json!([
            place(&main, range(0, 23, 29)),
            place(&main, range(1, 24, 30)),
            place(&shapes, range(0, 26, 32))
        ])
    );

    let edit = |range| json!({ "range": range, "newText": "area" });
    let changes = &client.ask("rename", 26, json!({ "newName": "area" })).unwrap()["changes"];
    assert_eq!(changes[&main], json!([edit(range(0, 23, 29)), edit(range(1, 24, 30))]));
    assert_eq!(changes[&shapes], json!([edit(range(0, 26, 32)), edit(range(2, 6, 12))]));
    assert_eq!(
        client.ask("rename", 26, json!({ "newName": "1" })),
        Err("`1` cannot be used as a name".into())
    );

    let library = client.ask("definition", 13, json!({})).unwrap();
    let copy = Url::parse(library["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    let line = library["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(std::fs::read_to_string(copy).unwrap().lines().nth(line).unwrap().contains("print"));
    client.finish();
}

#[test]
fn completes_hints_outlines_and_formats() {
    let mut client = Client::start();
    let items = client.ask("completion", 27, json!({})).unwrap();
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == "fläche").unwrap();
    assert_eq!(item["textEdit"], json!({ "range": range(1, 24, 27), "newText": "fläche" }));

    let help = client.ask("signatureHelp", 31, json!({})).unwrap();
    assert_eq!(help["signatures"][0]["parameters"], json!([{ "label": [8, 18] }]));
    assert_eq!(help["activeParameter"], 0);
    assert_eq!(
        client.ask("documentSymbol", 0, json!({})).unwrap()[0]["selectionRange"],
        range(1, 6, 7)
    );

    let options = json!({ "options": { "tabSize": 4, "insertSpaces": false } });
    assert_eq!(client.ask("formatting", 0, options.clone()), Ok(json!([])));
    client.edit(range(1, 22, 22), "   ");
    assert_eq!(client.ask("formatting", 0, options).unwrap()[0]["newText"], MAIN);
    client.finish();
}

#[test]
fn bad_requests_get_errors_and_the_session_goes_on() {
    let mut client = Client::start();
    assert_eq!(
        client.request("textDocument/colour", json!({})),
        Err("`textDocument/colour` is not supported".into())
    );
    assert!(client.request("textDocument/hover", json!({})).unwrap_err().contains("missing field"));
    assert_eq!(client.ask("hover", 9999, json!({})), Ok(Value::Null));
    client.finish();
}
