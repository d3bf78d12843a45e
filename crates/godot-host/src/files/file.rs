//! One reading or one writing of a `defformat`'s file. `std/godot/format.tur` drives it.
//!
//! Its first failure is kept for whoever asked, and later steps then do nothing.

use formats::{Failure, Result, atomic, loading, saving};
use godot::classes::ResourceLoader;
use godot::classes::resource_loader::CacheMode;
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_data::file::{self, Lines, Refusal};
use turmeric_data::{Data, Flaw, Mode, Portable, Schema, Tape};
use turmeric_engine_api::FormatSpec;
use turmeric_runtime::{Boxed, SharedTape};

use super::guard;
use crate::data::resources;

#[derive(GodotClass)]
#[class(tool, no_init, internal, base = RefCounted, rename = TurmericFormatFile)]
pub struct FormatFile {
    pub spec: &'static FormatSpec,
    /// The number of the present type's.
    pub schema: u32,
    /// Never locked while a script or a load runs.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The file on the disk, as an error names it.
    path: String,
    /// What it stands for, and how that was asked for.
    origin: Option<(String, CacheMode)>,
    failure: Option<Failure>,
    version: u32,
    data: Data,
    lines: Lines,
    /// The tape that a value is being taken from, which knows the place of a failure.
    tape: Option<SharedTape>,
    /// Of the bytes that were opened, until they are known to load.
    hash: Option<u64>,
    bytes: Vec<u8>,
}

pub fn failure_of(code: Error, flaw: &Flaw) -> Failure {
    let failure = Failure::new(code, flaw.to_string());
    flaw.line().into_iter().fold(failure, Failure::at_line)
}

/// A failure's text without its line.
pub fn cause_of(failure: &Failure) -> String {
    let (whole, line) = (failure.to_string(), failure.line().unwrap_or(0));
    whole.strip_prefix(&format!("line {line}: ")).unwrap_or(&whole).to_owned()
}

impl FormatFile {
    pub fn new(spec: &'static FormatSpec, schema: u32) -> Gd<Self> {
        Gd::from_object(Self { spec, schema, state: Mutex::default() })
    }

    /// Parses the bytes of the file at a path. [`Self::finish`] has to follow.
    pub fn open(&self, bytes: &[u8], path: &str, cache_mode: CacheMode) {
        let mut state = self.state.lock();
        state.origin = Some((path.to_owned(), cache_mode));
        match file::open(bytes, self.spec) {
            Ok(file::Contents { version, data, lines }) => {
                (state.version, state.data, state.lines) = (version, data, lines);
                state.hash = Some(guard::hash(self.spec, bytes));
            }
            Err(refusal) => {
                state.failure = Some(match refusal {
                    Refusal::Damaged(flaw) => failure_of(Error::ERR_FILE_CORRUPT, &flaw),
                    Refusal::OtherFormat(flaw) => failure_of(Error::ERR_FILE_UNRECOGNIZED, &flaw),
                    Refusal::OtherVersion(flaw) => failure_of(Error::ERR_UNAVAILABLE, &flaw),
                });
            }
        }
    }

    /// The file's data on a tape, if it is of the schema's type.
    pub fn open_tape(&self, schema: &'static Schema) -> Result<SharedTape> {
        let mut state = self.state.lock();
        let decoded = Tape::decode(schema, std::mem::take(&mut state.data), Mode::Portable);
        match decoded {
            Ok(mut tape) => {
                state.origin.take().into_iter().for_each(|it| resources::set_source(&mut tape, it));
                Ok(state.tape.insert(Boxed::new(Mutex::new(tape))).clone())
            }
            Err(flaw) => {
                let failure = failure_of(Error::ERR_FILE_CORRUPT, &state.lines.place(flaw));
                Err(state.failure.insert(failure).clone())
            }
        }
    }

    /// Makes the value on a tape the file's content.
    pub fn store_tape(&self, tape: &Tape) -> Result<(), Flaw> {
        self.state.lock().bytes = file::write(tape.encode(&mut Portable)?, self.spec)?;
        Ok(())
    }

    /// Ends a reading, and tells how it went.
    pub fn finish(&self) -> Result<()> {
        self.leave_tape();
        let mut state = self.state.lock();
        let outcome = state.failure.clone().map_or(Ok(()), Err);
        if let (Some(hash), Ok(())) = (state.hash.take(), &outcome) {
            guard::note_sound(hash);
        }
        outcome
    }

    pub fn take_bytes(&self) -> Result<Vec<u8>> {
        let mut state = self.state.lock();
        state.failure.clone().map_or(Ok(()), Err)?;
        if state.bytes.is_empty() {
            return Err(Failure::invalid_data("the format's script was stopped"));
        }
        guard::note_sound(guard::hash(self.spec, &state.bytes));
        Ok(std::mem::take(&mut state.bytes))
    }

    fn keep<T>(&self, outcome: Result<T>) -> Option<T> {
        let note = |failure: &Failure| {
            self.state.lock().failure.get_or_insert_with(|| failure.clone());
        };
        outcome.inspect_err(note).ok()
    }
}

#[godot_api]
impl FormatFile {
    /// Opens the file at a path, or its backup, past the engine's cache.
    #[func]
    fn read(&self, path: GString, is_backup: bool) {
        let path = formats::as_loaded(&path.to_string());
        let file = format!("{path}{}", if is_backup { atomic::BACKUP_SUFFIX } else { "" });
        let bytes = self.keep(loading::read(&file, self.spec.size_limit as u64));
        self.state.lock().path = file;
        bytes.inspect(|bytes| self.open(bytes.as_slice(), &path, CacheMode::IGNORE));
    }

    #[func]
    fn get_version(&self) -> u32 {
        self.state.lock().version
    }

    /// The value is off its tape, so a later failure is that of an upgrade.
    #[func]
    fn leave_tape(&self) {
        let _released_after_the_lock = self.state.lock().tape.take();
    }

    #[func]
    fn finish_reading(&self) {
        let _ = self.finish();
    }

    /// Checks that the file at a path may be replaced. True if `write` has to be told whether that
    /// file loads.
    #[func]
    fn aim(&self, path: GString) -> bool {
        let path = formats::as_loaded(&path.to_string());
        self.state.lock().path.clone_from(&path);
        !self.has_failed()
            && self.keep(guard::check_replaceable(self.spec, &path)).is_some()
            && guard::is_doubtful(self.spec, &path)
    }

    /// A failure is printed too, since a script may pass over the result and lose the save.
    #[func]
    fn write(&self, is_unreadable: bool) {
        let path = self.state.lock().path.clone();
        let written = self.take_bytes().and_then(|bytes| {
            saving::make_folders(&path)?;
            saving::replace(&path, &bytes, guard::keeping(self.spec, &path, is_unreadable))
        });
        if let Err(failure) = &written {
            failure.report("save", &path);
        }
        if self.keep(written).is_some() && ResourceLoader::singleton().has_cached(&path) {
            // Otherwise `load` would go on giving what the file held before.
            ResourceLoader::singleton().load_ex(&path).cache_mode(CacheMode::REPLACE).done();
        }
    }

    /// Takes a panic of the code that was making the value, or storing it.
    #[func]
    fn fail(&self, message: GString, script: GString, line: i64) {
        let (mut state, message) = (self.state.lock(), message.to_string());
        let failure = match &state.tape {
            Some(tape) => {
                let mut tape = tape.lock();
                let (refused, flaw) = (resources::refusal(&mut tape), tape.failure(&message));
                let flaw = state.lines.place(flaw);
                failure_of(refused.unwrap_or(Error::ERR_FILE_CORRUPT), &flaw)
            }
            None if state.version == 0 => Failure::invalid_data(message),
            None => Failure::corrupt(format!("a script failed at {script}:{line}: {message}")),
        };
        state.failure.get_or_insert(failure);
    }

    #[func]
    fn has_failed(&self) -> bool {
        self.state.lock().failure.is_some()
    }

    /// The fields of a `FormatError`.
    #[func]
    fn get_error(&self) -> VarArray {
        let state = self.state.lock();
        let failure = state.failure.clone().unwrap_or(Failure::new(Error::FAILED, ""));
        let (line, cause) = (failure.line().unwrap_or(0), cause_of(&failure));
        varray![failure.code().ord(), state.path.as_str(), line, cause.as_str()]
    }
}
