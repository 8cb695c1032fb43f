//! Merges phis of one block that always hold the same value, such as two counters in step.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Dominance;
use crate::graph::{Class, Lists, Node, congruence_classes};
use crate::llvm::{Block, Instruction, Opcode, Phi, Type, Value};
use crate::transform::dead_code;

/// Among operations that agree in opcode and type, this many kinds are told apart, by predicate,
/// flags and the like. Any further one is congruent only to itself.
const MAX_KINDS: usize = 32;

/// Returns whether any of `phis`, which are listed block by block, was merged into another.
pub fn remove<'ir>(dominance: &Dominance<'ir>, phis: &[Phi<'ir>]) -> bool {
    let candidates = with_a_possible_twin(dominance, phis);
    if candidates.is_empty() {
        return false;
    }
    let graph = ValueGraph::new(dominance, &candidates);
    let classes = congruence_classes(&graph.labels, &graph.operands);

    let mut leaders = FxHashMap::default();
    let mut merged = Vec::new();
    for (&phi, &class) in candidates.iter().zip(&classes) {
        let leader = *leaders.entry(class).or_insert(phi);
        if leader != phi {
            phi.replace_uses_with(leader.value());
            merged.push(*phi);
        }
    }
    dead_code::erase(&merged);
    !merged.is_empty()
}

/// The inputs in an order that all phis of the block share.
fn inputs<'ir>(dominance: &Dominance<'ir>, phi: Phi<'ir>) -> impl Iterator<Item = Value<'ir>> {
    let ranked = phi.incoming().filter_map(|(value, from)| Some((dominance.rank(from)?, value)));
    let mut ranked: SmallVec<[_; 8]> = ranked.collect();
    ranked.sort_unstable_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, value)| value)
}

/// All that a glance at a value shows of its class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outline<'ir> {
    Phi(Block<'ir>, Type<'ir>),
    Operation(Opcode, Type<'ir>),
    Opaque(Value<'ir>),
}

impl<'ir> Outline<'ir> {
    fn of(value: Value<'ir>) -> Self {
        match value.as_instruction() {
            Some(phi) if phi.opcode() == Opcode::Phi => Self::Phi(phi.block(), phi.ty()),
            Some(operation) if operation.is_pure() => {
                Self::Operation(operation.opcode(), operation.ty())
            }
            _ => Self::Opaque(value),
        }
    }
}

/// Most phis differ from their neighbours at a glance, and need no graph.
fn with_a_possible_twin<'ir>(dominance: &Dominance<'ir>, phis: &[Phi<'ir>]) -> Vec<Phi<'ir>> {
    let mut candidates = Vec::new();
    for neighbours in phis.chunk_by(|a, b| a.block() == b.block()).filter(|group| group.len() > 1) {
        let outline = |&phi| inputs(dominance, phi).map(Outline::of).collect();
        let outlines: Vec<SmallVec<[Outline<'ir>; 2]>> = neighbours.iter().map(outline).collect();
        let mut counts: FxHashMap<_, u32> = FxHashMap::default();
        outlines.iter().for_each(|outline| *counts.entry(outline).or_default() += 1);
        let twins = neighbours.iter().zip(&outlines).filter(|(_, outline)| counts[outline] > 1);
        candidates.extend(twins.map(|(&phi, _)| phi));
    }
    candidates
}

/// The candidates, which come first, and the operations that lead to them.
#[derive(Default)]
struct ValueGraph<'ir> {
    labels: IndexVec<Node, Class>,
    operands: Lists<Node, Node>,
    kinds: FxHashMap<Outline<'ir>, Vec<(Instruction<'ir>, Class)>>,
    label_count: usize,
}

impl<'ir> ValueGraph<'ir> {
    fn new(dominance: &Dominance<'ir>, candidates: &[Phi<'ir>]) -> Self {
        let mut graph = Self::default();
        let mut values: IndexVec<Node, _> = candidates.iter().map(|phi| phi.value()).collect();
        let mut nodes: FxHashMap<_, _> =
            values.iter_enumerated().map(|(id, &it)| (it, id)).collect();
        while let Some(&value) = values.get(graph.labels.next_idx()) {
            let candidate = candidates.get(graph.labels.len());
            let operation = value.as_instruction().filter(|it| candidate.is_some() || it.is_pure());
            let operands: SmallVec<[_; 4]> = match (candidate, operation) {
                (Some(&phi), _) => inputs(dominance, phi).collect(),
                (None, Some(operation)) => operation.operands().collect(),
                (None, None) => SmallVec::new(),
            };
            let node = |operand| *nodes.entry(operand).or_insert_with(|| values.push(operand));
            graph.operands.push(operands.into_iter().map(node));
            let label = graph.label(operation);
            graph.labels.push(label);
        }
        graph
    }

    fn label(&mut self, operation: Option<Instruction<'ir>>) -> Class {
        let fresh = Class::new(self.label_count);
        if let Some(operation) = operation {
            let kinds = self.kinds.entry(Outline::of(operation.value())).or_default();
            let is_alike = |other: Instruction<'ir>| {
                other.is_same_operation(operation)
                    && other.promises_no_more_than(operation)
                    && operation.promises_no_more_than(other)
            };
            if let Some(&(_, label)) = kinds.iter().find(|&&(other, _)| is_alike(other)) {
                return label;
            }
            kinds.extend((kinds.len() < MAX_KINDS).then_some((operation, fresh)));
        }
        self.label_count += 1;
        fresh
    }
}
