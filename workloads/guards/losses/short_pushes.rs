// Appends of a few items each.
#[inline(never)]
fn append(out: &mut Vec<u8>, words: &[u32]) {
    for word in words {
        out.push((word * 3 + 1) as u8);
    }
}

fn main() {
    let (words, mut bytes) = (Vec::from_iter(0..9), Vec::new());
    for round in 0..300_000 {
        bytes.truncate(1);
        append(std::hint::black_box(&mut bytes), std::hint::black_box(&words[..2 + round % 8]));
    }
    println!("{bytes:?}");
}
