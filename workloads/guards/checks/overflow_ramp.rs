// A value that grows with the counter, and is checked for overflow. No index is checked.
// Flags: -Coverflow-checks=on
include!("../harness.rs");

#[inline(never)]
fn kernel(out: &mut [u32], start: u32, step: u32, count: u32) {
    for (i, value) in (0..count).zip(out) {
        *value ^= start + i * step;
    }
}

fn main() {
    let count = trips(4000) as u32;
    measure(4000, |out| kernel(out, black_box(7), black_box(3), black_box(count)));
}
