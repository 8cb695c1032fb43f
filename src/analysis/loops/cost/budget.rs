//! Limits how much a pass lets a function and its module grow.
//!
//! A pass sees one function at a time, and so cannot rank the loops of a module. Instead the price of
//! code rises as the budget is spent, so that only ever better loops can pay it (Zhou, Chakrabarty and
//! Lukose, "Budget Constrained Bidding in Keyword Auctions and Online Knapsack Problems", 2008).

use std::cell::Cell;
use std::rc::Rc;

use super::prices::size;
use crate::llvm::{Function, Host};

/// The shares by which a module and a function may grow, and the instructions that any may gain.
const MODULE_SHARE: f64 = 0.03;
const FUNCTION_SHARE: f64 = 0.5;
const LEAST: f64 = 250.0;
/// What each new instruction has to save on each entry of its loop, once a budget is spent. At first
/// that is 1, and beyond it rises in proportion.
const FINAL_PRICE: f64 = 30.0;

/// Why a loop that is refused here is left alone.
pub const OVER_BUDGET: &str = "the budget for code goes to better loops";

/// What the copy of a loop adds in instructions, and saves each time that it runs.
#[derive(Clone, Copy)]
pub struct Bid {
    pub growth: f64,
    pub gain: f64,
}

struct Account {
    limit: f64,
    spent: Cell<f64>,
}

/// What is left for the loops of one function.
pub struct Budget {
    of_module: Rc<Account>,
    of_function: Account,
}

impl Budget {
    pub fn new<'ir>(host: Host<'ir>, function: Function<'ir>) -> Self {
        let size_of =
            |function: Function<'ir>| f64::from(function.instructions().map(size).sum::<u32>());
        let account = |share: f64| Account { limit: share.max(LEAST), spent: Cell::new(0.0) };
        let module = function.module();
        let open = || account(MODULE_SHARE * module.functions().map(size_of).sum::<f64>());
        Self {
            of_module: host.once_for_module(module, open),
            of_function: account(FUNCTION_SHARE * size_of(function)),
        }
    }

    /// Spends on the best first. Returns those that cannot pay the price.
    pub fn spend<T>(&self, mut bids: Vec<(Bid, T)>) -> Vec<T> {
        let accounts = [&*self.of_module, &self.of_function];
        bids.sort_by(|(a, _), (b, _)| (b.gain / b.growth).total_cmp(&(a.gain / a.growth)));
        let mut refused = Vec::new();
        for (Bid { growth, gain }, bidder) in bids {
            let used = accounts
                .iter()
                .map(|account| account.spent.get() / account.limit)
                .fold(0.0, f64::max);
            if gain >= growth * FINAL_PRICE.powf(used.min(1.0)) * used.max(1.0) {
                accounts.iter().for_each(|account| account.spent.update(|spent| spent + growth));
            } else {
                refused.push(bidder);
            }
        }
        refused
    }
}
