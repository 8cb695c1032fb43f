//! The forward difference of a square root, over `windows(2)`. Each root is computed twice.
//!
//! It takes the same argument, and prints the same two figures, as the kernels of `harness.h`.

use std::env;
use std::hint::black_box;
use std::time::Instant;

const N: u32 = 1800;

#[inline(never)]
fn kernel(out: &mut [f64], a: &[f64]) {
    for (out, pair) in out.iter_mut().zip(a.windows(2)) {
        *out = pair[1].sqrt() - pair[0].sqrt();
    }
}

/// FNV-1a over the exact bits.
fn checksum(values: &[f64]) -> u64 {
    let bytes = values.iter().flat_map(|value| value.to_le_bytes());
    bytes
        .fold(0xcbf29ce484222325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}

fn main() {
    let repeats = env::args().nth(1).map_or(18000, |text| text.parse().expect("a repeat count"));
    let input: Vec<_> = (0..N).map(|i| f64::from(i.wrapping_mul(2654435761) >> 12)).collect();
    let mut output = vec![0.0; input.len()];
    let times = (0..repeats).map(|_| {
        let start = Instant::now();
        kernel(black_box(&mut output), black_box(&input));
        start.elapsed()
    });
    let best = times.min().expect("at least one repeat");
    println!("{:016x}", checksum(&output));
    eprintln!("{}", best.as_nanos());
}
