//! Vectors: growth, bounds, the types of elements, and what they own.

use std::sync::mpsc;

use fastrand::Rng;
use turmeric_runtime::{Ref, Str, Vector};

use crate::checked_allocator::held_bytes;
use crate::{Probes, on_free, without_leaks};

#[test]
fn a_vector_agrees_with_rusts_through_random_changes() {
    type Element = (String, String, i64, f32);
    without_leaks(|| {
        let mut random = Rng::with_seed(1);
        let (vector, mut model) = (Vector::new::<Element>([]).unwrap(), Vec::new());
        for step in 0..5_000 {
            if random.usize(..200) == 0 {
                let length = random.usize(..=model.len() + 2);
                vector.truncate(length);
                model.truncate(length);
                assert_eq!(vector.to_vec::<Element>().unwrap(), model);
            } else {
                let element = (step.to_string(), "x".repeat(random.usize(..3)), step, random.f32());
                vector.push(element.clone()).unwrap();
                model.push(element);
            }
            let index = random.usize(..model.len() + 2);
            assert_eq!(vector.get::<Element>(index).ok().as_ref(), model.get(index));
            assert_eq!(vector.len(), model.len());
        }
    });
}

#[test]
fn a_vector_releases_each_reference_once_and_frees_its_buffer() {
    without_leaks(|| {
        let probes = Probes::default();
        let before = held_bytes();
        let vector = Vector::new((0..100).map(|_| (probes.make(), probes.make(), 1_i64))).unwrap();
        let (kept, ..): (Ref, Ref, i64) = vector.get(99).unwrap();
        vector.truncate(60);
        assert_eq!(probes.freed(), 79);
        drop(vector);
        assert_eq!(probes.freed(), 199);
        drop(kept);
        assert_eq!((probes.freed(), held_bytes()), (200, before));
    });
}

#[test]
fn elements_of_no_slots_are_counted() {
    without_leaks(|| {
        let vector = Vector::new([(); 1000]).unwrap();
        vector.truncate(10);
        assert_eq!((vector.len(), vector.to_slots(), vector.get(9)), (10, vec![], Ok(())));
        assert!(vector.get::<()>(10).is_err());
    });
}

#[test]
fn an_element_of_another_shape_or_past_the_end_is_refused() {
    without_leaks(|| {
        let vector = Vector::new([8_i64]).unwrap();
        let refusal = || Some("the vector holds another type".to_owned());
        assert_eq!(vector.get::<Str>(0).err(), refusal());
        assert_eq!(vector.to_vec::<(i64, i64)>().err(), refusal());
        assert_eq!(vector.push(Str::new("text")).err(), refusal());
        assert!(vector.get::<i64>(1).is_err() && vector.get::<i64>(usize::MAX).is_err());
        assert_eq!(vector.to_vec(), Ok(vec![8_i64]));
    });
}

#[test]
#[should_panic = "references must come first"]
fn an_element_with_a_reference_after_a_number_is_refused() {
    let _ = Vector::new([(1_i64, Ref::NULL)]);
}

#[test]
fn code_that_a_truncation_runs_may_grow_the_vector() {
    without_leaks(|| {
        let (probes, (report, lengths)) = (Probes::default(), mpsc::channel());
        let vector = Vector::new([probes.make()]).unwrap();
        let same = vector.clone();
        let growing = on_free(move || {
            report.send(same.len()).unwrap();
            (0..100).for_each(|_| same.push(Ref::NULL).unwrap());
        });
        [growing, probes.make()].into_iter().for_each(|object| vector.push(object).unwrap());
        vector.truncate(1);
        assert_eq!((lengths.try_recv(), vector.len(), probes.freed()), (Ok(1), 101, 1));
    });
}
