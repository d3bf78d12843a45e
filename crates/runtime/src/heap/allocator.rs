//! Memory for objects: per-thread free lists of small blocks, over the system's allocator.
//!
//! Small blocks are carved from chunks that are kept for reuse. They move between threads in
//! batches, so a thread that only frees does not hoard what another must allocate.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use parking_lot::Mutex;

use crate::Slot;

const ALIGN: usize = 8;
const LARGEST_SMALL: usize = 128;
const CLASSES: usize = LARGEST_SMALL / ALIGN + 1;
const BATCH: usize = 512;

/// Debug builds give every object to the system, so that memory checkers see each one.
const POOLED: bool = !cfg!(debug_assertions);

/// Free blocks, linked through their first word.
#[derive(Clone, Copy)]
struct Batch {
    head: *mut u8,
    len: usize,
}

// SAFETY: a batch is the only way to its blocks.
unsafe impl Send for Batch {}

impl Batch {
    const EMPTY: Self = Self { head: null_mut(), len: 0 };
}

static SHARED: [Mutex<Vec<Batch>>; CLASSES] = [const { Mutex::new(Vec::new()) }; CLASSES];

/// One thread's side of the heap.
pub(crate) struct Heap {
    current: [Cell<Batch>; CLASSES],
    /// A full batch or none, so that a size on the edge of a batch does not take the lock each time.
    spare: [Cell<Batch>; CLASSES],
    live: Cell<isize>,
    pub(super) free_depth: Cell<u32>,
    /// Objects whose count is gone, met too deep in a recursion to be freed there.
    doomed: ManuallyDrop<RefCell<Vec<Slot>>>,
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, ALIGN).expect("an object is smaller than the address space")
}

fn system_allocate(bytes: usize) -> *mut u8 {
    // SAFETY: every object has a header, so the size is not zero.
    let block = unsafe { alloc::alloc(layout(bytes)) };
    if block.is_null() {
        alloc::handle_alloc_error(layout(bytes));
    }
    block
}

impl Heap {
    pub(crate) const fn new() -> Self {
        Self {
            current: [const { Cell::new(Batch::EMPTY) }; CLASSES],
            spare: [const { Cell::new(Batch::EMPTY) }; CLASSES],
            live: Cell::new(0),
            free_depth: Cell::new(0),
            doomed: ManuallyDrop::new(RefCell::new(Vec::new())),
        }
    }

    pub(crate) fn live(&self) -> isize {
        self.live.get()
    }

    /// Leaves out of the live count an object that will never be freed.
    pub(super) fn exempt_one(&self) {
        self.live.set(self.live.get() - 1);
    }

    /// Uninitialised memory for one object, aligned to 8 bytes.
    #[inline(always)]
    pub(crate) fn allocate(&self, bytes: usize) -> *mut u8 {
        self.live.set(self.live.get() + 1);
        if POOLED && bytes <= LARGEST_SMALL {
            self.take_block(bytes.div_ceil(ALIGN))
        } else {
            system_allocate(bytes)
        }
    }

    /// # Safety
    /// The block came from [`Self::allocate`], on any thread, with this size, and is now unused.
    #[inline(always)]
    pub(crate) unsafe fn deallocate(&self, block: *mut u8, bytes: usize) {
        self.live.set(self.live.get() - 1);
        // SAFETY: the size decides where the block came from.
        unsafe {
            if POOLED && bytes <= LARGEST_SMALL {
                self.give_block(block, bytes.div_ceil(ALIGN));
            } else {
                alloc::dealloc(block, layout(bytes));
            }
        }
    }

    #[inline(always)]
    fn take_block(&self, class: usize) -> *mut u8 {
        let mut batch = self.current[class].get();
        if batch.len == 0 {
            batch = self.refill(class);
        }
        // SAFETY: a free block's first word links to the next.
        let head = unsafe { batch.head.cast::<*mut u8>().read() };
        self.current[class].set(Batch { head, len: batch.len - 1 });
        batch.head
    }

    /// # Safety
    /// The block is of this class, and unused.
    #[inline(always)]
    unsafe fn give_block(&self, block: *mut u8, class: usize) {
        let batch = self.current[class].get();
        // SAFETY: the caller's promise.
        unsafe { block.cast::<*mut u8>().write(batch.head) };
        self.current[class].set(Batch { head: block, len: batch.len + 1 });
        if batch.len + 1 >= BATCH + BATCH / 2 {
            self.shed(class);
        }
    }

    #[cold]
    fn refill(&self, class: usize) -> Batch {
        let spare = self.spare[class].replace(Batch::EMPTY);
        if spare.len > 0 {
            return spare;
        }
        crate::thread::clean_up_at_exit();
        if let Some(shared) = SHARED[class].lock().pop() {
            return shared;
        }
        let size = class * ALIGN;
        let head = system_allocate(size * BATCH);
        for index in 0..BATCH {
            // SAFETY: both blocks are inside the chunk, or just past it. `len` ends the list.
            unsafe { head.add(index * size).cast::<*mut u8>().write(head.add((index + 1) * size)) };
        }
        Batch { head, len: BATCH }
    }

    #[cold]
    fn shed(&self, class: usize) {
        crate::thread::clean_up_at_exit();
        let older = self.spare[class].replace(self.current[class].replace(Batch::EMPTY));
        if older.len > 0 {
            SHARED[class].lock().push(older);
        }
    }

    /// Hands every free block to the other threads.
    pub(crate) fn retire(&self) {
        for (class, shared) in SHARED.iter().enumerate() {
            let lists = [&self.current[class], &self.spare[class]];
            let batches = lists.map(|list| list.replace(Batch::EMPTY));
            shared.lock().extend(batches.into_iter().filter(|batch| batch.len > 0));
        }
        self.doomed.borrow_mut().shrink_to_fit();
    }

    #[cold]
    pub(super) fn doom(&self, object: Slot) {
        self.doomed.borrow_mut().push(object);
    }

    #[inline]
    pub(super) fn next_doomed(&self) -> Option<Slot> {
        // SAFETY: the borrow ends at once.
        let is_empty = unsafe { self.doomed.try_borrow_unguarded() }.is_ok_and(Vec::is_empty);
        if is_empty { None } else { self.doomed.borrow_mut().pop() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn blocks_are_distinct_and_come_back_through_another_heap() {
        const CLASS: usize = CLASSES - 1;
        let (maker, freer) = (Heap::new(), Heap::new());
        let mut seen = HashSet::new();
        for _ in 0..20 {
            let blocks: HashSet<_> = (0..4 * BATCH).map(|_| maker.take_block(CLASS)).collect();
            assert_eq!(blocks.len(), 4 * BATCH);
            for &block in &blocks {
                // SAFETY: the block is of this class, and nothing uses it.
                unsafe { freer.give_block(block, CLASS) };
            }
            seen.extend(blocks);
        }
        assert!(seen.len() <= 10 * BATCH, "{} blocks were carved", seen.len());
    }

    /// Debug builds do not pool, so nothing else in the suite reaches the free lists.
    #[test]
    fn blocks_of_every_class_keep_their_contents_while_others_come_and_go() {
        // The tests beside this one count the blocks of the last two classes.
        for class in 1..CLASSES - 2 {
            let (heaps, mut random) = ([Heap::new(), Heap::new()], fastrand::Rng::with_seed(1));
            let mut held: Vec<(*mut u8, u8)> = Vec::new();
            // Growing and shrinking by several batches crosses every edge of a list.
            for target in [3 * BATCH, 1, 5 * BATCH, BATCH, 2 * BATCH, 0] {
                while held.len() != target {
                    let heap = &heaps[usize::from(random.u8(..10) == 0)];
                    if held.is_empty() || (held.len() < target) == (random.u8(..4) > 0) {
                        let (block, mark) = (heap.take_block(class), random.u8(..));
                        assert!(block.addr().is_multiple_of(ALIGN));
                        // SAFETY: the block is ours, and this long.
                        unsafe { block.write_bytes(mark, class * ALIGN) };
                        held.push((block, mark));
                    } else {
                        let (block, mark) = held.swap_remove(random.usize(..held.len()));
                        // SAFETY: the block is ours, of this class, and not used again.
                        unsafe {
                            let bytes = std::slice::from_raw_parts(block, class * ALIGN);
                            assert!(bytes.iter().all(|&byte| byte == mark), "in class {class}");
                            heap.give_block(block, class);
                        }
                    }
                }
                heaps[1].retire();
            }
        }
    }

    #[test]
    fn a_heap_that_retires_loses_no_block() {
        const CLASS: usize = CLASSES - 2;
        let take =
            |heap: &Heap| HashSet::<_>::from_iter((0..2 * BATCH).map(|_| heap.take_block(CLASS)));
        let (first, second) = (Heap::new(), Heap::new());
        let blocks = take(&first);
        // SAFETY: the blocks are of this class, and nothing uses them.
        blocks.iter().for_each(|&block| unsafe { first.give_block(block, CLASS) });
        first.retire();
        assert_eq!(take(&second), blocks);
        assert!(take(&first).is_disjoint(&blocks));
    }
}
