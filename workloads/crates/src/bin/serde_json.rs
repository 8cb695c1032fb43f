//! Parses JSON, and writes it again.

use crate_workloads::{by_scale, print_checksum, text};

fn main() {
    let (size, rounds) = by_scale((40_000, 5), (6, 8000));
    let record = |(id, word): (usize, &str)| {
        format!(r#"{{"name": "{word}\n", "id": {id}, "place": [{id}.25, -1e-3], "{word}": null}}"#)
    };
    let document =
        format!("[{}]", Vec::from_iter(text(size).split(' ').enumerate().map(record)).join(",\n"));
    let copy =
        |_| serde_json::to_string_pretty(&document.parse::<serde_json::Value>().unwrap()).unwrap();
    print_checksum(Vec::from_iter((0..rounds).map(copy)));
}
