//! Measures how far apart pieces of a text are.

fn main() {
    crate_workloads::compare_pieces(|a, b| {
        (
            strsim::levenshtein(a, b),
            strsim::osa_distance(a, b),
            strsim::damerau_levenshtein(a, b),
            strsim::jaro_winkler(a, b).to_bits(),
        )
    });
}
