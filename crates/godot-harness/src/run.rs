//! One run of Godot or of an exported game, under a time limit, judged by what it prints.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// A script error usually keeps a test from ever quitting, and the run has failed by then anyway.
const GRACE_AFTER_TROUBLE: Duration = Duration::from_secs(20);

/// Godot exits with 0 after errors and leaks, so these marks in its output are what tells.
const TROUBLE: [&str; 6] =
    ["ERROR:", "leaked", "still in use", "Orphan StringName", "panicked", "Program crashed"];

/// A run that is being described. It is headless unless [`Run::windowed`] is called.
#[must_use]
pub struct Run {
    program: PathBuf,
    folder: PathBuf,
    wrapper: Vec<OsString>,
    arguments: Vec<OsString>,
    user_arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    is_windowed: bool,
    time_limit: Duration,
    exit_code: i32,
    allowed: Vec<String>,
    expected: Vec<String>,
}

impl Run {
    /// A run of a Godot program in a folder, with the user's own settings.
    pub fn new(program: &Path, folder: &Path) -> Self {
        Self {
            program: program.to_owned(),
            folder: folder.to_owned(),
            wrapper: Vec::new(),
            arguments: Vec::new(),
            user_arguments: Vec::new(),
            environment: Vec::new(),
            is_windowed: false,
            time_limit: DEFAULT_TIME_LIMIT,
            exit_code: 0,
            allowed: Vec::new(),
            expected: Vec::new(),
        }
        .env("GODOT_SILENCE_ROOT_WARNING", "1")
    }

    /// Keeps editor settings, caches and `user://` under a folder.
    pub fn private_home(self, home: &Path) -> Self {
        let variables = [
            "HOME",
            "XDG_DATA_HOME",
            "XDG_CONFIG_HOME",
            "XDG_CACHE_HOME",
            "APPDATA",
            "LOCALAPPDATA",
        ];
        variables.into_iter().fold(self, |run, variable| {
            let folder = home.join(variable.to_lowercase());
            // Godot reports a folder that cannot be made, with its path.
            let _ = fs::create_dir_all(&folder);
            run.env(variable, folder)
        })
    }

    /// Adds arguments for the engine.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(owned(arguments));
        self
    }

    /// Adds arguments for `OS.get_cmdline_user_args()`.
    pub fn user_args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.user_arguments.extend(owned(arguments));
        self
    }

    /// Starts the program through another, such as `["gdb", "-batch", "-ex", "run", "--args"]`.
    pub fn through(mut self, wrapper: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.wrapper.extend(owned(wrapper));
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Draws with OpenGL; on Linux, on a virtual display of its own.
    pub fn windowed(self) -> Self {
        Self { is_windowed: true, ..self }
    }

    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Requires this exit code in place of 0.
    pub fn exit_code(self, exit_code: i32) -> Self {
        Self { exit_code, ..self }
    }

    /// Tolerates error and leak lines that contain a text.
    pub fn allow(mut self, text: impl Into<String>) -> Self {
        self.allowed.push(text.into());
        self
    }

    /// Requires a text in the output, and tolerates error lines that contain it.
    pub fn expect(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.expected.push(text.clone());
        self.allow(text)
    }

    /// Runs to the end. Fails on a time-out, a wrong exit code, or an error or leak not allowed for.
    pub fn run(self) -> Result<Output> {
        self.start()?.finish()
    }

    pub fn start(self) -> Result<Running> {
        let mut words =
            self.wrapper.iter().map(OsString::as_os_str).chain([self.program.as_os_str()]);
        let mut command = Command::new(words.next().context("there is no program to run")?);
        command.args(words).current_dir(&self.folder).envs(self.environment.iter().cloned());

        let mut display = None;
        if self.is_windowed {
            command.args(["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]);
            if cfg!(target_os = "linux") {
                let (server, name) = virtual_display()?;
                command.args(["--display-driver", "x11"]).env("DISPLAY", &name);
                display = Some((server, name));
            }
        } else {
            command.arg("--headless");
        }
        command.args(&self.arguments);
        if !self.user_arguments.is_empty() {
            command.arg("--").args(&self.user_arguments);
        }

        // A file, unlike a pipe, neither fills up nor stays open in a game that the editor started.
        let log = NamedTempFile::new()?;
        command
            .stdin(Stdio::null())
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?);
        let process = Process(
            command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?,
        );
        Ok(Running {
            process,
            display,
            log,
            next_look: Instant::now(),
            deadline: Instant::now() + self.time_limit,
            run: self,
        })
    }
}

/// A run in progress. Dropping it kills it.
pub struct Running {
    process: Process,
    display: Option<(Process, String)>,
    log: NamedTempFile,
    deadline: Instant,
    /// When to read the output next, while waiting for the end.
    next_look: Instant,
    run: Run,
}

impl Running {
    /// The value of `DISPLAY` for a windowed run on Linux.
    pub fn display(&self) -> Option<&str> {
        self.display.as_ref().map(|(_, name)| name.as_str())
    }

    /// What it has printed so far.
    pub fn output(&self) -> Result<Output> {
        let text = String::from_utf8_lossy(&fs::read(self.log.path())?).replace("\r\n", "\n");
        Ok(Output { text: without_colours(&text) })
    }

    /// Waits until it has printed a text.
    pub fn wait_for(&mut self, text: &str) -> Result<()> {
        loop {
            let has_ended = self.poll()?.is_some();
            let output = self.output()?;
            if has_ended || output.text.contains(text) {
                return output.expect(text).map(drop);
            }
        }
    }

    /// Waits for the end, and judges the run as [`Run::run`] does.
    pub fn finish(mut self) -> Result<Output> {
        let status = loop {
            if let Some(status) = self.poll()? {
                break status;
            }
        };
        let output = self.output()?;
        let trouble = self.trouble(&output);
        ensure!(
            status.code() == Some(self.run.exit_code),
            "Godot ended with {status}:\n{}",
            output.text
        );
        ensure!(
            trouble.is_empty(),
            "Godot reported:\n{}\n\nIts whole output:\n{}",
            trouble.join("\n"),
            output.text
        );
        self.run.expected.iter().try_for_each(|text| output.expect(text).map(drop))?;
        Ok(output)
    }

    fn trouble<'a>(&self, output: &'a Output) -> Vec<&'a str> {
        let is_allowed = |line: &str| self.run.allowed.iter().any(|text| line.contains(text));
        let is_trouble =
            |line: &&str| TROUBLE.iter().any(|mark| line.contains(mark)) && !is_allowed(line);
        output.text.lines().filter(is_trouble).collect()
    }

    fn poll(&mut self) -> Result<Option<ExitStatus>> {
        std::thread::sleep(POLL_INTERVAL);
        let (status, now) = (self.process.0.try_wait()?, Instant::now());
        if status.is_none() && now > self.next_look {
            let output = self.output()?;
            ensure!(now < self.deadline, "Godot did not end in time:\n{}", output.text);
            if !self.trouble(&output).is_empty() {
                self.deadline = self.deadline.min(now + GRACE_AFTER_TROUBLE);
            }
            self.next_look = self.deadline.min(now + LOOK_INTERVAL);
        }
        Ok(status)
    }
}

/// What a run printed on both streams, in order and without colours.
#[derive(Debug, Clone)]
pub struct Output {
    pub text: String,
}

impl Output {
    /// Fails, showing the whole output, unless it contains a text.
    pub fn expect(&self, text: &str) -> Result<&Self> {
        ensure!(self.text.contains(text), "Godot did not print {text:?}:\n{}", self.text);
        Ok(self)
    }

    /// Fails, showing the whole output, if it contains a text.
    pub fn reject(&self, text: &str) -> Result<&Self> {
        ensure!(!self.text.contains(text), "Godot printed {text:?}:\n{}", self.text);
        Ok(self)
    }
}

pub(crate) struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Once a process has been waited for, its number may be another's.
        if let Ok(None) = self.0.try_wait() {
            kill_descendants(self.0.id());
        }
        // Either call fails only if the process has already ended.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Ends what a process started, such as the editor's game. Linux only, where `/proc` lists them.
///
/// A process group would not do: Godot gives each child a session of its own.
fn kill_descendants(parent: u32) {
    for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().filter_map(|child| child.parse().ok()) {
            kill_descendants(child);
            let _ = Command::new("sh").args(["-c", &format!("kill -KILL {child}")]).output();
        }
    }
}

fn virtual_display() -> Result<(Process, String)> {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x900x24"]);
    let started = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut server = Process(
        started
            .context("cannot start Xvfb; on Debian, install xvfb, libgl1 and libgl1-mesa-dri")?,
    );
    let mut number = String::new();
    BufReader::new(server.0.stdout.as_mut().context("Xvfb has no output")?)
        .read_line(&mut number)?;
    ensure!(!number.trim().is_empty(), "Xvfb ended without opening a display");
    Ok((server, format!(":{}", number.trim())))
}

fn owned(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> impl Iterator<Item = OsString> {
    arguments.into_iter().map(|argument| argument.as_ref().to_owned())
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest)))
        .collect()
}
