//! A library to preload on Linux with glibc. It counts the calls to the allocator,
//! the engine's and an extension's alike, and prints the number when the process ends.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static CALLS: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn __libc_malloc(size: usize) -> *mut c_void;
    fn __libc_calloc(count: usize, size: usize) -> *mut c_void;
    fn __libc_realloc(old: *mut c_void, size: usize) -> *mut c_void;
}

macro_rules! counted {
    ($name:ident = $real:ident($($parameter:ident: $type:ty),*)) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> *mut c_void {
            CALLS.fetch_add(1, Relaxed);
            // SAFETY: this is glibc's own function of the same name, with the same arguments.
            unsafe { $real($($parameter),*) }
        }
    };
}

counted!(malloc = __libc_malloc(size: usize));
counted!(calloc = __libc_calloc(count: usize, size: usize));
counted!(realloc = __libc_realloc(old: *mut c_void, size: usize));

extern "C" fn report() {
    println!("allocations {}", CALLS.load(Relaxed));
}

#[used]
#[unsafe(link_section = ".fini_array")]
static REPORT: extern "C" fn() = report;
