//! Keeps the facts about values for as long as they can be trusted, while other passes change the IR.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::aliases::{Aliases, FactId};
use crate::llvm::{Instruction, MemoryLocation, Observer, Opcode, Value, ValueId, Watched};

/// How many operands are checked for changes, from a pointer backwards. With more it is not trusted.
const MAX_OPERANDS: usize = 256;

/// Answers to alias queries that outlive changes to the IR.
pub struct TrackedAliases {
    aliases: Aliases,
    tracker: Watched<Tracker>,
}

impl TrackedAliases {
    pub(super) fn new(aliases: Aliases, facts: &[(Value<'_>, FactId)]) -> Self {
        Self {
            aliases,
            tracker: Watched::new(Tracker::new(facts), facts.iter().map(|&(value, _)| value)),
        }
    }

    /// Whether no fact holds any more.
    pub fn is_void(&self) -> bool {
        self.tracker.get().is_void
    }

    pub fn are_apart(&self, a: MemoryLocation<'_>, b: MemoryLocation<'_>) -> bool {
        let tracker = self.tracker.get();
        let Some((x, y)) = tracker.fact(a.pointer).zip(tracker.fact(b.pointer)) else {
            return false;
        };
        self.aliases.are_apart((x, a), (y, b))
            && tracker.is_unchanged(a.pointer)
            && tracker.is_unchanged(b.pointer)
    }

    /// Whether a call may read what a pointer leads to, and whether it may write it.
    pub fn touches(&self, call: Instruction<'_>, pointer: Value<'_>) -> [bool; 2] {
        let tracker = self.tracker.get();
        let facts = tracker.fact(call.value()).zip(tracker.fact(pointer));
        let answer = facts.map(|(call, pointer)| self.aliases.touches(call, pointer));
        let holds = |answer: &[bool; 2]| {
            answer.contains(&false)
                && tracker.is_unchanged(call.value())
                && tracker.is_unchanged(pointer)
        };
        answer.filter(holds).unwrap_or([true; 2])
    }
}

struct Entry {
    /// None once it is not trusted.
    fact: Option<FactId>,
    /// For an instruction, a hash of its operands.
    operands: u64,
}

#[derive(Default)]
struct Tracker {
    entries: FxHashMap<ValueId, Entry>,
    /// The functions in which nothing is trusted any more.
    distrusted: FxHashSet<ValueId>,
    is_void: bool,
}

impl Tracker {
    fn new(facts: &[(Value<'_>, FactId)]) -> Self {
        let entry =
            |&(value, fact): &(Value<'_>, _)| (value.id(), Entry { fact: Some(fact), operands: 0 });
        let mut tracker = Self { entries: facts.iter().map(entry).collect(), ..Self::default() };
        for instruction in facts.iter().filter_map(|(value, _)| value.as_instruction()) {
            let operands = tracker.hash_operands(instruction);
            tracker.entries.entry(instruction.id()).and_modify(|entry| entry.operands = operands);
        }
        tracker
    }

    fn fact(&self, value: Value<'_>) -> Option<FactId> {
        self.entries.get(&value.id())?.fact
    }

    fn forget(&mut self, value: Value<'_>) {
        self.entries.entry(value.id()).and_modify(|entry| entry.fact = None);
    }

    /// Stays the same if an operand gives way to one with the same facts.
    fn hash_operands(&self, instruction: Instruction<'_>) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        for operand in instruction.operands() {
            match operand.is_constant() {
                true => operand.id().hash(&mut hasher),
                false => self.fact(operand).hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// Some passes give an old instruction new operands, and so a new meaning to all that is
    /// computed from it.
    fn is_unchanged(&self, value: Value<'_>) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::from_iter([value]));
        let mut budget = MAX_OPERANDS;
        while let Some(value) = pending.pop() {
            let Some(instruction) = value.as_instruction() else { continue };
            let Some(entry) = self.entries.get(&value.id()) else { continue };
            let Some(left) = budget.checked_sub(instruction.operand_count()) else { return false };
            if entry.operands != self.hash_operands(instruction) {
                return false;
            }
            budget = left;
            pending.extend(instruction.operands().filter(|&operand| seen.insert(operand)));
        }
        !self.is_void
    }
}

impl Observer for Tracker {
    fn deleted(&mut self, value: ValueId) {
        self.entries.remove(&value);
    }

    fn replaced<'ir>(&mut self, old: Value<'ir>, new: Value<'ir>) {
        if new.is_undef_or_poison() {
            return;
        }
        let Some(old) = old.as_instruction() else {
            // Two objects may have become one.
            self.is_void |= old.is_global();
            return;
        };
        if old.opcode() == Opcode::Alloca {
            // Likewise, as when memcpyopt merges stack slots.
            let Some(function) = old.holder() else { return self.is_void = true };
            if self.distrusted.insert(function.value().id()) {
                function.instructions().for_each(|instruction| self.forget(instruction.value()));
            }
        } else if new.as_instruction().is_some_and(|source| source.opcode() == old.opcode())
            && self.fact(old.value()) != self.fact(new)
        {
            // One instruction may now do the work of both.
            self.forget(new);
        }
    }
}
