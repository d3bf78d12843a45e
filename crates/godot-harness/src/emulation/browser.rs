//! Headless Chromium, showing a web export that is served on localhost.
//!
//! It is driven through the DevTools protocol, as JSON over a pair of pipes.

use std::collections::VecDeque;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use serde_json::{Value, json};
use tempfile::TempDir;
use tiny_http::{Header, Response, Server};

use crate::run::Process;
use crate::{Output, on_path};

/// What the page logs when the game ends, before the exit code.
pub const EXIT: &str = "@@ exit ";

/// What starts the line for an exception that nothing caught, which stops the game.
pub const CRASH: &str = "Program crashed: ";

const PATIENCE: Duration = Duration::from_secs(600);

/// Software WebGL, and no traffic but to the page.
const OPTIONS: &str = "--headless --remote-debugging-pipe --window-size=960,680 --no-first-run \
    --use-angle=swiftshader --enable-unsafe-swiftshader --disable-quic --disable-sync \
    --disable-background-networking --disable-component-update --disable-default-apps";

pub struct Browser {
    _process: Process,
    commands: ChildStdin,
    messages: Receiver<Value>,
    lines: VecDeque<String>,
    session: Option<Value>,
    sent: u64,
    server: Arc<Server>,
    _profile: TempDir,
}

impl Browser {
    /// Opens an export's page, whose game gets these arguments.
    pub fn open(page: &Path, arguments: &[String]) -> Result<Self> {
        let (server, profile) = (serve(page, arguments)?, tempfile::tempdir()?);
        // Chromium wants its pipes as descriptors 3 and 4. As root it starts only without its sandbox.
        let script = r#"[ "$(/usr/bin/id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "$@" 3<&0 4>&1 >/dev/null"#;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script, "sh"]);
        command.arg(on_path(Path::new("chromium")).context("chromium is not on PATH")?);
        command
            .args(OPTIONS.split(' '))
            .arg(format!("--user-data-dir={}", profile.path().display()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (commands, replies) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut texts = BufReader::new(replies).split(0).map_while(Result::ok);
            texts
                .try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap_or_default()))
        });
        let mut browser = Self {
            _process: Process(child),
            commands,
            messages,
            lines: VecDeque::new(),
            session: None,
            sent: 0,
            server,
            _profile: profile,
        };
        let tab = browser.ask("Target.createTarget", json!({"url": "about:blank"}))?;
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.ask("Target.attachToTarget", tab)?["sessionId"].take());
        browser.ask("Runtime.enable", json!({}))?;
        browser.load()?;
        Ok(browser)
    }

    /// Loads the page anew. What it has stored stays.
    pub fn load(&mut self) -> Result<()> {
        let address = format!("http://{}/", self.server.server_addr());
        self.ask("Page.navigate", json!({"url": address})).map(drop)
    }

    /// The next line of the page's console.
    pub fn line(&mut self) -> Result<String> {
        loop {
            match self.lines.pop_front() {
                Some(line) => return Ok(line),
                None => drop(self.receive()?),
            }
        }
    }

    /// The console's lines up to one that holds a text. Fails on an error, or if the game ends first.
    pub fn wait_for(&mut self, wanted: &str) -> Result<Output> {
        let (mut text, deadline) = (String::new(), Instant::now() + PATIENCE);
        loop {
            let line = self.line().with_context(|| text.clone())?;
            text += &format!("{line}\n");
            if line.contains(wanted) {
                return Ok(Output { text });
            }
            let has_failed = [EXIT, CRASH, "ERROR:"].iter().any(|mark| line.contains(mark));
            ensure!(
                !has_failed && Instant::now() < deadline,
                "the game did not print {wanted:?}:\n{text}"
            );
        }
    }

    /// Holds a key down for a time. It is named as in JavaScript: `ArrowLeft`.
    pub fn press(&mut self, key: &str, time: Duration) -> Result<()> {
        let event = |kind| json!({"type": kind, "key": key, "code": key});
        self.ask("Input.dispatchKeyEvent", event("rawKeyDown"))?;
        std::thread::sleep(time);
        self.ask("Input.dispatchKeyEvent", event("keyUp")).map(drop)
    }

    /// The page as a PNG file.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        let picture = self.ask("Page.captureScreenshot", json!({}))?;
        let data = picture["data"].as_str().context("there is no picture")?;
        Ok(base64::engine::general_purpose::STANDARD.decode(data)?)
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.sent += 1;
        let mut message = json!({"id": self.sent, "method": method, "params": parameters});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        write!(self.commands, "{message}\0")?;
        loop {
            let mut reply = self.receive()?;
            if reply["id"] == self.sent {
                ensure!(reply["error"].is_null(), "{method}: {}", reply["error"]);
                return Ok(reply["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let message = self.messages.recv_timeout(PATIENCE).context("Chromium is silent")?;
        let (details, text) = (&message["params"], |value: &Value| {
            let shown = value.get("value").unwrap_or(&value["description"]);
            shown.as_str().map_or_else(|| shown.to_string(), str::to_owned)
        });
        match message["method"].as_str() {
            Some("Runtime.consoleAPICalled") => {
                let parts = details["args"].as_array().into_iter().flatten();
                self.lines.push_back(Vec::from_iter(parts.map(text)).join(" "));
            }
            Some("Runtime.exceptionThrown") => {
                let exception = text(&details["exceptionDetails"]["exception"]);
                self.lines.push_back(format!("{CRASH}{exception}"));
            }
            Some("Inspector.targetCrashed") => bail!("{CRASH}the page's process has ended"),
            _ => {}
        }
        Ok(message)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Serves the page's folder. The page is Godot's own, but for the game's arguments and [`EXIT`].
fn serve(page: &Path, arguments: &[String]) -> Result<Arc<Server>> {
    let (mut html, no_arguments) = (fs::read_to_string(page)?, r#""args":[]"#);
    ensure!(html.contains(no_arguments), "{} is not Godot's page", page.display());
    if arguments.iter().any(|argument| argument == "--headless") {
        // If the canvas changed its size, the engine would read a display that it has not made.
        html = html.replace(r#""canvasResizePolicy":2"#, r#""canvasResizePolicy":0"#);
        html = html.replace("<canvas ", r#"<canvas width="0" height="0" "#);
    }
    let arguments = json!(arguments).to_string().replace('<', "\\u003c");
    let settings = format!(r#""args":{arguments},"onExit":code=>console.log("{EXIT}"+code)"#);
    let (html, page) = (html.replace(no_arguments, &settings), page.to_owned());

    let server = Arc::new(Server::http("127.0.0.1:0").map_err(anyhow::Error::from_boxed)?);
    let requests = server.clone();
    std::thread::spawn(move || {
        for request in requests.incoming_requests() {
            let name = request.url().rsplit('/').next().unwrap_or_default();
            let (kind, content) = match name.rsplit('.').next() {
                Some("") => ("text/html", Ok(html.clone().into_bytes())),
                Some("js") => ("text/javascript", fs::read(page.with_file_name(name))),
                Some("wasm") => ("application/wasm", fs::read(page.with_file_name(name))),
                _ => ("application/octet-stream", fs::read(page.with_file_name(name))),
            };
            let status = if content.is_ok() { 200 } else { 404 };
            let mut response =
                Response::from_data(content.unwrap_or_default()).with_status_code(status);
            // A page has threads only if it is isolated by the last two.
            for (name, value) in [
                ("Content-Type", kind),
                ("Cross-Origin-Opener-Policy", "same-origin"),
                ("Cross-Origin-Embedder-Policy", "require-corp"),
            ] {
                response.add_header(Header::from_bytes(name, value).expect("it is ASCII"));
            }
            // The page may have been left meanwhile.
            let _ = request.respond(response);
        }
    });
    Ok(server)
}
