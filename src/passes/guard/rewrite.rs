//! Builds the guard, copies the nest for the case that it fails, and makes the nest itself fast.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Options;
use super::cells::CellId;
use super::emit::{Emitter, Values};
use super::plan::{Plan, Step};
use super::registers::{self, Register};
use super::terms::Term;
use crate::analysis::{Dominance, Edge};
use crate::graph::Loop;
use crate::llvm::{Block, Builder, Callee, Instruction, Value};
use crate::transform::guard::Guard;
use crate::transform::split_edges;

/// What `trace` calls, with the function, the number of the guard in it, and whether that passed.
const TRACER: &str = "ssa_guard_trace";

/// The blocks on the edges into and out of each loop of the fast copy that needs them.
struct Borders<'ir> {
    entries: FxHashMap<Loop, Block<'ir>>,
    exits: Vec<(Loop, Block<'ir>)>,
}

/// Nests that this one dominates must have been rewritten, and no others. `number` names its guard.
pub fn apply<'ir>(
    plan: &mut Plan<'_, '_, 'ir>,
    number: usize,
    options: &Options,
) -> Result<(), String> {
    let (nest, function) = (plan.algebra.nest, plan.algebra.nest.dominance.function());
    let addresses = IndexVec::<CellId, _>::from_iter(
        plan.cells.iter().map(|it| plan.algebra.terms.of(it.address())),
    );
    let initials = IndexVec::<CellId, _>::from_iter(
        plan.cells.indices().map(|id| plan.algebra.terms.find(&Term::Initial(id))),
    );
    let plan = &*plan;
    let comparable =
        IndexVec::<CellId, _>::from_iter(plan.cells.iter().map(|it| it.is_compared_first(nest)));
    let load = |id: CellId, values: &mut Values<'ir>, builder: Builder<'ir>| {
        let (cell, address) =
            (&plan.cells[id], values.get(&plan.algebra.terms, addresses[id], builder));
        let alignment =
            if plan.treatments[id].permit.is_certain { least_alignment(&cell.accesses) } else { 1 };
        let load = builder.load(cell.ty(), address, alignment).value();
        cell.loads().take(1).for_each(|model| load.name_after(model.value(), ".first"));
        values.0.extend(initials[id].map(|term| (term, load)));
    };

    let dominance = Dominance::new(function);
    let entry =
        dominance.edges_into(nest.blocks[0]).find(|it| !dominance.block_dominates(it.to, it.from));
    let mut emitter =
        Emitter::new(&plan.algebra, Guard::new(split(&dominance, &Vec::from_iter(entry))[0]));
    freeze_arguments(plan, &mut emitter);
    for &step in &plan.steps {
        match step {
            Step::Test(id) => emitter.require(&plan.demands.0[id]),
            Step::Stage => emitter.guard.next_stage(),
            Step::Load(id) => load(id, &mut emitter.values, emitter.guard.builder()),
        }
    }
    let Emitter { mut guard, mut values, .. } = emitter;
    guard.require(function.integer_type(1).integer(!options.fail));
    let latches = Vec::from_iter(nest.all_loops().map(|id| nest.latch(id)));
    let [fast, slow] = guard.version(&nest.blocks, &latches);
    if options.trace {
        trace([slow, fast], number)?;
    }

    let borders = Borders::new(plan, fast);
    let mut order = Vec::from_iter(plan.cells.indices());
    order.sort_by_key(|&id| nest.start(plan.cells[id].scope));
    let mut kept = Vec::new();
    for id in order {
        let (cell, treatment) = (&plan.cells[id], &plan.treatments[id]);
        let (entry, mut own) = (borders.entries[&cell.scope], values.clone());
        let builder = Builder { before: entry.terminator() };
        if cell.needs_load() && cell.scope != nest.root {
            load(id, &mut own, builder);
            values.0.extend(initials[id].map(|term| (term, own.0[&term])));
        }
        let loaded = initials[id].and_then(|term| values.0.get(&term)).copied();
        let mut write_backs = Vec::new();
        if treatment.is_deferred {
            let address = own.get(&plan.algebra.terms, addresses[id], builder);
            let alignment = least_alignment(&Vec::from_iter(cell.stores()));
            for &(_, exit) in borders.exits.iter().filter(|it| it.0 == cell.scope) {
                let before = exit.first_insertion_point().expect("the block is new");
                write_backs.push(Builder { before }.store(cell.ty().poison(), address, alignment));
            }
        }
        let first: Value<'ir> = cell.known_value.or(loaded).unwrap_or(cell.ty().poison());
        let is_comparable = comparable[id] && treatment.is_deferred;
        let first = if is_comparable { builder.freeze(first) } else { first };
        kept.push(Register {
            accesses: &cell.accesses,
            entry,
            first,
            write_backs,
            keeps_stores: !treatment.is_deferred,
            is_comparable,
        });
    }
    for (id, store, others) in &plan.scopes {
        Builder { before: borders.entries[id].terminator() }.declare_apart(*store, others);
    }
    for (freeze, sources) in &nest.thawed {
        for source in sources {
            source.drop_promises();
            source.drop_integer_promises();
        }
        freeze.replace_uses_with(freeze.operand(0));
    }
    for check in &plan.dropped {
        check.branch.set_condition(function.integer_type(1).integer(check.passes_if));
    }
    registers::promote(&Dominance::new(function), &kept);
    Ok(())
}

/// What is thawed must not be poison, and must be the same for the guard as for the nest.
fn freeze_arguments<'ir>(plan: &Plan<'_, '_, 'ir>, emitter: &mut Emitter<'_, '_, '_, 'ir>) {
    let (nest, mut frozen) = (plan.algebra.nest, FxHashMap::default());
    let users = nest.thawed.iter().flat_map(|(freeze, sources)| sources.iter().chain([freeze]));
    for operand in users.flat_map(|it| it.operand_uses()) {
        let value = operand.value();
        if value.is_argument() && !value.is_well_defined() {
            let fixed =
                *frozen.entry(value).or_insert_with(|| emitter.guard.builder().freeze(value));
            emitter
                .values
                .0
                .extend(plan.algebra.terms.find(&Term::Outside(value)).map(|term| (term, fixed)));
            operand.set(fixed);
        }
    }
}

impl<'ir> Borders<'ir> {
    fn new(plan: &Plan<'_, '_, 'ir>, fast: Block<'ir>) -> Self {
        let (nest, dominance) = (plan.algebra.nest, Dominance::new(fast.function()));
        let is_used = |&id: &Loop| {
            plan.cells.iter().any(|it| it.scope == id) || plan.scopes.iter().any(|it| it.0 == id)
        };
        let inner = Vec::from_iter(nest.all_loops().skip(1).filter(is_used));
        let defers = |&id: &Loop| {
            plan.cells
                .iter()
                .zip(&plan.treatments)
                .any(|(cell, it)| cell.scope == id && it.is_deferred)
        };
        let mut exits = Vec::new();
        for id in nest.all_loops().filter(defers) {
            let blocks = Vec::from_iter(nest.blocks_of(id));
            let live = blocks
                .iter()
                .filter(|&&block| plan.dropped.iter().all(|it| it.branch.block() != block));
            let edges = live.flat_map(|&block| dominance.edges_from(block));
            exits.extend(edges.filter(|edge| !blocks.contains(&edge.to)).map(|edge| (id, edge)));
        }
        let edges = inner.iter().map(|&id| nest.entry(id)).chain(exits.iter().map(|it| it.1));
        let mut middles = split(&dominance, &Vec::from_iter(edges)).into_iter();
        let entries = inner.into_iter().zip(&mut middles).chain([(nest.root, fast)]).collect();
        Self { entries, exits: exits.into_iter().map(|it| it.0).zip(middles).collect() }
    }
}

fn split<'ir>(dominance: &Dominance<'ir>, edges: &[Edge<'ir>]) -> Vec<Block<'ir>> {
    split_edges(dominance, edges).expect("the plan has only edges that can be split")
}

fn least_alignment(accesses: &[Instruction<'_>]) -> u32 {
    accesses.iter().map(|it| it.alignment()).min().unwrap_or(1)
}

fn trace(entries: [Block<'_>; 2], number: usize) -> Result<(), String> {
    let function = entries[0].function();
    let int = function.integer_type(32);
    let tracer = Callee::declare(function, TRACER, None, &[function.value().ty(), int, int]);
    let tracer =
        tracer.ok_or(format!("'{TRACER}' is not a void function of a pointer and two i32"))?;
    function.admit_calls_of(tracer);
    for (entry, has_passed) in entries.into_iter().zip(0u32..) {
        let arguments = [function.value(), int.integer(number as u64), int.integer(has_passed)];
        Builder { before: entry.terminator() }.call(tracer, &arguments, "");
    }
    Ok(())
}
