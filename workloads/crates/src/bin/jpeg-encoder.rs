//! Encodes a picture as a baseline and as a progressive JPEG.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (side, rounds) = by_scale((800, 2), (8, 600));
    let pixels = picture(side.into(), side.into(), 3);
    for round in 0..rounds {
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 85);
        encoder.set_progressive(round % 2 == 1);
        encoder.encode(&pixels, side, side, jpeg_encoder::ColorType::Rgb).unwrap();
        print_checksum(file);
    }
}
