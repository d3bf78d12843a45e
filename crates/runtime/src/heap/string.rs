//! Immutable UTF-8 strings, and the interned ones behind literals, symbols and type tags.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Header, Ref, Shape, handle};
use crate::{Slot, Thread};

/// The bytes follow.
#[repr(C)]
pub struct StringObject {
    pub header: Header,
    pub len: usize,
    /// The host's own form of the text, or 0: see [`companions`].
    companion: AtomicUsize,
    /// What the host has worked out about the text, or 0.
    note: AtomicU64,
}

/// A string can keep the host's form of its text, so that crossing again costs nothing.
pub mod companions {
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering;

    use super::{INTERNED, StringObject};

    static RELEASE: OnceLock<fn(usize)> = OnceLock::new();

    /// Says how a companion is freed. The function runs no script, and does not panic.
    pub fn set_release(release: fn(usize)) {
        RELEASE.get_or_init(|| release);
    }

    #[inline]
    pub(super) fn release(companion: usize) {
        if companion != 0
            && let Some(release) = RELEASE.get()
        {
            release(companion);
        }
    }

    /// Frees those of the strings that are never freed. No script may be running.
    pub fn release_literals() {
        for literal in INTERNED.lock().values().flat_map(|group| group.values()) {
            // SAFETY: an interned string lives for ever.
            let literal = unsafe { &*literal.pointer::<StringObject>() };
            release(literal.companion.swap(0, Ordering::AcqRel));
        }
    }
}

impl StringObject {
    /// Where its companion is.
    pub const COMPANION: isize = std::mem::offset_of!(Self, companion) as isize;

    fn bytes(len: usize) -> usize {
        size_of::<Self>() + len
    }

    /// Releases what a dead string holds, and gives its size.
    ///
    /// # Safety
    /// The slot holds a string that nothing else can reach.
    #[inline]
    pub(super) unsafe fn finish(string: Slot) -> usize {
        // SAFETY: the caller's promise.
        let string = unsafe { &mut *string.pointer::<Self>() };
        companions::release(*string.companion.get_mut());
        Self::bytes(string.len)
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
    #[inline]
    pub fn new(text: &str) -> Self {
        Self::concat(&[text])
    }

    /// The parts joined, with one allocation.
    #[inline]
    pub fn concat(parts: &[&str]) -> Self {
        let len = parts.iter().map(|part| part.len()).sum();
        if len == 0 { Self::default() } else { Self::allocate(parts, len) }
    }

    #[inline]
    fn allocate(parts: &[&str], len: usize) -> Self {
        // SAFETY: the parts are UTF-8, and `len` is the sum of their lengths.
        unsafe {
            Self::filled(len, 0, |mut end| {
                for part in parts {
                    end.copy_from_nonoverlapping(part.as_ptr(), part.len());
                    end = end.add(part.len());
                }
            })
        }
    }

    /// A string that is written in place, and that takes over a companion unless that is 0.
    ///
    /// # Safety
    /// `fill` must write `len` bytes of UTF-8.
    #[inline(always)]
    pub unsafe fn filled(len: usize, companion: usize, fill: impl FnOnce(*mut u8)) -> Self {
        let block = Thread::with(|thread| thread.heap.allocate(StringObject::bytes(len)));
        let object = block.cast::<StringObject>();
        let header = Header::new(Shape::new(Shape::STRING, 0, 0));
        // SAFETY: the block has room for the object and `len` bytes.
        unsafe {
            object.write(StringObject { header, len, companion: companion.into(), note: 0.into() });
            fill(object.add(1).cast());
            Self(Ref::from_owned(Slot::from_pointer(object)))
        }
    }

    /// Where its companion is kept. The empty string has none.
    #[inline(always)]
    pub fn companion(&self) -> Option<&AtomicUsize> {
        self.object().map(|object| &object.companion)
    }

    /// A word for the host to remember anything about the text in. It starts as 0.
    #[inline(always)]
    pub fn note(&self) -> Option<&AtomicU64> {
        self.object().map(|object| &object.note)
    }

    #[inline(always)]
    fn object(&self) -> Option<&StringObject> {
        // SAFETY: `self` keeps the string alive.
        unsafe { self.0.slot().pointer::<StringObject>().as_ref() }
    }

    /// The one string with this text that is never freed and costs no counting.
    pub fn literal(text: &str) -> Self {
        // SAFETY: an interned string needs no count.
        Self(unsafe { Ref::from_owned(Symbol::new(text).0) })
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        // SAFETY: `self` keeps the string alive.
        unsafe { StringObject::text(self.0.slot()) }
    }
}

impl std::ops::Deref for Str {
    type Target = str;

    #[inline(always)]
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
    let slot = Str::allocate(&[text], text.len()).0.into_immortal();
    // SAFETY: the string is never freed.
    table.insert(unsafe { StringObject::text(slot) }, slot);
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
