//! Makes the placeholder of a picture, and draws it.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (side, rounds) = by_scale((400, 3), (4, 2000));
    let pixels = picture(side as usize, side as usize, 4);
    for _ in 0..rounds {
        let hash = blurhash::encode(4, 3, side, side, &pixels).unwrap();
        print_checksum(blurhash::decode(&hash, side, side, 1.0).unwrap());
    }
}
