//! `ssa-annotate-cf`: tells a SIMT or predicated back end where each construct opens and closes.
//!
//! ```text
//! br i1 %c, label %then, label %join    =>          %if = call { i1, i64 } @ssa.cf.if(i1 %c)
//!                                                   %any = extractvalue { i1, i64 } %if, 0
//!                                                   %saved = extractvalue { i1, i64 } %if, 1
//!                                                   br i1 %any, label %then, label %join
//!                                             join: call void @ssa.cf.end(i64 %saved)
//! ```
//!
//! The calls follow AMDGPU's control-flow intrinsics. `docs/regions.md` has their contract.

use super::declare::{Outcome, Pass, Passes, choice, options};
use crate::analysis::{Demands, Dominance, Structure};
use crate::graph::structure::{self, Seal};
use crate::graph::{Construct, Node, RegionId};
use crate::llvm::{
    Binary, Block, Builder, Callee, Changed, Function, Host, Names, Opcode, Phi, Type, Value,
};
use crate::transform::{dead_phis, redundant_phis, reroute};

pub const PASSES: Passes = &[&Pass::transform(
    c"ssa-annotate-cf",
    "Marks where each conditional and loop opens and closes, for a SIMT back end.",
    run,
)
.needs("ssa-structurize<no-switch>")
.aimed_at_by(&["branches"])
.modes(&["", "mask-bits=64;divergent-only", "mask-bits=32"])];

options! {
    struct Options {
        /// the number of lanes (default: 64)
        mask_bits: MaskBits = MaskBits(64),
        /// skip the branches that are proved uniform
        divergent_only: bool,
    }
}

#[derive(Default)]
struct MaskBits(u32);

choice!(MaskBits {
    "32" => MaskBits(32),
    "64" => MaskBits(64),
});

const PREFIX: &str = "ssa.cf.";

fn run<'ir>(host: Host<'ir>, function: Function<'ir>, options: &Options) -> Outcome {
    let structure = Structure::new(function);
    let advice = |fault| format!("{fault}; run ssa-structurize<no-switch> first");
    structure.check(Demands { shape: None, no_switch: true }).map_err(advice)?;

    let mut ends = structure.dominance().preorder().map(Block::terminator);
    if let Some(end) =
        ends.find(|end| matches!(end.opcode(), Opcode::Invoke | Opcode::CallBr | Opcode::Resume))
    {
        let block = Names::new(function).of(end.block().value());
        return Err(format!(
            "{block} ends in {}, which no mask of lanes can stand for",
            end.mnemonic()
        ));
    }

    let (graph, regions) = (structure.dominance().graph(), structure.regions());
    let is_chosen = |region: RegionId| {
        let branch = match regions.constructs()[region] {
            Construct::Conditional { head, ref arms, .. } if !arms.is_empty() => {
                structure.block(head)
            }
            Construct::Loop { exiting, .. } => structure.block(exiting),
            _ => return false,
        };
        !is_annotated(branch) && (!options.divergent_only || host.is_divergent(branch))
    };
    let (seals, plan) = structure::seal(graph, regions, true, is_chosen);
    if seals.is_empty() {
        return Ok(Changed::Nothing);
    }
    if function.is_unsplit_coroutine() {
        return Err("it is a coroutine that is not split yet; run coro-split first".to_owned());
    }
    if let Some(token) =
        function.instructions().find(|call| call.is_convergent() && call.ty().is_token())
    {
        let block = Names::new(function).of(token.block().value());
        return Err(format!(
            "{block} has a convergence token, and plain convergent calls cannot join it"
        ));
    }

    let calls = Calls::declare(function, options.mask_bits.0)?;
    let mut phis = Vec::new();
    let blocks = match &plan {
        Some(plan) => {
            reroute::apply(structure.dominance(), plan, reroute::Packing::Tight, &mut phis)
        }
        None => graph.nodes().map(|node| structure.block(node)).collect(),
    };
    // A value that all lanes share must not pass through a phi that makes it look divergent.
    host.forget_analyses(function);
    let dominance = Dominance::new(function);
    redundant_phis::remove(host, &dominance, phis);

    let block = |node: Node| blocks[node.index()];
    let sealed = plan.as_ref().map_or(graph, |plan| &plan.graph);
    let sources = |header: Node| {
        let is_back_edge = |from| {
            dominance.is_reachable(block(from))
                && dominance.block_dominates(block(header), block(from))
        };
        Vec::from_iter(
            sealed.predecessors(header).iter().map(|&from| (block(from), is_back_edge(from))),
        )
    };
    for Seal { region, middle, end } in seals {
        let saved = match regions.constructs()[region] {
            Construct::Conditional { head, ref arms, .. } => {
                let saved = calls.open_if(block(head), block(regions.entry(arms[0])));
                middle.map_or(saved, |middle| calls.open_else(block(middle), saved))
            }
            Construct::Loop { header, exiting, exit, .. } => {
                let exit_index = graph.successors(exiting).iter().position(|&to| to == exit);
                let exit = exit_index.and_then(|index| block(exiting).successors().nth(index));
                calls.test_loop(
                    block(header),
                    block(exiting),
                    exit.expect("it has an exit"),
                    &sources(header),
                )
            }
            _ => unreachable!("only those are chosen"),
        };
        let before = block(end).first_insertion_point().expect("a branch enters no pad");
        Builder { before }.call(calls.end, &[saved], "");
    }
    dead_phis::remove(&Vec::from_iter(
        blocks[graph.node_count()..].iter().flat_map(|block| block.phis()),
    ));
    function.admit_calls_of(calls.end);
    Ok(Changed::ControlFlow)
}

fn is_annotated(branch: Block<'_>) -> bool {
    let test = branch.terminator().condition().and_then(Value::as_instruction);
    let source = test.and_then(|source| {
        source.extracted_field().map_or(Some(source), |_| source.operand(0).as_instruction())
    });
    let call = source.filter(|instruction| instruction.opcode() == Opcode::Call);
    call.and_then(|call| call.operands().last())
        .is_some_and(|value| value.name().starts_with(PREFIX.as_bytes()))
}

struct Calls<'ir> {
    mask: Type<'ir>,
    r#if: Callee<'ir>,
    r#else: Callee<'ir>,
    r#break: Callee<'ir>,
    r#loop: Callee<'ir>,
    end: Callee<'ir>,
}

impl<'ir> Calls<'ir> {
    fn declare(function: Function<'ir>, mask_bits: u32) -> Result<Self, String> {
        let [flag, mask] = [1, mask_bits].map(|bits| function.integer_type(bits));
        let declare = |name: &str, result, parameters: &[Type<'ir>]| {
            let callee = Callee::declare(function, &format!("{PREFIX}{name}"), result, parameters);
            callee.map(Callee::convergent).ok_or_else(|| {
                format!("@{PREFIX}{name} exists, but not as a function of the type for {mask_bits}-bit masks")
            })
        };
        let both = Some(Type::pair(flag, mask));
        Ok(Self {
            mask,
            r#if: declare("if", both, &[flag])?,
            r#else: declare("else", both, &[mask])?,
            r#break: declare("break", Some(mask), &[flag, mask])?,
            r#loop: declare("loop", Some(flag), &[mask])?,
            end: declare("end", None, &[mask])?,
        })
    }

    fn open_if(&self, head: Block<'ir>, arm: Block<'ir>) -> Value<'ir> {
        open(head, self.r#if, lead_with(head, arm))
    }

    fn open_else(&self, middle: Block<'ir>, saved: Value<'ir>) -> Value<'ir> {
        open(middle, self.r#else, saved)
    }

    /// `sources` are those of the header, each with whether it is the latch. Returns the lanes that
    /// have finished.
    fn test_loop(
        &self,
        header: Block<'ir>,
        exiting: Block<'ir>,
        exit: Block<'ir>,
        sources: &[(Block<'ir>, bool)],
    ) -> Value<'ir> {
        let leaves = lead_with(exiting, exit);
        let earlier = Phi::prepend(header, self.mask, sources.len());
        earlier.set_name(b"finished");
        let builder = Builder { before: exiting.terminator() };
        let finished = builder.call(self.r#break, &[leaves, earlier.value()], "finished.next");
        for &(from, is_back_edge) in sources {
            earlier
                .add_incoming(if is_back_edge { finished } else { self.mask.integer(0u32) }, from);
        }
        exiting.terminator().set_condition(builder.call(self.r#loop, &[finished], "all"));
        finished
    }
}

/// Makes `first` the first successor of a branch, and returns the condition for going there.
fn lead_with<'ir>(block: Block<'ir>, first: Block<'ir>) -> Value<'ir> {
    let condition = block.terminator().condition().expect("it is a branch");
    if block.successors().next() == Some(first) {
        return condition;
    }
    block.swap_successors();
    Builder { before: block.terminator() }.with_number(Binary::Xor, condition, 1)
}

/// Returns the saved mask.
fn open<'ir>(block: Block<'ir>, callee: Callee<'ir>, argument: Value<'ir>) -> Value<'ir> {
    let builder = Builder { before: block.terminator() };
    let both = builder.call(callee, &[argument], "lanes");
    block.terminator().set_condition(builder.field(both, 0, "any"));
    builder.field(both, 1, "saved")
}
