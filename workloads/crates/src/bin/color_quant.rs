//! Finds a palette for a picture, as a GIF encoder does, and maps the pixels to it.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (width, height, colours, rounds) = by_scale((800, 600, 256, 1), (8, 8, 16, 300));
    let pixels = picture(width, height, 4);
    for _ in 0..rounds {
        let palette = color_quant::NeuQuant::new(10, colours, &pixels);
        print_checksum(Vec::from_iter(pixels.chunks(4).map(|pixel| palette.index_of(pixel) as u8)));
    }
}
