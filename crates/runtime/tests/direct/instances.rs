//! Script instances: their fields, a change of class, and their owner's death.

use std::ptr::{NonNull, null_mut};
use std::sync::mpsc;

use turmeric_runtime::Kind::{self, F64, Int};
use turmeric_runtime::{Class, Instance, Slot};

use crate::{Probes, on_free, without_leaks};

const REF: Kind = Kind::Ref;

fn class(fields: &[Kind]) -> Class {
    Class::new(fields.into(), vec![])
}

fn instance(kinds: &[Kind], values: &[Slot]) -> Instance {
    let instance = Instance::new(&class(kinds), NonNull::dangling().as_ptr());
    assert!(write(&instance, 0, values));
    instance
}

fn write(instance: &Instance, first: usize, values: &[Slot]) -> bool {
    // SAFETY: each test puts only live objects in the slots of references.
    unsafe { instance.write(first, values) }
}

fn fields(instance: &Instance) -> Vec<Slot> {
    let read = |index| {
        let mut slot = [Slot::ZERO];
        instance.read(index, &mut slot).then_some(slot[0])
    };
    (0..).map_while(read).collect()
}

#[test]
fn fields_start_as_zero_and_a_range_past_them_is_refused_whole() {
    without_leaks(|| {
        let instance = instance(&[Int, REF, F64], &[]);
        assert!(write(&instance, 2, &[Slot(7)]));
        for first in [2, 4, usize::MAX] {
            assert!(!write(&instance, first, &[Slot(1), Slot(2)]));
            assert!(!instance.read(first, &mut [Slot::ZERO; 2]));
        }
        assert_eq!(fields(&instance), [Slot(0), Slot(0), Slot(7)]);
    });
}

#[test]
fn a_write_keeps_what_it_stores_before_it_releases_what_was_there() {
    without_leaks(|| {
        let probes = Probes::default();
        let instance = instance(&[REF, REF], &[probes.make().slot(), probes.make().slot()]);
        // Each object's only count is in the field that the other overwrites.
        let held = fields(&instance);
        assert!(write(&instance, 0, &[held[1], held[0]]));
        assert_eq!(probes.freed(), 0);
        assert!(write(&instance, 1, &[Slot::ZERO]));
        assert_eq!(probes.freed(), 1);
        drop(instance);
        assert_eq!(probes.freed(), 2);
    });
}

#[test]
fn a_new_class_keeps_the_slots_whose_kinds_stay() {
    without_leaks(|| {
        let probes = Probes::default();
        let objects = [(); 3].map(|()| probes.make());
        let [kept, retyped, removed] = objects.each_ref().map(|object| object.slot());
        let values = [kept, Slot(1), retyped, Slot(2), removed];
        let instance = instance(&[REF, Int, REF, Int, REF], &values);
        drop(objects);

        instance.set_class(&class(&[REF, Int, Int, REF]));
        assert_eq!((fields(&instance), probes.freed()), (vec![kept, Slot(1), Slot(0), Slot(0)], 2));
        instance.set_class(&class(&[REF; 40]));
        assert_eq!(fields(&instance), [&[kept][..], &[Slot::ZERO; 39]].concat());
        instance.set_class(&class(&[]));
        assert_eq!((fields(&instance), probes.freed()), (vec![], 3));
    });
}

#[test]
fn the_owners_death_releases_the_fields_for_good() {
    without_leaks(|| {
        let probes = Probes::default();
        let instance = instance(&[Int, REF], &[Slot(1), probes.make().slot()]);
        instance.kill();
        assert_eq!((instance.owner(), probes.freed()), (null_mut(), 1));

        instance.kill();
        instance.part_with(5);
        instance.set_class(&class(&[Int; 9]));
        assert!(!write(&instance, 0, &[Slot(1)]));
        assert_eq!((fields(&instance), instance.former_owner()), (vec![], 0));
    });
}

#[test]
fn code_that_a_release_runs_sees_the_instance_as_the_change_leaves_it() {
    type Change = fn(&Instance);
    let changes: [(Change, &[Slot]); 3] = [
        (Instance::kill, &[]),
        (|instance| instance.set_class(&class(&[Int, Int, Int])), &[Slot(0), Slot(1), Slot(0)]),
        (|instance| assert!(write(instance, 0, &[Slot(0), Slot(2)])), &[Slot(0), Slot(2)]),
    ];
    for (change, expected) in changes {
        without_leaks(|| {
            let (instance, (report, seen)) = (instance(&[REF, Int], &[]), mpsc::channel());
            let same = instance.clone();
            let looking = on_free(move || report.send(fields(&same)).unwrap());
            assert!(write(&instance, 0, &[looking.slot(), Slot(1)]));
            drop(looking);
            change(&instance);
            assert_eq!(seen.try_recv().as_deref(), Ok(expected));
        });
    }
}
