//! Strings, literals, symbols and type tags.

use std::thread;

use turmeric_runtime::{Ref, Slot, Str, Symbol, live_objects, type_number, type_tag};

use crate::without_leaks;

#[test]
fn a_string_of_any_length_holds_its_parts() {
    without_leaks(|| {
        for length in (0..300).chain([1 << 20]) {
            let first = "a".repeat(length);
            let joined = Str::concat(&[&first, "", "é\0😀"]);
            assert_eq!(joined.as_str(), format!("{first}é\0😀"));
            assert_eq!(Str::new(&first).as_str(), first);
        }
    });
}

#[test]
fn the_empty_string_is_null() {
    for empty in [Str::new(""), Str::concat(&[]), Str::concat(&["", ""]), Str::literal("")] {
        assert_eq!(empty.as_str(), "");
        assert!(Ref::from(empty).is_null());
    }
    assert_eq!((Symbol::new(""), Symbol::default().name()), (Symbol::default(), ""));
}

#[test]
fn a_literal_is_one_object_that_no_release_frees() {
    let before = live_objects();
    let slot = Ref::from(Str::literal("for ever")).slot();
    for _ in 0..3 {
        // SAFETY: a literal needs no count.
        drop(unsafe { Ref::from_owned(slot) });
    }
    let again = Str::literal("for ever");
    assert_eq!((again.as_ref().slot(), again.as_str()), (slot, "for ever"));
    assert_eq!(live_objects(), before);
}

#[test]
fn threads_agree_on_symbols_which_outlive_them() {
    let intern = || Vec::from_iter((0..500).map(|number| Symbol::new(&format!("name {number}"))));
    let [first, second] = [(); 2].map(|()| thread::spawn(intern)).map(|it| it.join().unwrap());
    assert_eq!(first, second);
    for (number, symbol) in first.into_iter().enumerate() {
        assert_eq!(symbol.name(), format!("name {number}"));
    }
}

#[test]
fn types_of_one_name_have_different_tags() {
    let [first, second] = [7001, 7002].map(|number| type_tag(number, "Twin"));
    assert_eq!(first, type_tag(7001, "Twin"));
    assert_eq!([first, second].map(type_number), [Some(7001), Some(7002)]);
    assert_eq!(type_number(Symbol::new("Twin").into()), None);
    assert_eq!(type_tag(0, "nil"), Slot::ZERO);
}
