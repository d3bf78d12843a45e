//! A value's leaves in the order of its schema: all that compiled code sees of stored data.

use std::any::Any;

use crate::encode::{self, Builder, Portable};
use crate::limits::{self, Room};
use crate::{Data, Flaw, Schema, decode};

/// Where a value is going, or has come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// JSON.
    Portable,
    /// The engine's values, fit for a file: all is copied, and a resource is named by its path.
    Plain,
    /// The engine's values, for this process: its objects and containers are shared as they are.
    Live,
    /// As `Live`, but reading leaves refinements to be checked later, so that nothing is dropped.
    Stored,
}

impl Mode {
    /// Each at its number, by which compiled code names it.
    pub const ALL: [Self; 4] = [Self::Portable, Self::Plain, Self::Live, Self::Stored];

    pub fn shares(self) -> bool {
        matches!(self, Self::Live | Self::Stored)
    }
}

pub struct Tape {
    pub schema: &'static Schema,
    pub mode: Mode,
    pub room: Room,
    /// What the host remembers from one of its leaves to the next.
    pub memo: Option<Box<dyn Any + Send>>,
    /// Whether compiled code is to show the host each shared value as it puts it.
    pub takes_notes: bool,
    /// `None` stands for a field that takes its default.
    pub(crate) items: Vec<Option<Data>>,
    /// The next item to take.
    cursor: usize,
    /// The first item of the value that a failure would be about.
    focus: usize,
    /// What is wrong inside that value, if it is a leaf of the host's.
    inner_flaw: Option<Flaw>,
}

impl Tape {
    /// An empty tape, to put a value on.
    pub fn new(schema: &'static Schema, mode: Mode) -> Self {
        let (room, items, takes_notes) = (Room::default(), Vec::new(), false);
        Self {
            schema,
            mode,
            room,
            memo: None,
            takes_notes,
            items,
            cursor: 0,
            focus: 0,
            inner_flaw: None,
        }
    }

    /// A tape to take a value from, if the data is one of the schema's type.
    pub fn decode(schema: &'static Schema, data: Data, mode: Mode) -> Result<Self, Flaw> {
        let mut tape = Self::new(schema, mode);
        decode::fill(&mut tape, data)?;
        Ok(tape)
    }

    /// The value that has been put on the tape.
    pub fn encode<B: Builder>(&self, builder: &mut B) -> Result<B::Value, Flaw> {
        encode::build(self.schema, &self.items, builder)
    }

    pub fn put(&mut self, item: Data) -> Result<(), Flaw> {
        let text_bytes = item.as_text().map_or(0, str::len);
        let spent = self.room.spend(1).and_then(|()| self.room.spend_text(text_bytes));
        spent.map_err(|flaw| self.place_next(flaw))?;
        self.items.push(Some(item));
        Ok(())
    }

    /// The position of the next item to be put.
    pub fn end(&self) -> usize {
        self.items.len()
    }

    /// Starts a value that has parts, inside `depth` others.
    pub fn open(&mut self, item: i64, depth: usize) -> Result<(), Flaw> {
        limits::deeper(depth).map_err(|flaw| self.place_next(flaw))?;
        self.put(Data::Int(item))
    }

    /// Places a flaw at the value that was about to be put.
    #[cold]
    pub fn place_next(&self, flaw: Flaw) -> Flaw {
        self.place(self.items.len(), flaw)
    }

    /// The next item. Compiled code takes just those that decoding has put, so there is one.
    pub fn take(&mut self) -> &Data {
        self.focus = self.cursor;
        self.cursor += 1;
        self.items.get(self.focus).and_then(Option::as_ref).unwrap_or(&Data::Null)
    }

    /// Passes over the next value if it is a field that takes its default.
    pub fn take_absent(&mut self) -> bool {
        let is_absent = matches!(self.items.get(self.cursor), Some(None));
        if is_absent {
            self.take();
        }
        is_absent
    }

    pub fn position(&self) -> usize {
        self.cursor
    }

    /// Goes back to a value that has been taken. Gives false if that took its default instead.
    pub fn rewind(&mut self, position: usize) -> bool {
        self.cursor = position;
        matches!(self.items.get(position), Some(Some(_)))
    }

    /// Makes a value that has been taken the one that a failure would be about.
    pub fn focus_on(&mut self, position: usize) {
        self.focus = position;
    }

    /// Notes what is wrong inside the item that has just been taken, and gives it with its place.
    #[cold]
    pub fn refuse(&mut self, flaw: Flaw) -> Flaw {
        self.inner_flaw = Some(flaw.clone());
        self.place(self.focus, flaw)
    }

    /// Why taking the value has failed, given the message that it failed with.
    #[cold]
    pub fn failure(&self, message: &str) -> Flaw {
        self.place(self.focus, self.inner_flaw.clone().unwrap_or_else(|| Flaw::new(message)))
    }

    /// Encoding runs out of items just where the value at a position starts, and says where that is.
    fn place(&self, position: usize, flaw: Flaw) -> Flaw {
        let before = &self.items[..position.min(self.items.len())];
        match encode::build(self.schema, before, &mut Portable) {
            Ok(_) => flaw,
            Err(place) => flaw.beneath(place),
        }
    }
}
