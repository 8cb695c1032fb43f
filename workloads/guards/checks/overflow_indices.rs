// Index arithmetic that is checked for overflow, as well as against the lengths.
// Flags: -Coverflow-checks=on
include!("../harness.rs");

#[inline(never)]
fn kernel(out: &mut [u32], image: &[u32], stride: usize, width: usize, height: usize) {
    for y in 0..height {
        for x in 0..width {
            let (here, right) = (get!(image, y * stride + x), get!(image, y * stride + x + 1));
            set!(out, y * width + x, here.abs_diff(right));
        }
    }
}

fn main() {
    let image = numbers(130 * 32);
    let (width, height) = (trips(128), trips(32));
    measure(128 * 32, |out| {
        kernel(out, &image, black_box(130), black_box(width), black_box(height))
    });
}
