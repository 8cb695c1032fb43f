// A `VecDeque` that may grow, and that wraps on the way.
include!("../harness.rs");
use std::collections::VecDeque;

#[inline(never)]
fn kernel(queue: &mut VecDeque<u32>, words: &[u32]) {
    if cfg!(after) {
        return queue.extend(words.iter().map(|word| word * 3));
    }
    for word in words {
        queue.push_back(word * 3);
    }
}

fn main() {
    let words = numbers(3000);
    measure(1, |out| {
        let mut queue = VecDeque::with_capacity(4000);
        queue.push_front(1);
        kernel(black_box(&mut queue), &words);
        out[0] = queue[2999];
    });
}
