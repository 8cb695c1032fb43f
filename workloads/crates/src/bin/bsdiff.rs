//! Makes a patch between two versions of a text, and applies it.

use crate_workloads::{by_scale, print_checksum, text};

fn main() {
    let (size, rounds) = by_scale((300_000, 1), (40, 3000));
    let old = text(size);
    let new = old.replace("ta", "tha").replace("io", "");
    for _ in 0..rounds {
        let (mut patch, mut patched) = (Vec::new(), Vec::new());
        bsdiff::diff(old.as_bytes(), new.as_bytes(), &mut patch).unwrap();
        bsdiff::patch(old.as_bytes(), &mut &patch[..], &mut patched).unwrap();
        assert!(patched == new.as_bytes());
        print_checksum(patch);
    }
}
