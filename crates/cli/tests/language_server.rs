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

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// The ranges that renaming `fläche` from `main.tur` changes, by address.
    fn renamed(&mut self) -> Value {
        let mut changes =
            self.ask("rename", 26, json!({ "newName": "area" })).unwrap()["changes"].take();
        for edit in changes
            .as_object_mut()
            .unwrap()
            .values_mut()
            .flat_map(|edits| edits.as_array_mut().unwrap())
        {
            *edit = edit["range"].take();
        }
        changes
    }

    fn open(&mut self, name: &str, text: &str) {
        self.open_at(&self.uri(name), text);
    }

    fn open_at(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "turmeric", "version": 1, "text": text });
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
fn every_answer_follows_what_other_programs_write() {
    let mut client = Client::start();
    let shapes = client.uri("shapes.tur");
    assert_eq!(client.ask("definition", 26, json!({})).unwrap()["range"], range(2, 6, 12));
    client.write("shapes.tur", &format!("\n{SHAPES}"));
    assert_eq!(client.ask("definition", 26, json!({})).unwrap()["range"], range(3, 6, 12));
    client.write("shapes.tur", &SHAPES.replace("a square", "a tile"));
    let hover = client.ask("hover", 26, json!({})).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().ends_with("Of a tile."), "{hover}");

    // Neither the size nor the date tells of this change.
    let file = client.folder.path().join("shapes.tur");
    let date = file.metadata().unwrap().modified().unwrap();
    client.write("shapes.tur", &format!("\n{}", SHAPES.replace("a square", "a box")));
    std::fs::File::options().write(true).open(file).unwrap().set_modified(date).unwrap();
    client.write("new.tur", "(import shapes :refer [fläche])");
    let changes = client.renamed();
    assert_eq!(changes[&shapes], json!([range(1, 26, 32), range(3, 6, 12)]));
    assert_eq!(changes[client.uri("new.tur")], json!([range(0, 23, 29)]));

    client.write("shapes.tur", "(defmodule shapes)");
    client.edit(range(1, 31, 32), "3");
    while client.diagnostics("main.tur") == json!([]) {}
    client.finish();
}

#[test]
fn a_byte_order_mark_counts_only_where_the_client_sent_it() {
    let mut client = Client::start();
    let (shapes, text) = (
        client.uri("shapes.tur"),
        format!("\u{feff}{}", SHAPES.replace("\n;;; Of a square.\n", " ")),
    );
    client.write("shapes.tur", &text);
    assert_eq!(client.renamed()[&shapes], json!([range(0, 26, 32), range(0, 40, 46)]));
    assert_eq!(client.ask("definition", 26, json!({})).unwrap()["range"], range(0, 40, 46));
    client.open("shapes.tur", &text);
    assert_eq!(client.renamed()[&shapes], json!([range(0, 27, 33), range(0, 41, 47)]));
    client.finish();
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let mut client = Client::start();
    client.write("shapes.tur", &SHAPES.replacen('\n', "\r", 1));
    client.open("main.tur", &MAIN.replace("\r\n", "\r"));
    let changes = client.renamed();
    assert_eq!(changes[client.uri("main.tur")], json!([range(0, 23, 29), range(1, 24, 30)]));
    assert_eq!(changes[client.uri("shapes.tur")], json!([range(0, 26, 32), range(2, 6, 12)]));
    assert_eq!(
        client.ask("documentSymbol", 0, json!({})).unwrap()[0]["selectionRange"],
        range(1, 6, 7)
    );
    client.edit(range(1, 22, 22), "   ");
    let options = json!({ "options": { "tabSize": 2, "insertSpaces": true } });
    let edits = client.ask("formatting", 0, options).unwrap();
    assert_eq!(edits[0]["range"]["end"], json!({ "line": 2, "character": 0 }));
    assert_eq!(edits[0]["newText"], MAIN.replace("\r\n", "\n"));
    client.finish();
}

#[test]
fn an_old_revision_does_not_stand_for_its_file() {
    let mut client = Client::start();
    let (main, shapes) = (client.uri("main.tur"), client.uri("shapes.tur"));
    let revision = |uri: &str| uri.replace("file://", "git:") + "?ref=HEAD";
    client.open_at(&revision(&shapes), &format!("\n\n{SHAPES}"));
    client.open_at(&revision(&main), &format!("\n{MAIN}"));
    let expected = json!({
        &main: [range(0, 23, 29), range(1, 24, 30)],
        &shapes: [range(0, 26, 32), range(2, 6, 12)],
    });
    assert_eq!(client.renamed(), expected);

    let mut cursor = json!({ "textDocument": { "uri": revision(&main) }, "position": { "line": 2, "character": 26 } });
    let found = client.request("textDocument/definition", cursor.clone());
    assert_eq!(found, Ok(json!({ "uri": shapes, "range": range(2, 6, 12) })));
    cursor["newName"] = json!("area");
    assert!(client.request("textDocument/rename", cursor).unwrap_err().contains("only a view"));

    // Closing it leaves the unsaved text of the file in force.
    client.open("shapes.tur", &format!("\n{SHAPES}"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": revision(&shapes) } }));
    assert_eq!(client.ask("definition", 26, json!({})).unwrap()["range"], range(3, 6, 12));
    client.finish();
}

#[test]
fn a_rename_leaves_no_saved_value_behind() {
    let mut client = Client::start();
    let script = "(defgodot-script Hero :extends Node :exports ((top-speed : float 1.0))\n(defn f [] top-speed))";
    let scene = |resource: &str, rest: &str| {
        format!("[ext_resource path=\"res://{resource}\" id=\"1\"]\n{rest}\n")
    };
    client.write("main.tur", script);
    client.open("main.tur", script);
    client.write("knight.gd", "extends \"main.tur\"\n");
    client.write("knight.tscn", &scene("knight.gd", ""));
    client.write("car.tscn", &scene("shapes.tur", "top_speed = 9.0"));
    assert!(client.ask("rename", 12, json!({ "newName": "pace" })).is_ok());
    for line in ["top_speed = 2.0", "tracks/0/path = NodePath(\"Knight:top_speed\")"] {
        client.write("level.tscn", &scene("knight.tscn", line));
        let refusal = client.ask("rename", 12, json!({ "newName": "pace" })).unwrap_err();
        assert!(refusal.contains("res://level.tscn:2"), "{refusal}");
    }
    let past_a_source_file = format!("top_speed = 2.0\nmesh = \"{}\"", "0".repeat(17 << 20));
    client.write("level.tscn", &scene("knight.tscn", &past_a_source_file));
    let refusal = client.ask("rename", 12, json!({ "newName": "pace" })).unwrap_err();
    assert!(refusal.contains("res://level.tscn:2"), "{refusal}");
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

/// VS Code writes a drive as `c%3A`, and other clients as `C:`.
#[cfg(windows)]
#[test]
fn a_file_is_one_file_however_its_drive_is_written() {
    let mut client = Client::start();
    let usual = client.uri("shapes.tur");
    let (drive, rest) = usual.strip_prefix("file:///").unwrap().split_once(':').unwrap();
    let other = format!("file:///{}%3A{rest}", drive.to_lowercase());
    let changed = SHAPES.replace("[side : int]", "[side : cstr]").replace("(* side side)", "1");
    client.open_at(&other, &changed.replace('\n', "\r\n"));
    assert_eq!(client.diagnostics("main.tur")[0]["range"], range(1, 31, 32));
    let edited = client.renamed();
    assert_eq!(edited.as_object().unwrap().len(), 2, "{edited}");
    assert_eq!(edited[&other][1], range(2, 6, 12));
    client.finish();
}

#[test]
fn warnings_follow_scenes_and_the_scripts_in_them() {
    let mut client = Client::start();
    let scene = |child: &str| {
        format!(
            "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://yard.tur\" id=\"1\"]\n\
             [ext_resource type=\"Script\" path=\"res://dog.tur\" id=\"2\"]\n\
             [node name=\"Yard\" type=\"Node\"]\nscript = ExtResource(\"1\")\n\
             [node name=\"{child}\" type=\"Node\" parent=\".\"]\nscript = ExtResource(\"2\")\n"
        )
    };
    let yard = "(defgodot-script Yard :extends Node\n  (defn f [] ($Dog.bark)))";
    let dog = |method: &str| format!("(defgodot-script Dog :extends Node (defn {method} [] nil))");
    client.write("yard.tscn", &scene("Dog"));
    client.write("yard.tur", yard);
    client.write("dog.tur", &dog("bark"));
    client.open("yard.tur", yard);
    assert_eq!(client.diagnostics("yard.tur"), json!([]));
    let mut codes_after = |change: &dyn Fn(&mut Client)| {
        change(&mut client);
        let all = client.diagnostics("yard.tur");
        Vec::from_iter(
            all.as_array()
                .unwrap()
                .iter()
                .map(|it| (it["code"].clone(), it["range"]["start"]["line"].clone())),
        )
    };
    let unsaved = |client: &mut Client| client.open("dog.tur", &dog("growl"));
    assert_eq!(codes_after(&unsaved), [(json!("missing-member"), json!(1))]);
    let renamed = |client: &mut Client| {
        client.write("yard.tscn", &scene("Hound"));
        client.notify("$/setTrace", json!({ "value": "off" }));
    };
    assert_eq!(codes_after(&renamed), [(json!("missing-node"), json!(1))]);
}
