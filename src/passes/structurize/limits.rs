//! What keeps a function from being structurized. All of it is known before the first edit.

use std::cell::LazyCell;

use super::exits;
use super::forecast::Forecast;
use super::form::has_form;
use super::options::Options;
use super::tokens::{self, is_convergence_token};
use crate::analysis::Dominance;
use crate::graph::structure::{Shape, single_headers};
use crate::llvm::{Block, Call, Instruction, Intrinsic, Opcode, Use};

/// A function is refused if its new phis would have more inputs than this, and than it has
/// instructions and edges many times over.
const MAX_PHI_INPUTS: u64 = 1 << 21;
const MAX_GROWTH: u64 = 16;
/// Under `flow`, each input becomes a phi of its own.
const MAX_FLOW_INPUTS: u64 = 1 << 18;
/// With fewer edges than this, the growth is bounded anyway.
const FEW_EDGES: usize = 256;

type Obstacle<'ir> = (Instruction<'ir>, String);

/// `bound` has the values that no phi can carry.
pub fn check<'ir>(
    dominance: &Dominance<'ir>,
    bound: &[Instruction<'ir>],
    options: Options,
) -> Result<(), Obstacle<'ir>> {
    use Opcode::{Br, CallBr, Invoke, Resume, Ret, Switch, Unreachable};
    let is_known = |end: &Instruction<'ir>| {
        matches!(end.opcode(), Br | CallBr | Invoke | Resume | Ret | Switch | Unreachable)
    };
    if let Some(end) =
        dominance.preorder().map(Block::terminator).find(|instruction| !is_known(instruction))
    {
        return Err((end, format!("ends in {}", end.mnemonic())));
    }
    let returning = dominance.preorder().filter(|block| block.successors().len() == 0);
    if let Some(call) =
        returning.flat_map(Block::instructions).find(|last| last.is_must_tail_call())
        && !exits::is_single(dominance)
    {
        return Err((call, "has a call that must return at once, but is not the only exit".into()));
    }

    let forecast = LazyCell::new(|| Forecast::new(dominance));
    let forecast = || &*forecast;
    let obstacle = check_pads(dominance)
        .and_then(|()| check_convergence(dominance, forecast))
        .and_then(|()| check_anchors(bound))
        .and_then(|()| check_bound(dominance, bound, options, forecast))
        .and_then(|()| check_size(dominance, options, forecast));
    let stays = || !options.flow && has_form(dominance, options);
    obstacle.or_else(|obstacle| stays().then_some(()).ok_or(obstacle))
}

fn check_pads<'ir>(dominance: &Dominance<'ir>) -> Result<(), Obstacle<'ir>> {
    let function = dominance.function();
    if function.is_unsplit_coroutine() {
        return Err((
            function.entry().terminator(),
            "opens a coroutine that is not yet split".into(),
        ));
    }
    for block in dominance.preorder() {
        let refusal = match (block.exception_pad(), block.terminator().opcode()) {
            (Some(pad), _) if pad.opcode() != Opcode::LandingPad => "opens a funclet",
            (Some(pad), _) if pad.ty().is_token() => "is the landing pad of a statepoint",
            (_, Opcode::CallBr) if is_lowered(block) => {
                "has a callbr that the back end has lowered"
            }
            (_, Opcode::CallBr)
                if !Call::new(block.terminator()).is_some_and(Call::is_assembly) =>
            {
                "has a callbr of an intrinsic"
            }
            _ => continue,
        };
        return Err((block.terminator(), refusal.into()));
    }
    Ok(())
}

fn is_lowered(block: Block<'_>) -> bool {
    block
        .terminator()
        .uses()
        .any(|operand| operand.user().intrinsic() == Some(Intrinsic::BoundToBlock))
}

/// Lanes meet in a cycle if they have passed its header equally often. Where it has several entries,
/// any of them may count as that, and a new header before them all would keep none of those readings.
fn check_convergence<'f, 'ir>(
    dominance: &Dominance<'ir>,
    forecast: impl Fn() -> &'f Forecast,
) -> Result<(), Obstacle<'ir>> {
    if single_headers(dominance.graph(), dominance.tree()).is_none() {
        return Ok(());
    }
    let blocks = forecast().in_irreducible_cycles().map(|node| dominance.cfg().block(node));
    // `ssa-annotate-cf` may have been through the callee already. The program asked for nothing there.
    let is_by_annotation = |call: Instruction<'ir>| {
        call.callee().is_some_and(|function| function.has_string_attribute("ssa-made-convergent"))
    };
    let mut calls = blocks.flat_map(Block::instructions).filter(|call| call.is_convergent());
    match calls.find(|&instruction| !is_by_annotation(instruction)) {
        Some(call) => Err((call, "has a convergent call in a cycle with several entries".into())),
        None => Ok(()),
    }
}

/// A use of an outer token ends the life of an inner one. Only a loop keeps its own users together
/// when arms are put in turn.
fn check_anchors<'ir>(bound: &[Instruction<'ir>]) -> Result<(), Obstacle<'ir>> {
    let is_root = |&instruction: &Instruction<'ir>| {
        is_convergence_token(instruction) && tokens::parent(instruction).is_none()
    };
    // A `loop` intrinsic passes it on.
    let reaches_far = |instruction: &Instruction<'ir>| {
        instruction
            .uses()
            .map(Use::user)
            .any(|user| user.block() != instruction.block() || user.ty().is_token())
    };
    match bound.iter().copied().filter(is_root).filter(reaches_far).nth(1) {
        Some(anchor) => Err((
            anchor,
            "has a convergence anchor that other blocks use, beside another such token".into(),
        )),
        None => Ok(()),
    }
}

fn check_bound<'f, 'ir>(
    dominance: &Dominance<'ir>,
    bound: &[Instruction<'ir>],
    options: Options,
    forecast: impl Fn() -> &'f Forecast,
) -> Result<(), Obstacle<'ir>> {
    if bound.is_empty() {
        return Ok(());
    }
    let loops = &forecast().loops;
    let node = |instruction: Instruction<'ir>| dominance.cfg().node(instruction.block());
    let leaves = |definition: Instruction<'ir>, user: Instruction<'ir>| {
        loops.innermost(node(definition)).is_some_and(|id| !loops.contains(id, node(user)))
    };
    // A loop that grows around the users of its token may take in any other definition.
    let loops_grow = bound
        .iter()
        .any(|&instruction| instruction.uses().any(|operand| leaves(instruction, operand.user())));
    for &definition in bound {
        let is_token = is_convergence_token(definition);
        let own_loop = loops.innermost(node(definition));
        let stays = |user: Instruction<'ir>| !loops_grow || is_token && user.next().is_some();
        let refusal = if !definition.uses().all(|operand| stays(operand.user())) {
            "defines a token, a value like one or an alloca that may have to leave its loop in a phi"
        } else if is_token && own_loop.is_some() && options.shape == Some(Shape::While) {
            "has a convergence token, which binds its loop to one header"
        } else {
            continue;
        };
        return Err((definition, refusal.into()));
    }
    Ok(())
}

/// A loop with N exits and N values to carry out needs N×N inputs.
fn check_size<'f, 'ir>(
    dominance: &Dominance<'ir>,
    options: Options,
    forecast: impl Fn() -> &'f Forecast,
) -> Result<(), Obstacle<'ir>> {
    let (function, edges) = (dominance.function(), dominance.graph().edge_count());
    if edges < FEW_EDGES {
        return Ok(());
    }
    let size = (function.instructions().count() + edges) as u64;
    let budget = if options.flow { MAX_FLOW_INPUTS } else { MAX_PHI_INPUTS }.max(MAX_GROWTH * size);
    if size * edges as u64 <= budget {
        return Ok(());
    }
    match forecast().phi_inputs(dominance, options.shape) {
        inputs if inputs > budget => Err((
            function.entry().terminator(),
            format!(
                "opens a function whose new phis would have {inputs} inputs; the budget is {budget}"
            ),
        )),
        _ => Ok(()),
    }
}
