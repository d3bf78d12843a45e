//! Any bytes, as JSON or as the file of a `defformat`, are refused at one of their lines, or are a
//! value of their type that survives being written. The first byte picks the type.
#![no_main]

#[path = "../../crates/data/tests/generated/samples.rs"]
mod samples;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use turmeric_data::file::{self, Spec};
use turmeric_data::{Mode, Portable, Schema, Tape, json};

fuzz_target!(|bytes: &[u8]| {
    let [seed, bytes @ ..] = bytes else { return };
    if let Ok(text) = str::from_utf8(bytes) {
        samples::check_text(samples::schema(*seed), text);
    }
    if let Some(saved) = saved_again(samples::schema(*seed), bytes) {
        assert_eq!(saved_again(samples::schema(*seed), &saved), Some(saved.clone()));
    }
});

fn spec(is_binary: bool) -> Spec {
    let extensions = vec!["save".into()];
    Spec { extensions, version: 3, oldest: 2, is_binary, keeps_backup: true, size_limit: 1 << 20 }
}

fn saved_again(schema: &'static Schema, bytes: &[u8]) -> Option<Vec<u8>> {
    let spec = spec(file::is_binary(bytes));
    let may_be_replaced = file::check_not_newer(bytes, spec.version, spec.size_limit).is_ok();
    let contents = file::open(bytes, &spec).ok()?;
    assert!(may_be_replaced);
    let tape = Tape::decode(schema, contents.data, Mode::Portable);
    let tape = tape.map_err(|flaw| contents.lines.place(flaw)).ok()?;
    file::write(tape.encode(&mut Portable).unwrap(), &spec).ok()
}

/// Writes a whole value of some type in one of the three forms, if that fits.
fn valid_input(seed: u32, output: &mut [u8]) -> Option<usize> {
    let random = &mut fastrand::Rng::with_seed(seed.into());
    let first = random.u8(..);
    let tree =
        samples::tree(samples::schema(first), &samples::items(samples::schema(first), random));
    let bytes = match random.u8(..4) {
        form @ (0 | 1) => file::write(tree, &spec(form == 0)).ok()?,
        _ => json::print_readably(&tree).ok()?.into_bytes(),
    };
    let input = [vec![first], bytes].concat();
    output.get_mut(..input.len())?.copy_from_slice(&input);
    Some(input.len())
}

// Changes of bytes alone would seldom get past the names of fields.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let fresh = seed.is_multiple_of(16).then(|| valid_input(seed, &mut data[..max_size]));
    fresh.flatten().unwrap_or_else(|| fuzzer_mutate(data, size, max_size))
});
