//! Immutable UTF-8 strings, and the interned ones behind literals, symbols and type tags.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Header, Ref, Shape, handle};
use crate::{Slot, Thread};

/// The bytes follow.
#[repr(C)]
pub struct StringObject {
    pub header: Header,
    pub len: usize,
}

impl StringObject {
    pub(super) fn bytes(len: usize) -> usize {
        size_of::<Self>() + len
    }

    /// # Safety
    /// The slot holds null or a string that lives for `'a`.
    #[inline]
    pub(crate) unsafe fn text<'a>(slot: Slot) -> &'a str {
        let object = slot.pointer::<Self>();
        if object.is_null() {
            return "";
        }
        // SAFETY: `len` bytes of UTF-8 follow the object.
        unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(
                object.add(1).cast(),
                (*object).len,
            ))
        }
    }
}

/// A string. Null is the empty one.
#[derive(Clone, Default)]
#[repr(transparent)]
pub struct Str(Ref);

handle!(Str, "string", |object| matches!(object.tag(), None | Some(Shape::STRING)));

impl Str {
    pub fn new(text: &str) -> Self {
        Self::concat(&[text])
    }

    /// The parts joined, with one allocation.
    pub fn concat(parts: &[&str]) -> Self {
        let len = parts.iter().map(|part| part.len()).sum();
        if len == 0 { Self::default() } else { Self::allocate(parts, len) }
    }

    fn allocate(parts: &[&str], len: usize) -> Self {
        let block = Thread::with(|thread| thread.heap.allocate(StringObject::bytes(len)));
        let object = block.cast::<StringObject>();
        // SAFETY: the block has room for the object and `len` bytes, the sum of the parts.
        unsafe {
            object
                .write(StringObject { header: Header::new(Shape::new(Shape::STRING, 0, 0)), len });
            let mut end = object.add(1).cast::<u8>();
            for part in parts {
                end.copy_from_nonoverlapping(part.as_ptr(), part.len());
                end = end.add(part.len());
            }
            Self(Ref::from_owned(Slot::from_pointer(object)))
        }
    }

    /// The one string with this text that is never freed and costs no counting.
    pub fn literal(text: &str) -> Self {
        // SAFETY: an interned string needs no count.
        Self(unsafe { Ref::from_owned(Symbol::new(text).0) })
    }

    pub fn as_str(&self) -> &str {
        // SAFETY: `self` keeps the string alive.
        unsafe { StringObject::text(self.0.slot()) }
    }
}

impl std::ops::Deref for Str {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Str {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

/// Literals and symbols are in group 0, and each type tag is in the group of its number.
type Groups = FxHashMap<u32, FxHashMap<&'static str, Slot>>;
static INTERNED: LazyLock<Mutex<Groups>> = LazyLock::new(Mutex::default);

fn intern(group: u32, text: &str) -> Slot {
    let mut groups = INTERNED.lock();
    let table = groups.entry(group).or_default();
    if let Some(&known) = table.get(text) {
        return known;
    }
    let slot = Str::allocate(&[text], text.len()).0.into_slot();
    Thread::with(|thread| thread.heap.exempt_one());
    // SAFETY: the string is alive, and with a negative count it stays so.
    unsafe {
        (*slot.pointer::<Header>()).count.store(i32::MIN / 2, Ordering::Relaxed);
        table.insert(StringObject::text(slot), slot);
    }
    slot
}

/// An interned name. In a register it is an `Int`: the address of its literal string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub(crate) Slot);

impl Symbol {
    pub fn new(name: &str) -> Self {
        Self(if name.is_empty() { Slot::ZERO } else { intern(0, name) })
    }

    pub fn name(self) -> &'static str {
        // SAFETY: a symbol is zero or the address of an interned string.
        unsafe { StringObject::text(self.0) }
    }
}

/// The tag that stands for a type inside an `any`: the address of its name, or 0 for `nil`.
pub fn type_tag(number: u32, name: &str) -> Slot {
    if number == 0 { Slot::ZERO } else { intern(number, name) }
}

/// The number that [`type_tag`] made a tag from. It searches every type that has one.
pub fn type_number(tag: Slot) -> Option<u32> {
    let groups = INTERNED.lock();
    let mut types = groups.iter().filter(|&(&number, _)| number != 0);
    types.find(|(_, names)| names.values().any(|name| name.0 == tag.0)).map(|(&number, _)| number)
}
