//! Finds a palette for a picture, as a GIF encoder does, and maps the pixels to it.

use crate_workloads::{picture, print_checksum};

fn main() {
    let pixels = picture(800, 600, 4);
    let palette = color_quant::NeuQuant::new(10, 256, &pixels);
    print_checksum(Vec::from_iter(pixels.chunks(4).map(|pixel| palette.index_of(pixel) as u8)));
}
