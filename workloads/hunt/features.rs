//! The Rust whose IR is unlike C's: panics that unwind, enums with niches, wide integers,
//! checked arithmetic, iterators, trait objects and futures. Prints a line for each part.

use std::future::{poll_fn, Future};
use std::hint::black_box;
use std::num::NonZeroU8;
use std::panic;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

static CHECKSUM: AtomicU32 = AtomicU32::new(0);

fn observe(value: u32) {
    CHECKSUM.store((CHECKSUM.load(Relaxed) ^ value).wrapping_mul(16777619).rotate_left(5), Relaxed);
}

struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        observe(self.0);
    }
}

fn panics() {
    let table = black_box([3_u32, 0, 9, 4]);
    for start in 0..12_u32 {
        let outcome = panic::catch_unwind(|| {
            let mut held = Some(Noisy(start));
            let mut value = start;
            for step in 0..start % 4 {
                let divisor = table[(value % 5) as usize];
                if divisor > 5 {
                    held = held.xor(Some(Noisy(step)));
                }
                value = (value + 100).checked_div(divisor).expect("a divisor");
            }
            value + held.map_or(0, |it| it.0)
        });
        observe(outcome.unwrap_or(404));
    }
}

enum Step {
    Stop,
    Add(Option<NonZeroU8>),
    Scale(u128),
    Call(Box<dyn Fn(u128) -> Option<u128>>),
}

fn enums() {
    let steps = black_box([
        Step::Add(NonZeroU8::new(7)),
        Step::Scale(1 << 70 | 5),
        Step::Add(None),
        Step::Call(Box::new(|value| value.checked_mul(3))),
        Step::Stop,
    ]);
    let mut value = 1_u128;
    'rounds: for round in 0..9 {
        for step in &steps {
            value = match step {
                Step::Stop if round > 6 => break 'rounds,
                Step::Stop | Step::Add(None) => continue,
                Step::Add(Some(small)) => value.saturating_add(small.get().into()),
                Step::Scale(factor) => value.wrapping_mul(*factor),
                Step::Call(function) => function(value).unwrap_or(value >> 9),
            };
            observe((value >> 60) as u32);
        }
    }
}

fn iterators() {
    let input: Vec<_> = (1..black_box(50_u16)).map(f64::from).collect();
    let mut output = vec![0.0; input.len()];
    for (out, pair) in output.iter_mut().zip(input.windows(2)) {
        *out = pair[1].sqrt() - pair[0].sqrt();
    }
    output.iter().rev().step_by(3).for_each(|it| observe(it.to_bits() as u32));
    black_box("größer").chars().for_each(|it| observe(it.into()));
}

fn futures() {
    let mut future = pin!(async {
        let _alive = Noisy(1);
        let (mut a, mut b) = (1_u32, 1);
        for _ in 0..black_box(9) {
            let mut ready = a % 2 == 0;
            let once = |_: &mut Context<'_>| match std::mem::replace(&mut ready, true) {
                true => Poll::Ready(()),
                false => Poll::Pending,
            };
            poll_fn(once).await;
            (a, b) = (b, a + b);
        }
        observe(a);
    });
    while future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        observe(2);
    }
}

fn main() {
    panic::set_hook(Box::new(|_| ()));
    for part in [panics, enums, iterators, futures] {
        part();
        println!("{:08x}", CHECKSUM.swap(0, Relaxed));
    }
}
