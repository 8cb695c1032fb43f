// Common prefixes that the data end after two or three trips.
#[inline(never)]
fn common(a: &[u8], b: &[u8], limit: usize) -> usize {
    let mut length = 0;
    while length < limit && a[length] == b[length] {
        length += 1;
    }
    length
}

fn main() {
    let bits = Vec::from_iter(
        (0..1000u32).map(|k| u8::from(k.wrapping_mul(k).wrapping_mul(2654435761) >> 29 == 0)),
    );
    let limit = std::hint::black_box(200);
    let starts = (0..700).flat_map(|i| (0..i).map(move |j| (i, j)));
    println!("{}", starts.map(|(i, j)| common(&bits[i..], &bits[j..], limit)).sum::<usize>());
}
