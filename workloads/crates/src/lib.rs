//! Inputs and a checksum for the workloads.

use std::hash::{DefaultHasher, Hash, Hasher};

/// With the argument `small`, a workload does many small jobs in place of a few large ones.
pub fn by_scale<T>(large: T, small: T) -> T {
    std::hint::black_box(if std::env::args().any(|word| word == "small") { small } else { large })
}

/// Words, of which a few are common and most are rare.
pub fn text(size: usize) -> String {
    let mut state = 42u64;
    let mut below = |bound: u64| {
        state = state * 48271 % 2147483647;
        state % bound
    };
    let mut text = String::new();
    while text.len() < size {
        let rank = (0..3).fold(4000, |bound, _| 1 + below(bound));
        let word = (rank as u32).wrapping_mul(2654435761);
        let letter = |place| b"etaoinshrdlucmfwypvb"[(word / 11u32.pow(place) % 20) as usize];
        text.extend((0..2 + word % 7).map(letter).chain([b' ']).map(char::from));
    }
    text.truncate(size);
    text
}

/// Shaded squares with a little noise, as rows of pixels with `channels` bytes each.
pub fn picture(width: usize, height: usize, channels: usize) -> Vec<u8> {
    let mut state = 42u32;
    let mut bytes = Vec::with_capacity(width * height * channels);
    for y in 0..height {
        for x in 0..width {
            state = state.wrapping_mul(1664525).wrapping_add(1013904223);
            let shade = y / 2 + (x / 32 + y / 32) % 2 * 60 + (state >> 30) as usize;
            bytes.extend((0..channels).map(|channel| (shade + (x << channel) / 4) as u8));
        }
    }
    std::hint::black_box(bytes)
}

pub fn print_checksum(result: impl Hash) {
    let mut hasher = DefaultHasher::new();
    result.hash(&mut hasher);
    println!("{:016x}", hasher.finish());
}

/// Prints a checksum of what `measure` says of neighbouring pieces of a text.
pub fn compare_pieces<T: Hash>(measure: impl Fn(&str, &str) -> T) {
    let (length, pairs) = by_scale((200, 100), (4, 20_000));
    let text = text(length * (pairs + 1));
    let piece = |number: usize| &text[number * length..][..length];
    let results = (0..pairs).map(|number| measure(piece(number), piece(number + 1)));
    print_checksum(Vec::from_iter(results));
}
