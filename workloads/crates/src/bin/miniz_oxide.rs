//! Deflates a picture at several levels, and inflates it again.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (width, height, rounds) = by_scale((800, 600, 1), (8, 8, 100));
    let bytes = picture(width, height, 3);
    for level in [1, 3, 6].repeat(rounds) {
        let packed = miniz_oxide::deflate::compress_to_vec(&bytes, level);
        assert!(miniz_oxide::inflate::decompress_to_vec(&packed).unwrap() == bytes);
        print_checksum(packed);
    }
}
