//! Lists that the engine reads and then hands back, with only their first element's address.

use std::alloc::{self, Layout};
use std::any::Any;

/// What lies just before a list's first element.
#[repr(C, align(16))]
struct Header {
    layout: Layout,
    _storage: Box<dyn Any>,
}

/// Copies a list to a block of its own, which keeps `storage`, that the elements point into, until
/// [`take_back`].
pub fn lend<T: Copy>(list: &[T], storage: impl Any) -> *const T {
    const { assert!(align_of::<T>() <= align_of::<Header>()) };
    let (layout, _) =
        Layout::new::<Header>().extend(Layout::for_value(list)).expect("the list is in memory");
    // SAFETY: the block has room for the header and then the elements, which its end is aligned for.
    unsafe {
        let header = alloc::alloc(layout).cast::<Header>();
        if header.is_null() {
            alloc::handle_alloc_error(layout);
        }
        header.write(Header { layout, _storage: Box::new(storage) });
        let first = header.add(1).cast::<T>();
        first.copy_from_nonoverlapping(list.as_ptr(), list.len());
        first
    }
}

/// # Safety
/// The list must come from [`lend`], and is not to be used again.
pub unsafe fn take_back<T>(list: *const T) {
    // SAFETY: `lend` put a header there, at the start of a block with that layout.
    unsafe {
        let block = list.cast::<Header>().sub(1);
        let header = block.read();
        alloc::dealloc(block.cast_mut().cast(), header.layout);
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn lists_keep_their_storage_and_come_back_in_any_order() {
        let storage = [(); 3].map(Rc::new);
        let contents: [&[u64]; 3] = [&[1, 2, 3], &[], &[u64::MAX; 1000]];
        let lists = [0, 1, 2].map(|index| lend(contents[index], storage[index].clone()));
        for index in [1, 0, 2] {
            assert_eq!(Rc::strong_count(&storage[index]), 2);
            // SAFETY: the list has this many elements, and is taken back once.
            unsafe {
                let read = std::slice::from_raw_parts(lists[index], contents[index].len());
                assert_eq!(read, contents[index]);
                take_back(lists[index]);
            }
            assert_eq!(Rc::strong_count(&storage[index]), 1);
        }
    }
}
