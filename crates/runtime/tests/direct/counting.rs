//! Counting and freeing, whatever the object.

use std::sync::Barrier;
use std::thread;

use turmeric_runtime::{
    Boxed, Closure, Instance, MAX_ALLOCATION_BYTES, Record, Ref, Str, Vector, check_allocation,
};

use crate::{Probes, on_free, without_leaks};

#[test]
fn an_object_is_freed_with_its_last_count() {
    without_leaks(|| {
        let probes = Probes::default();
        let first = probes.make();
        let slot = first.clone().into_slot();
        drop(first);
        assert_eq!(probes.freed(), 0);
        // SAFETY: the slot took a count.
        drop(unsafe { Ref::from_owned(slot) });
        assert_eq!(probes.freed(), 1);
    });
}

#[test]
fn threads_that_let_go_together_free_each_object_once() {
    const OBJECTS: usize = 20_000;
    let (probes, start) = (Probes::default(), Barrier::new(4));
    let objects: Vec<Ref> = (0..OBJECTS).map(|_| probes.make()).collect();
    thread::scope(|scope| {
        for share in [objects.clone(), objects.clone(), objects.clone(), objects] {
            scope.spawn(|| {
                start.wait();
                share.into_iter().for_each(|object| drop((object.clone(), object)));
            });
        }
    });
    assert_eq!(probes.freed(), OBJECTS);
}

#[test]
fn a_long_chain_of_any_objects_is_freed_on_a_small_stack() {
    fn record(refs: [Ref; 2]) -> Ref {
        Record::new(0, refs.into_iter(), &[]).into()
    }
    let links: [fn(Ref) -> Ref; 4] = [
        |next| record([Str::new("leaf").into(), next]),
        |next| record([next, Str::new("leaf").into()]),
        |next| Vector::new([next]).unwrap().into(),
        |next| Boxed::new(next).into(),
    ];
    let test = move || {
        // Each link alone, and then all of them in turn.
        for links in links.chunks(1).chain([&links[..]]) {
            let probes = Probes::default();
            let chain = links.iter().cycle().take(50_000);
            drop(chain.fold(probes.make(), |next, link| link(next)));
            assert_eq!(probes.freed(), 1);
        }
    };
    let small = thread::Builder::new().stack_size(256 << 10);
    small.spawn(move || without_leaks(test)).unwrap().join().unwrap();
}

#[test]
fn a_panic_while_freeing_one_object_does_not_keep_the_others() {
    without_leaks(|| {
        let probes = Probes::default();
        let failing = on_free(|| std::panic::resume_unwind(Box::new(())));
        drop(Vector::new([probes.make(), failing, probes.make()]));
        assert_eq!(probes.freed(), 2);
    });
}

#[test]
fn a_reference_is_only_the_handle_that_it_was_made_as() {
    without_leaks(|| {
        let handles = |object: Ref| {
            let found = [
                ("string", object.downcast::<Str>().is_some()),
                ("vector", object.downcast::<Vector>().is_some()),
                ("record", object.downcast::<Record>().is_some()),
                ("closure", object.downcast::<Closure>().is_some()),
                ("instance", object.downcast::<Instance>().is_some()),
                ("i64", object.downcast::<Boxed<i64>>().is_some()),
                ("u64", object.downcast::<Boxed<u64>>().is_some()),
            ];
            Vec::from_iter(found.into_iter().filter(|(_, is)| *is).map(|(name, _)| name))
        };
        assert_eq!(handles(Ref::NULL), ["string"]);
        assert_eq!(handles(Str::new("text").into()), ["string"]);
        assert_eq!(handles(Vector::new([1_i64]).unwrap().into()), ["vector"]);
        assert_eq!(handles(Record::new(999, [].into_iter(), &[]).into()), ["record"]);
        assert_eq!(handles(Boxed::new(1_i64).into()), ["i64"]);
        assert_eq!(handles(Boxed::new(1_u64).into()), ["u64"]);
    });
}

#[test]
fn a_size_is_refused_if_it_is_negative_too_large_or_overflows() {
    let most = (MAX_ALLOCATION_BYTES / 8) as i64;
    assert_eq!(check_allocation(most, 8), Ok(MAX_ALLOCATION_BYTES));
    assert_eq!(check_allocation(0, 8), Ok(0));
    assert_eq!(check_allocation(-1, 8), Err("negative size: -1".into()));
    for count in [most + 1, 1 << 61, i64::MAX] {
        assert!(check_allocation(count, 8).unwrap_err().contains("exceed the limit of 4 GiB"));
    }
}
