//! The difference of a saturating curve, over a slice zipped with its own tail.
//! `--cfg after` gives the ideal form.

include!("../guards/harness.rs");

#[inline(never)]
fn kernel(out: &mut [f64], a: &[f64], n: usize) {
    let curve = |x: f64| x / (1.0 + x * x).sqrt();
    if cfg!(after) {
        let mut before = curve(a[0]);
        for (out, &next) in out.iter_mut().zip(&a[1..n]) {
            let after = curve(next);
            *out = after - before;
            before = after;
        }
    } else {
        for (i, (&here, &next)) in a.iter().zip(&a[1..n]).enumerate() {
            out[i] = curve(next) - curve(here);
        }
    }
}

fn main() {
    let input = Vec::from_iter(numbers(1024).iter().map(|&it| 1.0 + f64::from(it) / 64.0));
    let mut output = vec![0.0; input.len()];
    time(&mut output, |_| {}, |output| kernel(output, &input, black_box(input.len())));
    let halves = output.iter().flat_map(|it| [it.to_bits() as u32, (it.to_bits() >> 32) as u32]);
    print_checksum(&Vec::from_iter(halves));
}
