//! Measures how far apart pieces of a text are.

use crate_workloads::{by_scale, print_checksum, text};

fn main() {
    let (length, pairs) = by_scale((200, 100), (4, 20_000));
    let text = text(length * (pairs + 1));
    let piece = |number: usize| &text[number * length..][..length];
    let measure = |number| {
        let (a, b) = (piece(number), piece(number + 1));
        (
            distance::levenshtein(a, b),
            distance::damerau_levenshtein(a, b),
            distance::sift3(a, b).to_bits(),
        )
    };
    print_checksum(Vec::from_iter((0..pairs).map(measure)));
}
