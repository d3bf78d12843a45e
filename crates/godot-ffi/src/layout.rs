//! Where the engine keeps the parts of its strings and arrays. `blocks` has the rest, and the trial.
//!
//! The interface hides these, and a call through it costs several times as much as the access.
//! Nothing relies on them unless [`is_known`], and everything that does has a second way, through
//! the interface.

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use turmeric_engine_api::VariantType;

pub(crate) static IS_KNOWN: AtomicBool = AtomicBool::new(false);

/// Whether the running engine has passed the trial.
#[inline(always)]
pub fn is_known() -> bool {
    IS_KNOWN.load(Ordering::Relaxed)
}

/// Counts one more holder of a string, an array or a dictionary. False for any other type.
///
/// # Safety
/// `value` must point to a live value of the type.
#[inline(always)]
pub(crate) unsafe fn share(ty: VariantType, value: *const *const u8) -> bool {
    // SAFETY: the layouts are known. The blocks of both containers start with their counts.
    unsafe {
        match ty {
            _ if !is_known() => return false,
            VariantType::String => Head::share(*value),
            VariantType::Array | VariantType::Dictionary => {
                (*(*value).cast::<AtomicU32>()).fetch_add(1, Ordering::Relaxed);
            }
            _ => return false,
        }
    }
    true
}

/// Gives up the count of such a value, unless that is the last.
///
/// # Safety
/// As for [`share`]. If this gives true, the value must not be used or dropped again.
#[inline(always)]
pub(crate) unsafe fn unshare(ty: VariantType, value: *const *const u8) -> bool {
    // SAFETY: as in `share`.
    unsafe {
        match ty {
            _ if !is_known() => false,
            VariantType::String => Head::unshare(*value),
            VariantType::Array | VariantType::Dictionary => (*(*value).cast::<AtomicU32>())
                .try_update(Ordering::AcqRel, Ordering::Relaxed, |count| {
                    (count > 1).then(|| count - 1)
                })
                .is_ok(),
            _ => false,
        }
    }
}

/// The start of the storage of a string or an array, which copies share until one is written.
/// It lies just before the first element. Empty storage is null, and has none.
///
/// It is padded to C's largest alignment, which is 8 on the web and on Apple's processors.
#[repr(C)]
#[cfg_attr(
    not(any(target_family = "wasm", all(target_vendor = "apple", target_arch = "aarch64"))),
    repr(align(16))
)]
pub struct Head {
    pub(crate) count: AtomicU64,
    pub(crate) capacity: u64,
    pub(crate) length: u64,
}

impl Head {
    const START: isize = -(size_of::<Self>() as isize);
    /// These three are counted from the first element.
    pub const COUNT: isize = Self::START + offset_of!(Self, count) as isize;
    pub const CAPACITY: isize = Self::START + offset_of!(Self, capacity) as isize;
    pub const LENGTH: isize = Self::START + offset_of!(Self, length) as isize;

    #[inline(always)]
    pub(crate) fn of<T>(elements: *const T) -> *mut Self {
        elements.wrapping_byte_offset(Self::START).cast_mut().cast()
    }

    /// The length, which counts things in memory and so fits.
    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)]
    pub(crate) fn elements(&self) -> usize {
        self.length as usize
    }

    // Each function below requires that the layouts are known, and that its pointer is null or to
    // the first element of live storage.

    #[inline(always)]
    pub(crate) unsafe fn length<T>(elements: *const T) -> usize {
        // SAFETY: see above.
        if elements.is_null() { 0 } else { unsafe { (*Self::of(elements)).elements() } }
    }

    /// Whether there is storage, and nothing else shares it.
    #[inline(always)]
    pub(crate) unsafe fn is_own<T>(elements: *const T) -> bool {
        // SAFETY: see above.
        !elements.is_null() && unsafe { (*Self::of(elements)).count.load(Ordering::Acquire) } == 1
    }

    /// Those of a string, whose storage ends in a NUL.
    #[inline(always)]
    pub(crate) unsafe fn characters<'a>(elements: *const u32) -> &'a [u32] {
        // SAFETY: see above.
        match unsafe { Self::length(elements) } {
            0 => &[],
            // SAFETY: see above.
            length => unsafe { std::slice::from_raw_parts(elements, length - 1) },
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn share(elements: *const u8) {
        if !elements.is_null() {
            // SAFETY: see above.
            unsafe { (*Self::of(elements)).count.fetch_add(1, Ordering::Relaxed) };
        }
    }

    /// Gives up a count, unless it is the last.
    #[inline(always)]
    pub(crate) unsafe fn unshare(elements: *const u8) -> bool {
        let less = |count: u64| (count > 1).then(|| count - 1);
        elements.is_null()
            // SAFETY: see above.
            || unsafe { &(*Self::of(elements)).count }
                .try_update(Ordering::AcqRel, Ordering::Relaxed, less)
                .is_ok()
    }
}

/// A packed array as a pointer call takes it, and the elements of an `Array`.
#[repr(C)]
pub struct Vector<T> {
    _writer: usize,
    pub(crate) elements: *mut T,
}

impl<T> Vector<T> {
    pub const ELEMENTS: isize = offset_of!(Self, elements) as isize;

    #[inline(always)]
    pub fn length(&self) -> usize {
        // SAFETY: a `Vector` is only ever reached where the layouts are known.
        unsafe { Head::length(self.elements) }
    }

    #[inline(always)]
    pub fn elements(&self) -> *mut T {
        self.elements
    }
}

/// What a Variant of a packed array points to.
#[repr(C)]
pub struct PackedBlock {
    _functions: usize,
    _count: u32,
    vector: Vector<u8>,
}

impl PackedBlock {
    pub const VECTOR: usize = offset_of!(Self, vector);
}
