//! Removes phis whose values reach nothing but each other and pure operations.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dead_code;
use crate::llvm::{Instruction, Phi, Value};

/// Returns whether any of `phis` was dead. Other phis count as needed.
pub fn remove(phis: &[Phi<'_>]) -> bool {
    let mut is_live: FxHashMap<Instruction<'_>, bool> =
        phis.iter().map(|&phi| (*phi, false)).collect();

    // Follow the uses, but not past a value that something with an effect reads.
    let mut explored: Vec<_> = phis.iter().map(|&phi| *phi).collect();
    let mut live = Vec::new();
    let mut next = 0;
    while let Some(&instruction) = explored.get(next) {
        next += 1;
        let users = || instruction.uses().map(|operand| operand.user());
        let is_needed = |user: Instruction<'_>| match user.as_phi() {
            Some(_) => !is_live.contains_key(&user),
            None => !dead_code::is_removable(user),
        };
        if users().any(is_needed) {
            live.push(instruction);
        } else {
            explored.extend(users().filter(|&user| is_live.insert(user, false).is_none()));
        }
    }

    while let Some(instruction) = live.pop() {
        if let Some(flag @ false) = is_live.get_mut(&instruction) {
            *flag = true;
            live.extend(instruction.operands().filter_map(Value::as_instruction));
        }
    }

    // Dead operations go only if they hang on a dead phi.
    let mut dead: Vec<_> = phis.iter().map(|&phi| *phi).filter(|phi| !is_live[phi]).collect();
    let mut listed: FxHashSet<_> = dead.iter().copied().collect();
    let mut next = 0;
    while let Some(&instruction) = dead.get(next) {
        next += 1;
        dead.extend(
            instruction
                .uses()
                .map(|operand| operand.user())
                .filter(|&reader| listed.insert(reader)),
        );
    }
    dead_code::erase(&dead);
    !dead.is_empty()
}
