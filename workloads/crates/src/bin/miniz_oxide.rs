//! Deflates a picture at several levels, and inflates it again.

use crate_workloads::{picture, print_checksum};

fn main() {
    let bytes = picture(800, 600, 3);
    for level in [1, 3, 6] {
        let packed = miniz_oxide::deflate::compress_to_vec(&bytes, level);
        assert!(miniz_oxide::inflate::decompress_to_vec(&packed).unwrap() == bytes);
        print_checksum(packed);
    }
}
