//! What keeps a function from being structurized. All of it is known before the first edit.

use super::{Options, exits, plan_nest};
use crate::analysis::Dominance;
use crate::graph::structure::{Shape, single_headers};
use crate::graph::{Components, Loops};
use crate::llvm::{Block, Function, Instruction, Opcode};

type Obstacle<'ir> = (Instruction<'ir>, String);

pub fn check<'ir>(
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    options: Options,
) -> Result<(), Obstacle<'ir>> {
    use Opcode::{Br, Ret, Switch, Unreachable};
    let mut terminators = dominance.preorder().map(Block::terminator);
    if let Some(end) =
        terminators.find(|end| !matches!(end.opcode(), Br | Ret | Switch | Unreachable))
    {
        return Err((end, format!("ends in {}", end.mnemonic())));
    }

    let (graph, tree) = (dominance.graph(), dominance.tree());
    let has_one_exit = || exits::is_single(dominance);
    let returning = dominance.preorder().filter(|block| block.successors().len() == 0);
    if let Some(call) = returning.flat_map(Block::instructions).find(|it| it.is_must_tail_call())
        && !has_one_exit()
    {
        return Err((call, "has a call that must return at once, but is not the only exit".into()));
    }

    let bound: Vec<_> =
        dominance.preorder().flat_map(Block::values_that_no_phi_can_carry).collect();
    if bound.is_empty() && !function.is_unsplit_coroutine() {
        return Ok(());
    }
    let (loops, is_reducible) = (Loops::new(graph, tree), single_headers(graph, tree).is_none());
    if has_one_exit() && is_reducible && plan_nest(dominance, &loops, options.shape).is_none() {
        return Ok(());
    }
    if function.is_unsplit_coroutine() {
        return Err((
            function.entry().terminator(),
            "opens a coroutine that is not yet split".into(),
        ));
    }

    let components = Components::new(graph.successor_lists());
    let node = |instruction: Instruction<'ir>| dominance.cfg().node(instruction.block());
    let is_on_cycle =
        |it| graph.successors(it).iter().any(|&to| components.of(to) == components.of(it));
    for definition in bound.into_iter().filter(|&it| is_on_cycle(node(it))) {
        let own_loop = loops.innermost(node(definition)).filter(|_| is_reducible);
        let stays = |user| {
            node(user) == node(definition)
                || own_loop.is_some_and(|id| loops.contains(id, node(user)))
        };
        if !definition.uses().all(|operand| stays(operand.user())) {
            return Err((
                definition,
                "defines a token or an alloca that may have to leave its loop in a phi".into(),
            ));
        }
        let loses_header = !is_reducible || options.shape == Some(Shape::While);
        if loses_header && definition.is_convergent() {
            return Err((
                definition,
                "has a convergence token, which binds its loop to one header".into(),
            ));
        }
    }
    Ok(())
}
