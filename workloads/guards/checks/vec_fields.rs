// Vectors and sizes behind `&mut self`.
include!("../harness.rs");

struct Grid {
    cells: Vec<u32>,
    width: usize,
    height: usize,
}

impl Grid {
    #[inline(never)]
    fn blend(&mut self, other: &Grid) {
        for y in 0..self.height {
            for x in 0..self.width {
                let mixed =
                    get!(self.cells, y * self.width + x) + get!(other.cells, y * other.width + x);
                set!(self.cells, y * self.width + x, mixed / 2);
            }
        }
    }
}

fn main() {
    let other = Grid { cells: numbers(130 * 32), width: 130, height: 32 };
    let mut grid = Grid { cells: vec![0; 128 * 32], width: trips(128), height: trips(32) };
    time(&mut grid, |_| {}, |grid| grid.blend(black_box(&other)));
    print_checksum(&grid.cells);
}
