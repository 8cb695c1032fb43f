// A cross of five pixels, clamped to the image in both directions.
include!("../harness.rs");

#[inline(never)]
fn kernel(out: &mut [u32], image: &[u32], width: usize, height: usize) {
    for y in 0..height {
        let (above, below) = (y.saturating_sub(1), (y + 1).min(height - 1));
        let cross = |left: usize, x: usize, right: usize| {
            let at = |x: usize, y: usize| get!(image, y * width + x);
            at(x, above) + at(left, y) + 4 * at(x, y) + at(right, y) + at(x, below)
        };
        let clamped = |x: usize| cross(x.saturating_sub(1), x, (x + 1).min(width - 1));
        if cfg!(after) {
            out[y * width] = clamped(0);
            (1..width - 1).for_each(|x| set!(out, y * width + x, cross(x - 1, x, x + 1)));
            out[y * width + width - 1] = clamped(width - 1);
        } else {
            for x in 0..width {
                out[y * width + x] = clamped(x);
            }
        }
    }
}

fn main() {
    let image = numbers(400 * 12);
    measure(image.len(), |out| kernel(out, &image, black_box(400), black_box(12)));
}
