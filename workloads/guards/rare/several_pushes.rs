// Three pushes on each trip.
include!("../harness.rs");

#[inline(never)]
fn kernel(out: &mut Vec<u8>, pixels: &[u32]) {
    if cfg!(after) {
        return out
            .extend(pixels.iter().flat_map(|&it| [it as u8, (it >> 8) as u8, (it >> 16) as u8]));
    }
    for &pixel in pixels {
        out.push(pixel as u8);
        out.push((pixel >> 8) as u8);
        out.push((pixel >> 16) as u8);
    }
}

fn main() {
    let pixels = numbers(2000);
    measure(1, |out| {
        let mut bytes = Vec::with_capacity(6000);
        kernel(black_box(&mut bytes), &pixels);
        out[0] = bytes[5997].into();
    });
}
