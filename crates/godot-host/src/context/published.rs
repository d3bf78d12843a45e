//! A value that any thread may replace while others use it, and the main thread reads without counting.

use std::ops::Deref;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use arc_swap::{ArcSwapOption, Guard};
use parking_lot::Mutex;

use super::{Context, retire};

pub struct Published<T: Send + Sync + 'static> {
    counted: ArcSwapOption<T>,
    /// The same value, for the main thread to borrow.
    bare: AtomicPtr<T>,
    replacing: Mutex<()>,
}

impl<T: Send + Sync> Published<T> {
    #[inline]
    pub fn load(&self) -> Guard<Option<Arc<T>>> {
        self.counted.load()
    }

    pub fn load_full(&self) -> Option<Arc<T>> {
        self.counted.load_full()
    }

    /// The value, if there is one and this is the main thread.
    #[inline(always)]
    pub(crate) fn borrow<'a>(&self, context: &'a Context) -> Option<Borrowed<'a, T>> {
        if !context.is_main() {
            return None;
        }
        // SAFETY: a value that is replaced is retired. Only this thread drops those, and not while
        // it counts a borrow.
        let value = unsafe { self.bare.load(Ordering::Acquire).as_ref() }?;
        context.borrows.set(context.borrows.get() + 1);
        Some(Borrowed { value, context })
    }

    /// Drop the result once no lock is held, since that may free the old value.
    #[must_use]
    pub(crate) fn replace(&self, value: Option<Arc<T>>) -> Replaced<T> {
        let _turn = self.replacing.lock();
        let bare = value.as_ref().map_or(ptr::null(), Arc::as_ptr);
        let replaced = self.counted.swap(value);
        self.bare.store(bare.cast_mut(), Ordering::Release);
        Replaced(replaced)
    }
}

impl<T: Send + Sync> Default for Published<T> {
    fn default() -> Self {
        let (counted, bare, replacing) = Default::default();
        Self { counted, bare, replacing }
    }
}

impl<T: Send + Sync> Drop for Published<T> {
    fn drop(&mut self) {
        drop(self.replace(None));
    }
}

pub(crate) struct Borrowed<'a, T> {
    value: &'a T,
    context: &'a Context,
}

impl<T> Deref for Borrowed<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> Drop for Borrowed<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.context.borrows.set(self.context.borrows.get() - 1);
    }
}

/// A value that is published no more, but may still be borrowed.
pub(crate) struct Replaced<T: Send + Sync + 'static>(Option<Arc<T>>);

impl<T: Send + Sync> Drop for Replaced<T> {
    fn drop(&mut self) {
        if let Some(value) = self.0.take() {
            retire(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::drop_retired;
    use super::*;

    /// One test, since a process has one main thread.
    #[test]
    fn a_replaced_value_outlives_every_borrow_and_entry() {
        let (context, published) = (Context::get(), Published::default());
        let publish = |number: u32| {
            let value = Arc::new(number);
            let weak = Arc::downgrade(&value);
            drop(published.replace(Some(value)));
            weak
        };
        let first = publish(1);
        assert!(published.borrow(context).is_none(), "only the main thread borrows");
        context.mark_as_main();

        let borrowed = published.borrow(context).unwrap();
        let second = std::thread::scope(|scope| scope.spawn(|| publish(2)).join().unwrap());
        let third = publish(3);
        assert_eq!((*borrowed, *published.borrow(context).unwrap()), (1, 3));
        assert_eq!((first.strong_count(), second.strong_count()), (1, 1));
        drop(borrowed);
        drop_retired();
        assert_eq!((first.strong_count(), second.strong_count()), (0, 0));

        let fourth = context.enter(None, || publish(4));
        assert_eq!(third.strong_count(), 1);
        drop(published);
        assert_eq!((third.strong_count(), fourth.strong_count()), (0, 0));
    }
}
