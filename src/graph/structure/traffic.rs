//! A multiset of destinations in constant space.

use std::iter::Sum;
use std::ops::Sub;

use crate::graph::Node;

/// The old edges that run through a new one: their number, and the sums of their destinations'
/// indices and of the squares of those.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    count: u32,
    sum: u64,
    squares: u128,
}

impl Traffic {
    pub fn new(destination: Node, count: u32) -> Self {
        let index = destination.index() as u64;
        let sum = index * u64::from(count);
        Self { count, sum, squares: u128::from(sum) * u128::from(index) }
    }

    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// The destination of all edges, if they have one. Their variance is zero then.
    pub fn sole_destination(self) -> Option<Node> {
        let is_uniform = u128::from(self.sum).pow(2) == self.squares * u128::from(self.count);
        let mean = self.sum.checked_div(self.count.into());
        mean.filter(|_| is_uniform).map(|index| Node::new(index as usize))
    }
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            count: a.count + b.count,
            sum: a.sum + b.sum,
            squares: a.squares + b.squares,
        })
    }
}

impl Sub for Traffic {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            count: self.count - part.count,
            sum: self.sum - part.sum,
            squares: self.squares - part.squares,
        }
    }
}
