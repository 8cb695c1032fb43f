//! `ssa-range-assert`: adds a trap wherever an integer leaves its computed range.
//!
//! ```text
//! %low = and i32 %x, 7    =>    %low = and i32 %x.settled, 7
//!                               %low.settled = freeze i32 %low
//!                               %inside = icmp uge i32 7, %low.settled
//!                               br i1 %inside, label %checked, label %trap
//! ```
//!
//! A range says nothing of poison, and the machine cannot tell poison from a number. So each integer
//! is *settled*: it is frozen, and where it would have been poison it is excused, and becomes some
//! number of its range. That refines the program, and its users can be checked like any others.

use rustc_hash::FxHashSet;

use crate::analysis::Edge;
use crate::analysis::ranges::{Range, Ranges};
use crate::llvm::{
    Binary, Block, Builder, Changed, Function, Host, Instruction, Intrinsic, NoWrapFlags, Opcode,
    Sign, Unit, Use, Value,
};
use crate::passes::declare::{Outcome, Pass, options, spares_coroutine};

pub const PASS: Pass<Options> = Pass::unit_transform(
    c"ssa-range-assert",
    "Adds a trap wherever an integer leaves its computed range.",
    run,
)
.modes(&[""]);

options! {
    pub struct Options {
        /// plant a fault: leave out each range's top
        tighten: bool,
    }
}

/// An integer to settle and to test.
struct Check<'ir> {
    value: Value<'ir>,
    range: Range,
    /// The first place after its definition.
    settled_at: Instruction<'ir>,
    /// The first place from there on where the block may be split.
    tested_at: Instruction<'ir>,
    no_wrap: NoWrapFlags,
}

fn run<'ir>(host: Host<'ir>, unit: Unit<'ir>, options: &Options) -> Outcome {
    let ranges = &Ranges::of_unit(unit);
    let is_spared = |function: Function<'ir>| {
        function.has_optnone() || function.is_naked() || spares_coroutine(host, function)
    };
    let functions =
        Vec::from_iter(ranges.functions().iter().copied().filter(|&function| !is_spared(function)));
    let checks: Vec<_> = functions.iter().flat_map(|&function| checks(function, ranges)).collect();
    if checks.iter().all(|check| check.range.is_full()) {
        return Ok(Changed::Nothing);
    }
    let doubtful = doubtful_values(ranges, &checks);

    functions.iter().flat_map(|function| function.instructions()).for_each(drop_poison_annotations);
    let insides: Vec<_> = checks
        .iter()
        .map(|check| check.settle(doubtful.contains(&check.value), options.tighten))
        .collect();
    // Splitting a block moves what comes after the split, so the last goes first.
    for (check, inside) in checks.iter().zip(insides).rev() {
        if !check.range.is_full() && !doubtful.contains(&check.value) {
            let builder = Builder { before: check.tested_at };
            let or = |a, b| builder.plain(Binary::Or, a, b);
            builder.trap_unless(check.excuses(builder).into_iter().fold(inside, or), "");
        }
    }
    Ok(Changed::ControlFlow)
}

/// The integers that have a range, and a place after them for a test.
fn checks<'ir>(function: Function<'ir>, ranges: &Ranges<'ir>) -> Vec<Check<'ir>> {
    let mut checks = Vec::new();
    let mut add = |value: Value<'ir>, settled_at, tested_at| {
        let no_wrap = value.as_instruction().map(Instruction::no_wrap).unwrap_or_default();
        let check = |range| Check { value, range, settled_at, tested_at, no_wrap };
        checks.extend(ranges.of(value).map(check));
    };
    for block in function.blocks() {
        let Some((first, first_free)) = first_places(block) else { continue };
        let arguments = function.arguments().take_while(|_| block == function.entry());
        for value in arguments.chain(block.phis().map(|phi| phi.value())) {
            add(value, first, first_free);
        }
        let body = std::iter::successors(Some(first), |instruction| instruction.next());
        let mut is_free = false;
        for instruction in body.take_while(|instruction| !instruction.is_must_tail_call()) {
            is_free |= instruction == first_free;
            if let Some(next) = instruction.next() {
                add(instruction.value(), next, if is_free { next } else { first_free });
            }
        }
        let end = block.terminator();
        if let Some(Edge { to, .. }) =
            Edge::of_result(end).filter(|_| end.opcode() == Opcode::Invoke)
            && to.value().has_use_count(1)
            && let Some((first, first_free)) = first_places(to)
        {
            add(end.value(), first, first_free);
        }
    }
    checks
}

/// Where an instruction may first be added to a block, and where it may first be split. Static
/// allocas and a few intrinsics have to stay in it.
fn first_places(block: Block<'_>) -> Option<(Instruction<'_>, Instruction<'_>)> {
    let is_bound =
        |instruction: &Instruction<'_>| instruction.intrinsic() == Some(Intrinsic::BoundToBlock);
    let is_entry = block == block.function().entry();
    let stays = |instruction: &Instruction<'_>| {
        is_entry && instruction.opcode() == Opcode::Alloca || is_bound(instruction)
    };
    let mut body =
        std::iter::successors(block.first_insertion_point(), |instruction| instruction.next());
    let first = body.find(|instruction| !is_bound(instruction))?;
    let last_fixed = block.instructions().filter(stays).last();
    Some((first, last_fixed.map_or(Some(first), Instruction::next)?))
}

/// Whether a use comes after the place where its value is settled.
fn comes_late(operand: &Use<'_>) -> bool {
    let (user, block) = (operand.user(), operand.block());
    match user.as_phi() {
        Some(_) => block.terminator().value() != operand.value(),
        None => !user.is_exception_pad(),
    }
}

/// The integers that may be poison for a reason that cannot be tested where they stand: they have a
/// declared range, or come from a value that is not settled.
fn doubtful_values<'ir>(ranges: &Ranges<'ir>, checks: &[Check<'ir>]) -> FxHashSet<Value<'ir>> {
    let settled: FxHashSet<_> =
        checks.iter().filter(|check| !check.range.is_empty()).map(|check| check.value).collect();
    let is_doubtful = |operand: Use<'ir>| {
        let value = operand.value();
        value.ty().is_integer()
            && value.as_wide_integer().is_none()
            && !(settled.contains(&value) && comes_late(&operand))
    };

    let mut doubtful = FxHashSet::default();
    for &function in ranges.functions() {
        for instruction in function.instructions() {
            let mut operands = instruction.operand_uses();
            if let Some(callee) = instruction.callee() {
                let passed = callee.arguments().zip(operands);
                doubtful.extend(
                    passed.filter(|&(_, value)| is_doubtful(value)).map(|(value, _)| value),
                );
            } else if operands.any(is_doubtful) {
                let is_result = instruction.opcode() == Opcode::Ret;
                doubtful.insert(if is_result { function.value() } else { instruction.value() });
            }
        }
    }
    for &Check { value, .. } in checks {
        let source = value.as_instruction().and_then(|instruction| match instruction.opcode() {
            Opcode::ExtractValue => Some(instruction.operand(0)),
            _ => instruction.callee().map(Function::value),
        });
        if value.declared_ranges().next().is_some()
            || source.is_some_and(|value| doubtful.contains(&value))
        {
            doubtful.insert(value);
        }
    }
    doubtful
}

/// Leaves an overlong shift as the only way for an operation on integers to make poison.
fn drop_poison_annotations(instruction: Instruction<'_>) {
    instruction.drop_integer_flags();
    if matches!(instruction.intrinsic(), Some(Intrinsic::Abs | Intrinsic::CountBits)) {
        let flag =
            instruction.operand_uses().nth(1).filter(|operand| operand.value().ty().is_integer());
        flag.inspect(|flag| flag.set(flag.value().ty().integer(false)));
    }
}

impl<'ir> Check<'ir> {
    /// Makes its users read a number of its range. Returns whether it was one already.
    fn settle(&self, is_doubtful: bool, tighten: bool) -> Value<'ir> {
        let (builder, ty) = (Builder { before: self.settled_at }, self.value.ty());
        let readers: Vec<_> = self.value.uses().filter(comes_late).collect();
        let mut settled = builder.freeze(self.value);
        let mut inside = builder.integer_type(1).integer(self.range.is_full());
        for (first, last) in self.range.spans().filter(|_| !self.range.is_full()) {
            let steps = (last - first).saturating_sub(tighten.into());
            let offset = builder.binary(Binary::Subtract, settled, ty.integer(first));
            let in_span = builder.binary(Binary::AtLeast, ty.integer(steps), offset);
            inside = builder.binary(Binary::Or, inside, in_span);
        }
        if let Some((member, _)) = self.range.unsigned()
            && (is_doubtful || self.no_wrap.signed || self.no_wrap.unsigned || self.is_shift())
        {
            settled = builder.select(inside, settled, ty.integer(member));
        }
        settled.name_after(self.value, ".settled");
        readers.into_iter().for_each(|reader| reader.set(settled));
        inside
    }

    fn is_shift(&self) -> bool {
        let opcode = self.value.as_instruction().map(Instruction::opcode);
        matches!(opcode, Some(Opcode::Shl | Opcode::LShr | Opcode::AShr))
    }

    /// The conditions under which the operation, as it was, made poison of settled operands.
    fn excuses(&self, builder: Builder<'ir>) -> Vec<Value<'ir>> {
        let Some(operation) = self.value.as_instruction() else { return Vec::new() };
        let (ty, width) = (self.value.ty(), self.range.width());
        let mut excuses = Vec::new();
        if self.is_shift() {
            excuses.push(builder.plain(Binary::AtLeast, operation.operand(1), ty.integer(width)));
        }
        for sign in [Sign::Signed, Sign::Unsigned]
            .into_iter()
            .filter(|&reading| self.no_wrap.holds(reading))
        {
            let source_width = operation.operand(0).ty().integer_width().unwrap_or(width);
            let wide = builder.integer_type(source_width.max(2 * width));
            let widen = |value| builder.convert(value, wide, sign);
            let operand = |index| widen(operation.operand(index));
            let exact = match operation.opcode() {
                Opcode::Add => builder.plain(Binary::Add, operand(0), operand(1)),
                Opcode::Sub => builder.plain(Binary::Subtract, operand(0), operand(1)),
                Opcode::Mul => builder.plain(Binary::Multiply, operand(0), operand(1)),
                Opcode::Shl => {
                    let amount = builder.resize(operation.operand(1), wide);
                    builder.plain(Binary::ShiftLeft, operand(0), amount)
                }
                _ => operand(0),
            };
            excuses.push(builder.freeze(builder.plain(Binary::NotEqual, exact, widen(self.value))));
        }
        excuses
    }
}
