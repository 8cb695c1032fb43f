//! Gives a function one exit, to which every reachable block leads.

use rustc_hash::FxHashSet;

use crate::analysis::{Dominance, Edge};
use crate::graph::{Components, Node};
use crate::llvm::{Block, Instruction, Opcode, Phi, Type, Value};
use crate::transform::{dead_phis, split_edges};

fn ends(dominance: &Dominance<'_>) -> Vec<Node> {
    let mut ends = dominance.graph().ends();
    ends.retain(|&end| dominance.tree().is_reachable(end));
    ends.sort_unstable();
    ends
}

fn is_one_exit(dominance: &Dominance<'_>, ends: &[Node]) -> bool {
    matches!(*ends, [only] if dominance.graph().successors(only).is_empty())
}

pub fn is_single(dominance: &Dominance<'_>) -> bool {
    is_one_exit(dominance, &ends(dominance))
}

/// An exit that branches on a flag, to a block that resumes and to one that returns.
pub struct Fork<'ir> {
    exit: Block<'ir>,
    /// The blocks that used to resume.
    sources: Vec<Block<'ir>>,
}

/// Returns whether there was anything to do.
pub fn merge<'ir>(
    dominance: &Dominance<'ir>,
    phis: &mut Vec<Phi<'ir>>,
    fork: &mut Option<Fork<'ir>>,
) -> bool {
    let (function, ends) = (dominance.function(), ends(dominance));
    if is_one_exit(dominance, &ends) {
        return false;
    }
    let (cfg, graph) = (dominance.cfg(), dominance.graph());
    let (stops, cycles): (Vec<_>, Vec<_>) =
        ends.iter().partition(|&&end| graph.successors(end).is_empty());
    let stops = Vec::from_iter(stops.into_iter().map(|node| cfg.block(node).terminator()));
    let model = cfg.block(ends[ends.len() - 1]).terminator();
    let exit = Block::create("exit", model, None);
    let latches = back_edges(dominance, &cycles);

    // What the blocks that end in one way hand over.
    let mut gather =
        |name: &str, ty: Type<'ir>, input: &dyn Fn(Instruction<'ir>) -> Option<Value<'ir>>| {
            let phi = Phi::prepend(exit, ty, ends.len());
            phi.set_name(name.as_bytes());
            latches.iter().for_each(|&(latch, _)| phi.add_incoming(ty.poison(), latch));
            stops
                .iter()
                .for_each(|&end| phi.add_incoming(input(end).unwrap_or(ty.poison()), end.block()));
            phis.push(phi);
            phi.value()
        };
    let operand_of =
        |opcode| move |end: Instruction<'ir>| (end.opcode() == opcode).then(|| end.operand(0));
    let exception = stops.iter().copied().find_map(operand_of(Opcode::Resume));
    let exception =
        exception.map(|value| gather("exception", value.ty(), &operand_of(Opcode::Resume)));
    let returns = exception.is_none() || stops.iter().any(|end| end.opcode() == Opcode::Ret);
    let ty = Some(function.return_type()).filter(|ty| returns && !ty.is_void());
    let result = ty.map(|ty| gather("result", ty, &operand_of(Opcode::Ret)));
    match exception {
        None => exit.set_return(result),
        Some(exception) if !returns => exit.set_resume(exception),
        Some(exception) => {
            let flag = function.integer_type(1);
            let unwinds =
                gather("unwinds", flag, &|end| Some(flag.integer(end.opcode() == Opcode::Resume)));
            let [unwind, leave] = ["unwind", "leave"].map(|name| Block::create(name, model, None));
            unwind.set_resume(exception);
            leave.set_return(result);
            exit.set_branch(unwinds, unwind, leave);
            let sources =
                stops.iter().filter(|end| end.opcode() == Opcode::Resume).map(|end| end.block());
            *fork = Some(Fork { exit, sources: sources.collect() });
        }
    }
    for (latch, header) in latches {
        latch.set_branch(function.integer_type(1).integer(true), header, exit);
    }
    stops.iter().for_each(|end| end.block().set_jump(exit));
    true
}

impl<'ir> Fork<'ir> {
    /// If the paths that resume meet the others only at the exit, they can resume where they did.
    /// Returns whether the flag has gone, with the phis that carried it.
    pub fn undo(self, phis: &mut Vec<Phi<'ir>>) -> bool {
        let Self { exit, sources } = self;
        if !sources.iter().all(|source| source.successors().eq([exit])) {
            return false;
        }
        let [unwind, leave] = Vec::from_iter(exit.successors())[..] else {
            unreachable!("it forks")
        };
        let exception = unwind.terminator().operand(0).as_phi().expect("it was made one");
        let sources = FxHashSet::from_iter(sources);
        for (value, from) in exception.incoming().filter(|&(_, block)| sources.contains(&block)) {
            from.set_resume(value);
        }
        exit.phis().for_each(|phi| phi.retain_incoming(|from| !sources.contains(&from)));
        exit.set_return(leave.terminator().operands().next());
        [unwind, leave].into_iter().for_each(Block::erase);

        let mut seen = FxHashSet::default();
        phis.retain(|&phi| seen.insert(phi));
        let mut homes = Vec::from_iter(phis.iter().map(|phi| phi.block()));
        homes.dedup();
        dead_phis::remove(phis);
        let alive = FxHashSet::from_iter(homes.into_iter().flat_map(Block::phis));
        phis.retain(|phi| alive.contains(phi));
        true
    }
}

/// For an entry of each endless cycle, a block on the cycle that only jumps to it.
fn back_edges<'ir>(dominance: &Dominance<'ir>, cycles: &[Node]) -> Vec<(Block<'ir>, Block<'ir>)> {
    if cycles.is_empty() {
        return Vec::new();
    }
    let (cfg, graph) = (dominance.cfg(), dominance.graph());
    let components = Components::new(graph.successor_lists());
    let members = Vec::from_iter(components.iter().map(|(_, nodes)| nodes));
    let back_edge = |&end: &Node| {
        let nodes = members[components.of(end).index()].iter().copied();
        let to = nodes.min_by_key(|&node| dominance.tree().rank(node)).expect("it has the end");
        let from =
            graph.predecessors(to).iter().rfind(|&&from| components.of(from) == components.of(to));
        Edge { from: cfg.block(*from.expect("it is on a cycle")), to: cfg.block(to) }
    };
    let is_jump = |block: Block<'ir>| {
        block.terminator().opcode() == Opcode::Br && block.successors().len() == 1
    };
    let (jumps, branches): (Vec<_>, Vec<_>) =
        cycles.iter().map(back_edge).partition(|edge| is_jump(edge.from));
    let middles =
        split_edges(dominance, &branches).expect("no pad is shared, so none is on a back edge");
    let split = middles.into_iter().zip(branches.iter().map(|edge| edge.to));
    jumps.iter().map(|edge| (edge.from, edge.to)).chain(split).collect()
}
