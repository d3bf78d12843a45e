//! A small number for each native class, and a memory of which objects are of it.
//!
//! No id is used twice, so what is remembered of one is never wrong, and may be forgotten at will.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use godot::prelude::StringName;
use parking_lot::RwLock;

use crate::known;
use crate::names::NameMap;
use crate::object::{ClassTest, Live};

/// The bits of an id that choose its place. The others are kept there, above a class's number.
const PLACE_BITS: u32 = 16;
pub const PLACE_MASK: u64 = (1 << PLACE_BITS) - 1;
const HAD_OTHER_SCRIPT: u64 = 1 << (PLACE_BITS - 1);
pub const CLASS_MASK: u64 = HAD_OTHER_SCRIPT - 1;

/// A word for each place: the rest of an object's id, and below that its class's number.
pub static RECENT: [AtomicU64; 1 << PLACE_BITS] = [const { AtomicU64::new(0) }; 1 << PLACE_BITS];
static NUMBERS: LazyLock<RwLock<(NameMap<u16>, u16)>> = LazyLock::new(RwLock::default);

/// An object that is alive, with what is remembered of it.
#[derive(Clone, Copy)]
pub struct Classified {
    pub object: Live,
    id: u64,
    memory: u64,
}

impl Classified {
    /// `None` once there are more classes than numbers.
    #[inline(always)]
    pub fn new(object: Live, id: u64) -> Option<Self> {
        let memory = place(id).load(Relaxed);
        let is_own = (memory ^ id) & !PLACE_MASK == 0;
        Some(Self { object, id, memory: if is_own { memory } else { classify(object, id)? } })
    }

    #[inline(always)]
    pub fn id(self) -> u64 {
        self.id
    }

    #[inline(always)]
    pub fn class(self) -> u16 {
        (self.memory & CLASS_MASK) as u16
    }

    /// False if the object has no script. One that has had a script may be taken to have it still.
    #[inline(always)]
    pub fn may_have_script(self) -> bool {
        if self.memory & HAD_OTHER_SCRIPT != 0 {
            return true;
        }
        let has_script = self.object.has_script();
        if has_script {
            place(self.id).store(self.memory | HAD_OTHER_SCRIPT, Relaxed);
        }
        has_script
    }
}

#[inline(always)]
fn place(id: u64) -> &'static AtomicU64 {
    &RECENT[(id & PLACE_MASK) as usize]
}

#[inline(never)]
fn classify(object: Live, id: u64) -> Option<u64> {
    let name: StringName = object.class_name();
    let known = NUMBERS.read().0.get(&name).copied();
    let number = known.or_else(|| {
        let (numbers, count) = &mut *NUMBERS.write();
        *count = Some(*count + 1).filter(|&next| u64::from(next) < HAD_OTHER_SCRIPT)?;
        numbers.offer(name.clone(), *count);
        numbers.get(&name).copied()
    })?;
    let memory = id & !PLACE_MASK | u64::from(number);
    place(id).store(memory, Relaxed);
    Some(memory)
}

/// A test of objects' native classes, which asks the engine once for each class.
pub struct Membership {
    test: ClassTest,
    /// By a class's number: 0, [`Self::YES`] or [`Self::NO`].
    pub answers: [AtomicU8; Self::CLASSES],
}

impl Membership {
    /// Classes are numbered as they are met, and few games meet more.
    pub const CLASSES: usize = 256;
    pub const YES: u8 = 1;
    pub const NO: u8 = 2;

    pub fn new(class: &str) -> Self {
        Self { test: ClassTest::new(class), answers: [const { AtomicU8::new(0) }; Self::CLASSES] }
    }

    /// Finding an object's class costs more than the test, so that waits until it is used often.
    #[inline]
    pub fn passes(&self, object: Live, id: u64) -> bool {
        let is_recent = (place(id).load(Relaxed) ^ id) & !PLACE_MASK == 0;
        let classified =
            (is_recent || known::has(id)).then(|| Classified::new(object, id)).flatten();
        let Some(answer) = classified.and_then(|it| self.answers.get(usize::from(it.class())))
        else {
            return self.test.passes(object);
        };
        if answer.load(Relaxed) == 0 {
            answer.store(if self.test.passes(object) { Self::YES } else { Self::NO }, Relaxed);
        }
        answer.load(Relaxed) == Self::YES
    }
}

/// Lets go of the classes' names, while the engine can still take them back.
pub fn forget() {
    NUMBERS.write().0 = NameMap::default();
}
