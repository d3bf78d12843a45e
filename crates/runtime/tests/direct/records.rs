//! Records, and lists of values that own their references.

use std::iter::repeat_n;
use std::panic::catch_unwind;

use turmeric_bytecode::{MAX_SLOTS, MAX_VARIANTS};
use turmeric_runtime::{Kind, Record, Ref, Slot, Str, Values, Vector};

use crate::{Probes, without_leaks};

const LAST_TAG: u16 = MAX_VARIANTS as u16 - 1;

#[test]
fn a_record_of_any_shape_holds_its_slots_and_releases_only_its_references() {
    let shapes = [(0, 0), (1, 0), (0, 1), (3, 14), (MAX_SLOTS, 0), (0, MAX_SLOTS), (1024, 1023)];
    for ((refs, plain), tag) in shapes.into_iter().zip([0, LAST_TAG].into_iter().cycle()) {
        without_leaks(|| {
            let probes = Probes::default();
            let objects = Vec::from_iter((0..refs).map(|_| probes.make()));
            // Releasing one of these as if it were a reference would crash.
            let numbers = Vec::from_iter((1..=plain as u64).map(Slot));
            let slots = Vec::from_iter(objects.iter().map(Ref::slot).chain(numbers.clone()));

            let record = Record::new(tag, objects.into_iter(), &numbers);
            assert_eq!(record.tag(), tag);
            assert_eq!(Vec::from_iter((0..).map_while(|index| record.slot(index))), slots);
            assert_eq!((0..).map_while(|index| record.reference(index)).count(), refs);
            assert_eq!(probes.freed(), 0);
            drop(record);
            assert_eq!(probes.freed(), refs);
        });
    }
}

#[test]
fn a_record_past_a_limit_is_not_made() {
    without_leaks(|| {
        let make = |tag, refs| Record::new(tag, repeat_n(Ref::NULL, refs), &[Slot(1)]);
        assert!(catch_unwind(|| make(LAST_TAG + 1, 0)).is_err());
        assert!(catch_unwind(|| make(0, MAX_SLOTS)).is_err());
    });
}

#[test]
fn an_iterator_that_misstates_its_length_cannot_damage_a_record() {
    struct ClaimingTwo(std::vec::IntoIter<Ref>);
    impl Iterator for ClaimingTwo {
        type Item = Ref;

        fn next(&mut self) -> Option<Ref> {
            self.0.next()
        }
    }
    impl ExactSizeIterator for ClaimingTwo {
        fn len(&self) -> usize {
            2
        }
    }
    for count in [1, 3] {
        without_leaks(|| {
            let refs = vec![Ref::from(Str::new("text")); count];
            let record = Record::new(0, ClaimingTwo(refs.into_iter()), &[Slot(5)]);
            assert_eq!(record.reference(1).unwrap().is_null(), count == 1);
            assert_eq!([record.slot(2), record.slot(3)], [Some(Slot(5)), None]);
        });
    }
}

#[test]
fn values_own_their_references_and_are_read_only_as_what_they_are() {
    without_leaks(|| {
        let probes = Probes::default();
        let values = Values::new((-1_i64, probes.make(), 1.5_f32, Str::new("text")));
        assert_eq!(values.kinds(), [Kind::Int, Kind::Ref, Kind::F32, Kind::Ref]);
        assert_eq!(values.slots()[2], Slot(1.5_f32.to_bits().into()));
        let copy = values.clone();
        drop(values);

        let (number, _, float, text): (i64, Ref, f32, String) = copy.get().unwrap();
        assert_eq!((number, float, text.as_str()), (-1, 1.5, "text"));
        assert!(copy.get::<(i64, Ref, f64, Str)>().is_err());
        assert!(copy.get::<(i64, Ref, f32, Vector)>().unwrap_err().contains("expected a vector"));
        assert_eq!(probes.freed(), 0);
        drop(copy);
        assert_eq!(probes.freed(), 1);
    });
}
