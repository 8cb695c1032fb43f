//! Solves systems of linear equations.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (size, rounds) = by_scale((200, 3), (4, 30_000));
    let (numbers, mut solutions) = (picture(size + 1, size, 1), Vec::new());
    let mut system = Vec::from_iter(
        numbers.chunks(size + 1).map(|row| Vec::from_iter(row.iter().copied().map(f32::from))),
    );
    (0..size).for_each(|row| system[row][row] += 30_000.0);
    let mut matrix = system.clone();
    for _ in 0..rounds {
        matrix.clone_from(&system);
        gauss_jordan_elimination::gauss_jordan_elimination(&mut matrix);
        solutions.extend(matrix.iter().map(|row| row[size].to_bits()));
    }
    print_checksum(solutions);
}
