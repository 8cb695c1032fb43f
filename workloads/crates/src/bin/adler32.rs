//! Sums text, at once and through a rolling window.

use crate_workloads::{by_scale, print_checksum, text};

fn main() {
    let (size, rounds) = by_scale((100_000, 100), (12, 200_000));
    let (text, mut sums) = (text(size).into_bytes(), 0);
    for _ in 0..rounds {
        let mut sum = adler32::RollingAdler32::from_buffer(std::hint::black_box(&text));
        for &byte in &text[..size / 4] {
            sum.remove(size, byte);
            sum.update(byte);
        }
        sums += u64::from(sum.hash());
    }
    print_checksum(sums);
}
