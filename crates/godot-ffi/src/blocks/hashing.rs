//! The hashes that the engine files a dictionary's keys under.

/// Thomas Wang's hash of 64 bits to 32.
#[inline(always)]
pub fn of_integer(number: u64) -> u32 {
    let spread = (number << 18).wrapping_sub(number).wrapping_sub(1);
    let spread = (spread ^ spread >> 31).wrapping_mul(21);
    let spread = (spread ^ spread >> 11).wrapping_mul(65);
    (spread ^ spread >> 22) as u32
}

/// MurmurHash3 of an integer vector's components, without their count.
#[inline(always)]
pub fn of_components<const COUNT: usize>(components: [u32; COUNT]) -> u32 {
    const SEED: u32 = 0x07f0_7c65;
    let hash = components.into_iter().fold(SEED, |hash, component| {
        let mixed = component.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ mixed).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    });
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

/// Bernstein's hash of characters, none of which is a NUL.
#[inline(always)]
pub fn of_text(characters: impl IntoIterator<Item = u32>) -> u32 {
    characters
        .into_iter()
        .fold(5381, |hash, character| hash.wrapping_mul(33).wrapping_add(character))
}
