//! Decides which phis are demoted, and which values may stay in registers across blocks.

use rustc_hash::FxHashSet;

use super::options::{Options, Scope};
use crate::analysis::Dominance;
use crate::analysis::loops::suits_scalar_evolution;
use crate::graph::{Loop, Loops};
use crate::llvm::{Block, Function, Host, Instruction, Opcode, Phi, Remark, Value};

pub struct Selection<'ir> {
    scope: Scope,
    entry: Block<'ir>,
    kept_phis: FxHashSet<Phi<'ir>>,
    /// Values that some user has to name directly.
    pinned: FxHashSet<Instruction<'ir>>,
}

impl<'ir> Selection<'ir> {
    pub fn new(
        host: Host<'ir>,
        function: Function<'ir>,
        dominance: &Dominance<'ir>,
        options: Options,
    ) -> Self {
        let kept = induction_variables(host, function, dominance, options);

        // An induction variable stays one only if its start and step are not reloaded.
        let mut pinned = FxHashSet::default();
        let mut pending: Vec<_> = kept.iter().flat_map(|phi| phi.operands()).collect();
        while let Some(value) = pending.pop() {
            if let Some(instruction) = value.as_instruction()
                && pinned.insert(instruction)
                && instruction.is_pure()
            {
                pending.extend(instruction.operands());
            }
        }
        // No load can precede an exception pad.
        let pads = function.blocks().filter_map(Block::exception_pad);
        for operand in pads.flat_map(Instruction::operands).filter_map(Value::as_instruction) {
            // A phi of a terminator's result is replaced by that result.
            let inputs = operand.as_phi().into_iter().flat_map(|phi| phi.operands());
            pinned.extend(
                inputs.filter_map(Value::as_instruction).filter(|source| source.next().is_none()),
            );
            pinned.insert(operand);
        }
        let kept_phis = kept.into_iter().collect();
        Self { scope: options.scope, entry: function.entry(), kept_phis, pinned }
    }

    pub fn takes_all_values(&self) -> bool {
        self.scope == Scope::All
    }

    /// Whether the phi is replaced by a slot.
    pub fn demotes(&self, phi: Phi<'ir>) -> bool {
        (self.scope != Scope::ExceptionPads || phi.block().is_exception_pad())
            && !self.kept_phis.contains(&phi)
            && phi.ty().fits_in_memory()
    }

    /// Whether other blocks load the value, rather than use it as it is.
    pub fn is_reloaded(&self, value: Instruction<'ir>) -> bool {
        let opcode = value.opcode();
        match value.as_phi() {
            Some(phi) if !self.demotes(phi) => false,
            Some(phi) if phi.block().is_catchswitch() => true,
            _ if opcode == Opcode::Alloca && value.block() == self.entry => false,
            _ => {
                self.takes_all_values()
                    && value.ty().fits_in_memory()
                    && !self.pinned.contains(&value)
                    && !value.must_be_named_directly()
            }
        }
    }
}

fn induction_variables<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    options: Options,
) -> Vec<Phi<'ir>> {
    if !options.keep_ivs && !options.keep_canonical_ivs {
        return Vec::new();
    }
    let loops = Loops::new(dominance.graph(), dominance.tree());
    let asks_evolution = options.keep_ivs && suits_scalar_evolution(dominance, &loops);
    if options.keep_ivs && !asks_evolution {
        let message = "only canonical induction variables are kept: the function is too large";
        host.remark(Remark::missed("Budget", function.entry().terminator(), message.to_owned()));
    }
    let is_kept = |&phi: &Phi<'ir>| {
        let headed = loops.headed_by(dominance.cfg().node(phi.block()));
        headed.is_some_and(|id| is_canonical(dominance, &loops, id, phi))
            || asks_evolution && host.has_evolution(phi)
    };
    let blocks = dominance.preorder().filter(|block| !block.is_exception_pad());
    blocks.flat_map(Block::phis).filter(is_kept).collect()
}

/// Whether a phi of a loop's header starts at 0 and goes up by 1.
fn is_canonical<'ir>(dominance: &Dominance<'ir>, loops: &Loops, id: Loop, phi: Phi<'ir>) -> bool {
    let is_increment = |next: Instruction<'ir>| {
        let counts = |index| {
            next.operand(index) == phi.value() && next.operand(1 - index).as_integer() == Some(1)
        };
        next.opcode() == Opcode::Add && (counts(0) || counts(1))
    };
    phi.incoming().filter(|&(_, from)| dominance.is_reachable(from)).all(|(input, from)| {
        if loops.contains(id, dominance.cfg().node(from)) {
            input.as_instruction().is_some_and(is_increment)
        } else {
            input.as_integer() == Some(0)
        }
    })
}
