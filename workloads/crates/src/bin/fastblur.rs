//! Blurs a picture at several radii.

use crate_workloads::{picture, print_checksum};

fn main() {
    let (width, height) = std::hint::black_box((640, 480));
    let bytes = picture(width, height, 3);
    for radius in [2.0, 3.0, 5.0, 8.0, 13.0, 21.0] {
        let mut pixels = bytes.as_chunks().0.to_vec();
        fastblur::gaussian_blur(&mut pixels, width, height, radius);
        print_checksum(pixels.as_flattened());
    }
}
