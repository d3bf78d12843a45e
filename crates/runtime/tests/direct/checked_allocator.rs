//! An allocator that ends the process when a block is misused.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;

/// The bytes on either side of a block. Those before it end with its size.
const MARGIN: usize = 64;
const GUARD: u8 = 0xa5;
/// Fills new and freed memory. As a count it is positive, and as a pointer it is invalid.
const POISON: u8 = 0x5d;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// The bytes that this thread has allocated, less those that it has freed.
pub fn held_bytes() -> isize {
    HELD.get()
}

struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

/// The layout with its margins, and where the block starts in that.
fn padded(layout: Layout) -> (Layout, usize) {
    let start = MARGIN.max(layout.align());
    (Layout::from_size_align(start + layout.size() + MARGIN, start).unwrap(), start)
}

// SAFETY: each block lies inside one of the system's, at a multiple of its alignment.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (outer, start) = padded(layout);
        // SAFETY: every write is inside the outer block.
        unsafe {
            let base = System.alloc(outer);
            if base.is_null() {
                return base;
            }
            let block = base.add(start);
            block.cast::<usize>().sub(1).write(layout.size());
            block.write_bytes(POISON, layout.size());
            block.add(layout.size()).write_bytes(GUARD, MARGIN);
            HELD.set(HELD.get() + layout.size() as isize);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (outer, start) = padded(layout);
        // SAFETY: `alloc` made the block, and its end is read only once its size is known.
        unsafe {
            if block.cast::<usize>().sub(1).replace(usize::MAX) != layout.size() {
                abort("a block was freed twice, or with the wrong size\n");
            }
            if block.add(layout.size()).cast::<[u8; MARGIN]>().read() != [GUARD; MARGIN] {
                abort("a block was written past its end\n");
            }
            block.write_bytes(POISON, layout.size());
            HELD.set(HELD.get() - layout.size() as isize);
            System.dealloc(block.sub(start), outer);
        }
    }
}

/// An allocator must not unwind.
fn abort(message: &str) -> ! {
    let _ = std::io::stderr().write_all(message.as_bytes());
    std::process::abort()
}
