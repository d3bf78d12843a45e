//! The hash of a string, which is the same on every platform.
//!
//! It orders maps and sets, and may seed a level, so a game must not play differently in a browser.
//! Its values are those of the Fx hash on a 64-bit processor, whose library gives others on 32 bits.

const SEEDS: (u64, u64) = (0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344);
const BLOCK_SEED: u64 = 0xa409_3822_299f_31d0;
const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;

pub fn of_text(text: &str) -> u64 {
    let (bytes, length) = (text.as_bytes(), text.len());
    let long = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().expect("it is inside"));
    let short = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().expect("it is inside"));
    // Two words cover the end of the text, and overlap if it is short. Blocks of 16 cover the rest.
    let ending: (u64, u64) = match length {
        0 => (0, 0),
        1..4 => {
            (bytes[0].into(), u16::from_le_bytes([bytes[length / 2], bytes[length - 1]]).into())
        }
        4..8 => (short(0).into(), short(length - 4).into()),
        _ => (long(length.saturating_sub(16)), long(length - 8)),
    };
    let (first, second) =
        (0..length.saturating_sub(1) / 16).fold(SEEDS, |(first, second), block| {
            (second, mix(first ^ long(16 * block), BLOCK_SEED ^ long(16 * block + 8)))
        });
    let whole = mix(first ^ ending.0, second ^ ending.1) ^ length as u64;
    whole.wrapping_mul(MULTIPLIER).wrapping_add(0xff).wrapping_mul(MULTIPLIER).rotate_left(26)
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}
