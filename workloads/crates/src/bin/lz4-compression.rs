//! Compresses text, and decompresses it.

use crate_workloads::{by_scale, print_checksum, text};

fn main() {
    let (size, rounds) = by_scale((500_000, 8), (100, 4000));
    let text = text(size).into_bytes();
    for _ in 0..rounds {
        let packed = lz4_compression::compress::compress(&text);
        assert!(lz4_compression::decompress::decompress(&packed).unwrap() == text);
        print_checksum(packed);
    }
}
