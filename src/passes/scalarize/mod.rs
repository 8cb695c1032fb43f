//! `ssa-scalarize-phis`: splits vector phis where that pays.
//!
//! ```text
//! %v = phi <4 x float> [ %a, %entry ], [ %w, %loop ]        %v.i0 = phi float [ %a.i0, %entry ], [ %w.i0, %loop ]
//! %w = fmul <4 x float> %v, splat (float 1.5)          =>   %w.i0 = fmul float %v.i0, 1.5
//! %x = extractelement <4 x float> %w, i32 0
//! ```
//!
//! The target prices instructions, not plans. So each way to split a [`web`] is built beside the
//! original as a [`draft`], which nothing else uses until it is chosen, and is otherwise erased.
//!
//! [`cost`] chooses among the drafts. [`masks`] widens the phis of `i1` that are left.

mod cost;
mod draft;
mod masks;
mod web;

use cost::Model;
use draft::{Draft, Pieces};
use rustc_hash::FxHashSet;
use web::Web;

use super::declare::{Outcome, Pass, Passes, options};
use crate::analysis::loops::SKIPPED_LOOP;
use crate::analysis::{Dominance, Edge};
use crate::graph::Loops;
use crate::llvm::{Block, Changed, Function, Host, Instruction, Phi, Remark, Type};
use crate::transform::{dead_code, dead_phis, redundant_phis, split_edges};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-scalarize-phis",
    "Splits vector phis into their live lanes, or widens masks, where that pays.",
    run,
)
.aimed_at_by(&["vectors"])
.modes(&["", "all;min-bits=64", "all"])];

options! {
    #[derive(Clone, Copy)]
    struct Options {
        /// split every fixed-width vector phi
        all: bool,
        /// make no fragment narrower than this
        min_bits: u32,
    }
}

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, &options: &Options) -> Outcome {
    let is_vector = |phi: &Phi<'ir>| phi.ty().lanes() > 0;
    let mut phis: Vec<_> = function.blocks().flat_map(Block::phis).filter(is_vector).collect();
    if phis.is_empty() {
        return Ok(Changed::Nothing);
    }
    let mut dominance = Dominance::new(function);
    let unreachable: Vec<_> =
        phis.extract_if(.., |phi| !dominance.is_reachable(phi.block())).collect();
    let mut changed = Changed::Nothing;
    let mut replaced: Vec<Instruction<'ir>> = Vec::new();
    if options.all {
        replaced.extend(unreachable.iter().map(|&phi| *phi));
        // The result of an invoke can be taken apart only once its edge has been taken.
        let edges: Vec<_> = phis.iter().flat_map(|&phi| result_edges(&dominance, phi)).collect();
        if !edges.is_empty() {
            split_edges(&dominance, &edges).map_err(|(_, reason)| reason.to_string())?;
            dominance = Dominance::new(function);
            changed = Changed::ControlFlow;
        }
    }

    let loops = Loops::new(dominance.graph(), dominance.tree());
    let innermost = |block| loops.innermost(dominance.cfg().node(block));
    let latches = function.blocks().filter(|block| block.loop_tag(SKIPPED_LOOP).is_some());
    let skipped = FxHashSet::from_iter(latches.filter_map(innermost));
    phis.retain(|phi| innermost(phi.block()).is_none_or(|id| !skipped.contains(&id)));
    let model = Model::new(host.target(function), function, &dominance, &loops);
    if !options.all && options.min_bits == 0 {
        replaced.extend(masks::widen(host, function, &dominance, &mut phis));
        changed = changed.max(Changed::instructions_if(!replaced.is_empty()));
        dead_code::erase(&std::mem::take(&mut replaced));
    }

    let mut pieces = Pieces::default();
    let mut created = Vec::new();
    for web in Web::find_all(&dominance, &loops, &phis) {
        let say = |remark: fn(_, _, _) -> _, name, message| {
            if host.wants_remarks(function) {
                host.remark(remark(name, *web.phis[0], message));
            }
        };
        match choose_width(function, &model, &web, &pieces, options) {
            Ok(width) => {
                say(
                    Remark::passed,
                    "Split",
                    format!("split {} vector phis into {width}-lane fragments", web.phis.len()),
                );
                created.extend(Draft::build(&web, width, &pieces).commit(function, &mut pieces));
                replaced.extend(&web.members);
            }
            Err(reason) => {
                say(Remark::missed, "NotSplit", format!("vector phi not split: {reason}"))
            }
        }
    }
    clean_up(host, &dominance, &replaced, created);
    Ok(changed.max(Changed::instructions_if(!replaced.is_empty())))
}

/// No pass follows in clang, and a single lane often simplifies where the vector did not.
fn clean_up<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    replaced: &[Instruction<'ir>],
    mut created: Vec<Instruction<'ir>>,
) {
    let phis: Vec<_> = created
        .extract_if(.., |made| made.as_phi().is_some())
        .filter_map(|made| made.as_phi())
        .collect();
    for &new in created.iter().filter(|instruction| instruction.is_pure()) {
        let simpler = new.simplify_with(&Vec::from_iter(new.operands()), new);
        simpler
            .filter(|&value| value != new.value())
            .inspect(|&value| new.replace_uses_with(value));
    }
    let mut seen = FxHashSet::default();
    let blocks: Vec<_> =
        phis.iter().map(|phi| phi.block()).filter(|&holder| seen.insert(holder)).collect();
    redundant_phis::remove(host, dominance, phis);
    dead_code::erase_with_unused(replaced, created);
    // A lane that is only taken out, worked on and put back is a cycle of its own now.
    dead_phis::remove(&Vec::from_iter(blocks.into_iter().flat_map(Block::phis)));
}

/// The edges on which a phi takes the result of the predecessor's terminator.
fn result_edges<'ir>(dominance: &Dominance<'ir>, phi: Phi<'ir>) -> impl Iterator<Item = Edge<'ir>> {
    let inputs = phi.incoming().filter(|&(value, from)| {
        value == from.terminator().value() && dominance.is_reachable(from)
    });
    inputs.map(move |(_, from)| Edge { from, to: phi.block() })
}

/// How many lanes each fragment is to have.
fn choose_width<'ir>(
    function: Function<'ir>,
    model: &Model<'_, 'ir>,
    web: &Web<'_, 'ir>,
    pieces: &Pieces<'ir>,
    options: Options,
) -> Result<u32, &'static str> {
    web.obstacle().map_or(Ok(()), Err)?;
    let types = || web.phis.iter().map(|phi| phi.ty());
    let least =
        types().map(|ty| options.min_bits.div_ceil(function.lane_bits(ty))).fold(1, u32::max);
    let widest = types().max_by_key(|ty| ty.lanes()).expect("a web has a phi");
    if least > 1 && least >= widest.lanes() {
        return Err("it is no wider than min-bits");
    } else if options.all {
        return Ok(least);
    }

    let has_a_price = |ty: Type<'ir>| ty.is_integer() || ty.is_float() || ty.is_pointer();
    if !types().all(|ty| has_a_price(ty.with_lanes(1))) {
        return Err("the target has no costs for its lanes");
    }
    let has_dead_lanes = web.has_dead_lanes();
    if !has_dead_lanes && !web.is_used_by_lane() {
        return Err("all its lanes are used together");
    }
    let widths = std::iter::successors(Some(least), |width| Some(width * 2));
    let widths = widths.take_while(|&width| width == 1 || width < widest.lanes());
    let widths =
        widths.filter(|&width| width == least || model.target.is_legal(widest.with_lanes(width)));
    let priced = widths.map(|width| {
        let declared = function.last_in_module();
        let draft = Draft::build(web, width, pieces);
        let cost = model.cost(&draft.created, &draft.phis, &draft.scalars);
        draft.discard();
        declared.erase_later_declarations();
        (cost, width)
    });
    let whole = model.cost(&web.members, &web.phis, &Default::default());
    // At the same cost, less work is done in dead lanes.
    priced
        .filter(|(cost, _)| cost.is_no_worse_than(whole))
        .map(|(cost, width)| (cost.total(), width))
        .min()
        .filter(|&(total, _)| total < whole.total() + u64::from(has_dead_lanes))
        .map(|(_, width)| width)
        .ok_or("it would not pay")
}
