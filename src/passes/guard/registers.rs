//! Puts the locations of a fast copy in SSA form.
//!
//! Each has a second variable that says whether it has been written, since memory that the original
//! leaves alone may be read-only, or another thread's.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::analysis::Dominance;
use crate::graph::ssa::{Access, AccessId, Form, Ssa, Variable};
use crate::llvm::{Binary, Block, Builder, Instruction, Opcode, Value};
use crate::transform::planned_phis::PlannedPhis;

pub struct Register<'c, 'ir> {
    pub accesses: &'c [Instruction<'ir>],
    /// At the end of this block it holds `first`.
    pub entry: Block<'ir>,
    pub first: Value<'ir>,
    /// Stores on the ways out, which still lack their value.
    pub write_backs: Vec<Instruction<'ir>>,
    /// Whether `first` is a number with no undefined bit, so that a change of it shows a write.
    pub is_comparable: bool,
}

#[derive(Clone, Copy)]
enum Event<'ir> {
    Write(Value<'ir>),
    Load(Instruction<'ir>),
    WriteBack(Instruction<'ir>),
    /// With the first value, if that may be compared.
    AskIfWritten(Instruction<'ir>, Option<Value<'ir>>),
}

/// Completes the write-backs, and returns each load with the value that it gives. That may be the
/// result of a load which comes later in the list.
pub fn promote<'ir>(
    dominance: &Dominance<'ir>,
    registers: &[Register<'_, 'ir>],
) -> Vec<(Instruction<'ir>, Value<'ir>)> {
    let (cfg, flag) = (dominance.cfg(), dominance.function().integer_type(1));
    let mut at: FxHashMap<Instruction<'ir>, Vec<(Variable, Event<'ir>)>> = FxHashMap::default();
    for (index, register) in registers.iter().enumerate() {
        let (value, written) = (Variable::new(2 * index), Variable::new(2 * index + 1));
        let write = |stored, is_written: bool| {
            [(value, Event::Write(stored)), (written, Event::Write(flag.integer(is_written)))]
        };
        at.entry(register.entry.terminator()).or_default().extend(write(register.first, false));
        for &access in register.accesses {
            let is_load = access.opcode() == Opcode::Load;
            at.insert(
                access,
                if is_load {
                    vec![(value, Event::Load(access))]
                } else {
                    write(access.operand(0), true).into()
                },
            );
        }
        let first = register.is_comparable.then_some(register.first);
        for &store in &register.write_backs {
            at.insert(
                store,
                vec![
                    (written, Event::AskIfWritten(store, first)),
                    (value, Event::WriteBack(store)),
                ],
            );
        }
    }
    let mut blocks = Vec::from_iter(at.keys().map(|instruction| instruction.block()));
    blocks.sort_by_key(|&block| dominance.rank(block));
    blocks.dedup();
    let (mut accesses, mut events) =
        (IndexVec::<AccessId, _>::new(), IndexVec::<AccessId, _>::new());
    for instruction in blocks.into_iter().flat_map(Block::instructions) {
        for &(variable, event) in at.get(&instruction).into_iter().flatten() {
            let block = dominance.rank(instruction.block()).expect("the nest is reachable");
            accesses.push(Access { variable, block, is_write: matches!(event, Event::Write(_)) });
            events.push(event);
        }
    }

    let ssa = Ssa::new(cfg.graph(), dominance.tree(), 2 * registers.len(), &accesses, Form::Pruned);
    let namesake = |variable: Variable| match variable.index() % 2 {
        0 => registers[variable.index() / 2].first,
        _ => flag.poison(),
    };
    let written = |id: AccessId| match events[id] {
        Event::Write(value) => value,
        _ => unreachable!("only writes reach a read"),
    };
    let planned = PlannedPhis::create(cfg, &ssa, |variable| namesake(variable).ty());
    planned.name(&ssa, namesake);
    planned.connect(cfg, &ssa, written);
    let mut loaded = Vec::new();
    for (id, &event) in events.iter_enumerated().rev() {
        let seen =
            planned.value(ssa.reaching[id], || namesake(accesses[id].variable).ty(), written);
        match event {
            Event::Load(load) => loaded.push((load, seen)),
            Event::WriteBack(store) => store.operand_uses().take(1).for_each(|it| it.set(seen)),
            Event::AskIfWritten(..) if seen.as_integer() == Some(1) => {}
            Event::AskIfWritten(store, None) => store.run_only_if(seen),
            // A running maximum vectorises, but not with a flag beside it.
            Event::AskIfWritten(store, Some(first)) => {
                let builder = Builder { before: store };
                store.run_only_if(builder.freeze(builder.plain(
                    Binary::NotEqual,
                    store.operand(0),
                    first,
                )));
            }
            _ => {}
        }
    }
    loaded
}
