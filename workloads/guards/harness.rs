// The driver of the Rust kernels of ssa-guard, with the command line and the output of guards.h.
// `--cfg after -Coverflow-checks=off` drops the checks, which gives the ideal time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::Instant;

#[allow(unused_macros)]
macro_rules! get {
    ($slice:expr, $index:expr) => {
        if cfg!(after) {
            unsafe { *$slice.get_unchecked($index) }
        } else {
            $slice[$index]
        }
    };
}

#[allow(unused_macros)]
macro_rules! set {
    ($slice:expr, $index:expr, $value:expr) => {{
        let value = $value;
        if cfg!(after) {
            unsafe { *$slice.get_unchecked_mut($index) = value }
        } else {
            $slice[$index] = value
        }
    }};
}

#[allow(dead_code)]
fn numbers(count: usize) -> Vec<u32> {
    black_box((0..count as u32).map(|k| k.wrapping_mul(2654435761) >> 24).collect())
}

fn argument(position: usize) -> Option<usize> {
    std::env::args().nth(position).map(|word| word.parse().expect("the arguments are numbers"))
}

/// A loop's trip count.
#[allow(dead_code)]
fn trips(usual: usize) -> usize {
    argument(3).map_or(usual, |chosen| chosen.min(usual))
}

/// Times `kernel` on a state, which is reset before each sample.
fn time<T>(state: &mut T, reset: impl Fn(&mut T), kernel: impl Fn(&mut T)) {
    let (samples, calls) = (argument(1).unwrap_or(1000), argument(2).unwrap_or(1));
    let times = (0..samples).map(|_| {
        reset(state);
        let start = Instant::now();
        for _ in 0..calls {
            kernel(black_box(state));
        }
        start.elapsed().as_nanos()
    });
    eprintln!("{:.2}", times.min().expect("there is a sample") as f64 / calls as f64);
}

fn print_checksum(output: &[u32]) {
    let mut hasher = DefaultHasher::new();
    output.hash(&mut hasher);
    println!("{:016x}", hasher.finish());
}

/// Times `kernel` on a zeroed output of `size` numbers.
#[allow(dead_code)]
fn measure(size: usize, kernel: impl Fn(&mut [u32])) {
    let mut output = vec![0; size];
    time(&mut output, |it| it.fill(0), |it| kernel(it));
    print_checksum(&output);
}
