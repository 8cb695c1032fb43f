//! Compresses text, and decompresses it.

use crate_workloads::{by_scale, print_checksum, text};
use lzss::{SliceReader, VecWriter};

type Codec = lzss::Lzss<10, 4, b' ', { 1 << 10 }, { 2 << 10 }>;

fn main() {
    let (size, rounds) = by_scale((100_000, 1), (20, 400));
    let text = text(size).into_bytes();
    for _ in 0..rounds {
        let packed =
            Codec::compress_stack(SliceReader::new(&text), VecWriter::with_capacity(size)).unwrap();
        let unpacked =
            Codec::decompress_stack(SliceReader::new(&packed), VecWriter::with_capacity(size));
        assert!(unpacked.unwrap() == text);
        print_checksum(packed);
    }
}
