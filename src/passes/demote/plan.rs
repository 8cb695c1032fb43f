//! Lists the demoted values, where they are read, and the copies that replace their phis.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::options::Share;
use super::selection::Selection;
use crate::analysis::{Dominance, Edge, Translator};
use crate::graph::{Lists, Rank, index_type};
use crate::llvm::{Block, Instruction, Phi, Use, Value};

index_type! {
    /// The index of a [`Demoted`] value.
    pub struct ValueId
}

#[derive(Clone, Copy)]
pub struct Demoted<'ir> {
    pub instruction: Instruction<'ir>,
    pub block: Rank,
    /// Whether other blocks load it. If not, it is a phi that is loaded once, for all its uses.
    pub is_reloaded: bool,
    pub is_terminator: bool,
    /// What it is a mere copy of, through phis of one input, or else itself.
    pub origin: Value<'ir>,
}

/// An operand that names a demoted value, other than in a demoted phi.
#[derive(Clone, Copy)]
pub struct Read<'ir> {
    pub block: Rank,
    pub operand: Use<'ir>,
    /// The user, or for a phi the end of the predecessor.
    pub place: Instruction<'ir>,
}

/// As control leaves `block`, the slot of a phi has to hold `source`.
#[derive(Clone, Copy)]
pub struct Transfer<'ir> {
    pub block: Rank,
    pub source: Value<'ir>,
    pub source_id: Option<ValueId>,
    /// Whether the block is a `catchswitch`, so that its predecessors do the storing.
    pub is_passed_through: bool,
}

#[derive(Default)]
pub struct Plan<'ir> {
    /// Each after those that dominate it.
    pub values: IndexVec<ValueId, Demoted<'ir>>,
    pub ids: FxHashMap<Value<'ir>, ValueId>,
    /// Sorted by block.
    pub reads: Lists<ValueId, Read<'ir>>,
    pub transfers: Lists<ValueId, Transfer<'ir>>,
    /// Whether a phi that is not reloaded is worth keeping in its slot for the phis that copy it.
    pub keeps_sources: bool,
}

impl<'ir> Plan<'ir> {
    pub fn new(dominance: &Dominance<'ir>, selection: &Selection<'ir>, share: Share) -> Self {
        let mut plan = Self { keeps_sources: share > Share::None, ..Self::default() };
        let mut reads = Vec::new();
        for (rank, node) in dominance.tree().preorder() {
            let block = dominance.cfg().block(node);
            let is_candidate = |instruction: &Instruction<'ir>| {
                selection.takes_all_values() || instruction.as_phi().is_some()
            };
            for instruction in block.instructions().take_while(is_candidate) {
                let is_demoted = match instruction.as_phi() {
                    Some(phi) => selection.demotes(phi),
                    None => leaves(block, instruction) && selection.is_reloaded(instruction),
                };
                if is_demoted {
                    list_reads(dominance, selection, instruction, &mut reads);
                    plan.reads.push(reads.drain(..));
                    plan.add(dominance, instruction, rank, selection.is_reloaded(instruction));
                }
            }
        }

        let translator = Translator::new(dominance);
        let mut transfers = Vec::new();
        for id in plan.values.indices() {
            let phi = plan.values[id].instruction.as_phi();
            if let Some(phi) = phi.filter(|phi| phi.uses().next().is_some()) {
                plan.list_transfers(dominance, &translator, phi, &mut transfers);
            }
            plan.transfers.push(transfers.drain(..));
        }
        plan
    }

    fn add(
        &mut self,
        dominance: &Dominance<'ir>,
        instruction: Instruction<'ir>,
        block: Rank,
        is_reloaded: bool,
    ) {
        let copied = instruction.as_phi().filter(|phi| dominance.has_one_source(phi.block()));
        let source = copied.map(|phi| phi.operand(0)).filter(|source| !source.is_undef_or_poison());
        let origin = source.map_or(instruction.value(), |source| self.origin(source));
        let id = self.values.push(Demoted {
            instruction,
            block,
            is_reloaded,
            is_terminator: instruction.next().is_none(),
            origin,
        });
        self.ids.insert(instruction.value(), id);
    }

    pub fn origin(&self, value: Value<'ir>) -> Value<'ir> {
        self.ids.get(&value).map_or(value, |&id| self.values[id].origin)
    }

    /// The origin of what a transfer moves.
    pub fn moved(&self, transfer: &Transfer<'ir>) -> Value<'ir> {
        transfer.source_id.map_or(transfer.source, |id| self.values[id].origin)
    }

    fn list_transfers(
        &self,
        dominance: &Dominance<'ir>,
        translator: &Translator<'_, 'ir>,
        phi: Phi<'ir>,
        transfers: &mut Vec<Transfer<'ir>>,
    ) {
        let mut pending: smallvec::SmallVec<[_; 8]> = phi.incoming().collect();
        while let Some((source, from)) = pending.pop() {
            let Some(block) = dominance.rank(from).filter(|_| !source.is_poison()) else {
                continue;
            };
            let is_passed_through = from.is_catchswitch();
            let source_id = self.ids.get(&source).copied();
            transfers.push(Transfer { block, source, source_id, is_passed_through });
            if is_passed_through {
                let inner = source.as_phi().filter(|inner| inner.block() == from);
                pending.extend(dominance.edges_into(from).filter_map(|edge| {
                    let input =
                        inner.map_or(Some(source), |inner| translator.input(inner, edge.from));
                    Some((input?, edge.from))
                }));
            }
        }
        transfers.sort_unstable_by_key(|transfer| transfer.block);
        transfers.dedup_by_key(|transfer| transfer.block);
    }
}

impl<'ir> Demoted<'ir> {
    /// Whether `block` has the value in a register without loading it from its own slot. The result
    /// of a terminator first appears in the blocks that only its edges enter.
    #[inline]
    pub fn is_defined_in(&self, dominance: &Dominance<'ir>, block: Rank) -> bool {
        if !self.is_terminator {
            return block == self.block;
        }
        let (tree, node) = (dominance.tree(), dominance.tree().node(self.block));
        let predecessors = dominance.graph().predecessors(tree.node(block));
        predecessors.first() == Some(&node) && predecessors.last() == Some(&node)
    }
}

fn place_of(operand: Use<'_>) -> Instruction<'_> {
    Edge::of_use(operand).map_or_else(|| operand.user(), |edge| edge.from.terminator())
}

/// Whether the value is used beyond the end of its block.
fn leaves<'ir>(block: Block<'ir>, instruction: Instruction<'ir>) -> bool {
    instruction.uses().any(|operand| operand.block() != block)
}

fn list_reads<'ir>(
    dominance: &Dominance<'ir>,
    selection: &Selection<'ir>,
    instruction: Instruction<'ir>,
    reads: &mut Vec<Read<'ir>>,
) {
    for operand in instruction.uses() {
        let place = place_of(operand);
        // A phi that stays takes the result of a terminator straight from its edge.
        let is_direct = place == instruction;
        if !is_direct && !operand.user().as_phi().is_some_and(|phi| selection.demotes(phi)) {
            reads.extend(dominance.rank(place.block()).map(|block| Read { block, operand, place }));
        }
    }
    reads.sort_unstable_by_key(|read| read.block);
    // The first of each block goes to the front, to say where the load belongs.
    for in_block in reads.chunk_by_mut(|a, b| a.block == b.block) {
        for index in 1..in_block.len() {
            if in_block[index].place.comes_before(in_block[0].place) {
                in_block.swap(0, index);
            }
        }
    }
}
