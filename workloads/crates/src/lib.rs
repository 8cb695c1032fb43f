//! Inputs and a checksum for the workloads.

use std::hash::{DefaultHasher, Hash, Hasher};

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
