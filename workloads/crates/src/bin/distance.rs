//! Measures how far apart pieces of a text are.

fn main() {
    crate_workloads::compare_pieces(|a, b| {
        (
            distance::levenshtein(a, b),
            distance::damerau_levenshtein(a, b),
            distance::sift3(a, b).to_bits(),
        )
    });
}
