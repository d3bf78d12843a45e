//! Any text is refused with a reason, or gives bytecode that the verifier accepts.
#![no_main]

#[path = "../../crates/godot-types/tests/mutations/mutant.rs"]
mod mutant;

use std::cell::RefCell;

use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
use mutant::Compilers;

thread_local! {
    // They are kept, as an editor keeps them, and since reading the library is most of the work.
    static COMPILERS: RefCell<Compilers> = RefCell::default();
}

fuzz_target!(|text: &str| {
    COMPILERS.with_borrow_mut(|compilers| compilers.compile(text));
});

/// Writes `text` with one form replaced, if that fits.
fn graft(text: &[u8], donor: &[u8], seed: u32, output: &mut [u8]) -> Option<usize> {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let grafted =
        mutant::graft(str::from_utf8(text).ok()?, str::from_utf8(donor).ok()?, &mut random)?;
    output.get_mut(..grafted.len())?.copy_from_slice(grafted.as_bytes());
    Some(grafted.len())
}

// Most changes of bytes only upset the reader, so most changes are of whole forms.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let text = data[..size].to_vec();
    let grafted =
        (!seed.is_multiple_of(4)).then(|| graft(&text, &text, seed, &mut data[..max_size]));
    grafted.flatten().unwrap_or_else(|| fuzzer_mutate(data, size, max_size))
});

fuzz_crossover!(|text: &[u8], donor: &[u8], output: &mut [u8], seed: u32| {
    graft(text, donor, seed, output).unwrap_or(0)
});
