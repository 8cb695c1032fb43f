//! Blurs a picture at several radii.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (width, height, rounds) = by_scale((640, 480, 1), (4, 4, 300));
    let bytes = picture(width, height, 3);
    for radius in [2.0, 3.0, 5.0, 8.0, 13.0, 21.0].repeat(rounds) {
        let mut pixels = bytes.as_chunks().0.to_vec();
        fastblur::gaussian_blur(&mut pixels, width, height, radius);
        print_checksum(pixels.as_flattened());
    }
}
