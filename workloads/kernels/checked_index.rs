//! The second difference of an exponential, by indices that are checked.
//! `--cfg after` gives the ideal form.

include!("../guards/harness.rs");

#[inline(never)]
fn kernel(out: &mut [f64], a: &[f64], n: usize) {
    if cfg!(after) {
        let (mut before, mut here) = (a[0].exp(), a[1].exp());
        for (out, next) in out[1..n - 1].iter_mut().zip(&a[2..n]) {
            let after = next.exp();
            *out = before - 2.0 * here + after;
            (before, here) = (here, after);
        }
    } else {
        for i in 1..n - 1 {
            out[i] = a[i - 1].exp() - 2.0 * a[i].exp() + a[i + 1].exp();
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
