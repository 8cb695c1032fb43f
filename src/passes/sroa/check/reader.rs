//! Reads a function into a [`Program`].

use std::iter::once;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bits::{Bit, Id, NO_ID};
use super::layout::Layout;
use super::program::{Action, Block, Formula, Phi, Program, Step};
use crate::llvm::semantics::{self, Effect};
use crate::llvm::{Function, Instruction, Module, Opcode, Type, Value};

pub type Ids<'ir> = FxHashMap<Value<'ir>, Id>;

/// Reads the function as it is before the pass, or else after it, given the `original` and the
/// `ids` of what is left of that. Adds the values that it meets to `ids`.
pub fn read<'ir>(
    function: Function<'ir>,
    original: Option<&Program>,
    ids: &mut Ids<'ir>,
) -> Program {
    let layouts = original.map_or_else(|| vec![Rc::default()], |program| program.layouts.clone());
    let steps = original.into_iter().flat_map(Program::steps);
    let reader = Reader {
        module: function.module(),
        ids,
        first_new: original.map_or(Id::MAX, |program| program.layouts.len() as Id),
        was_opaque: steps.map(|step| (step.id, matches!(step.action, Action::Opaque(_)))).collect(),
        layouts: FxHashMap::default(),
        constants: FxHashSet::default(),
        program: Program { layouts, ..Program::default() },
    };
    reader.read(function)
}

struct Reader<'a, 'ir> {
    module: Module<'ir>,
    ids: &'a mut Ids<'ir>,
    first_new: Id,
    was_opaque: FxHashMap<Id, bool>,
    layouts: FxHashMap<Type<'ir>, Option<Rc<Layout>>>,
    constants: FxHashSet<Value<'ir>>,
    program: Program,
}

impl<'ir> Reader<'_, 'ir> {
    fn read(mut self, function: Function<'ir>) -> Program {
        let numbers = FxHashMap::from_iter(function.blocks().zip(0..));
        self.program.arguments = function.arguments().map(|argument| self.id(argument)).collect();
        for source in function.blocks() {
            let successors = source.successors().map(|successor| numbers[&successor]).collect();
            let mut block = Block { successors, ..Block::default() };
            for instruction in source.instructions() {
                if let Some(phi) = instruction.as_phi() {
                    let input = |(value, from)| (numbers[&from], self.operand(value));
                    let mut inputs = Vec::from_iter(phi.incoming().map(input));
                    inputs.sort_unstable();
                    block.phis.push(Phi { id: self.id(phi.value()), inputs });
                    continue;
                }
                // The access itself may be rewritten, but some volatile access must remain.
                if semantics::is_volatile(instruction) {
                    block.steps.push(inert_step(NO_ID, Action::Opaque(Vec::new()), Vec::new()));
                }
                block.steps.push(self.step(instruction));
            }
            self.program.blocks.push(block);
        }
        let values = function.arguments().chain(function.instructions().map(Instruction::value));
        let is_proven = |value: &Value<'_>| !value.ty().is_void() && value.is_never_poison();
        self.program.never_poison =
            values.filter(is_proven).map(|value| self.ids[&value]).collect();
        self.program
    }

    fn layout(&mut self, ty: Type<'ir>) -> Option<Rc<Layout>> {
        self.layouts.entry(ty).or_insert_with(|| Layout::new(self.module, ty).map(Rc::new)).clone()
    }

    fn width(&mut self, ty: Type<'ir>) -> usize {
        self.layout(ty).map_or(0, |layout| layout.width)
    }

    fn id(&mut self, value: Value<'ir>) -> Id {
        let next = self.program.layouts.len() as Id;
        let id = *self.ids.entry(value).or_insert(next);
        if id == next {
            let layout = self.layout(value.ty()).unwrap_or_default();
            self.program.layouts.push(layout);
        }
        id
    }

    fn operand(&mut self, value: Value<'ir>) -> Id {
        if self.width(value.ty()) == 0 {
            return NO_ID;
        }
        let mut pending = vec![value];
        while let Some(constant) = pending.pop() {
            if constant.is_local() || self.constants.contains(&constant) {
                continue;
            }
            let (formula, parts) = self.constant(constant);
            if parts.iter().all(|part| self.constants.contains(part)) {
                let operands = parts.into_iter().map(|part| self.id(part)).collect();
                let step = inert_step(self.id(constant), Action::Compute(formula), operands);
                self.program.constants.push(step);
                self.constants.insert(constant);
            } else {
                pending.extend(once(constant).chain(parts));
            }
        }
        self.id(value)
    }

    fn constant(&mut self, value: Value<'ir>) -> (Formula, Vec<Value<'ir>>) {
        let width = self.width(value.ty());
        let leaf = |formula| (formula, Vec::new());
        let mut parts = Vec::from_iter(value.constant_operands());
        if value.is_undef_or_poison() {
            leaf(Formula::Literal(vec![
                if value.is_poison() { Bit::POISON } else { Bit::UNDEF };
                width
            ]))
        } else if width == 0 || semantics::is_zero(value) {
            leaf(Formula::Literal(vec![Bit::ZERO; width]))
        } else if let Some(elements) = semantics::elements(value) {
            (Formula::Concatenate, elements)
        } else if let Some(opcode) = semantics::constant_opcode(value)
            && let Some(formula) = self.rearrangement(opcode, value, &parts)
        {
            (formula, parts)
        } else if let Some((constant, width)) = semantics::constant_offset(self.module, value) {
            parts.truncate(1);
            (Formula::Offset { constant, scales: Vec::new(), width: width as usize }, parts)
        } else if value.is_global() {
            leaf(Formula::Global)
        } else {
            let bits = Vec::from_iter(semantics::literal_bits(value).into_iter().map(Bit::new));
            leaf(if bits.len() == width { Formula::Literal(bits) } else { Formula::Unknown })
        }
    }

    fn step(&mut self, instruction: Instruction<'ir>) -> Step {
        let id = self.id(instruction.value());
        let mut operands = Vec::from_iter(instruction.operands());
        let mut values = operands.iter().copied().chain([instruction.value()]);
        let action = if values.any(|value| self.layout(value.ty()).is_none()) {
            Some(Action::GiveUp)
        } else if self.was_opaque.get(&id) == Some(&true) {
            // An operand that has become a constant must not change how it is treated.
            None
        } else {
            self.action(instruction, id, &mut operands)
        };
        let operands = Vec::from_iter(operands.into_iter().map(|operand| self.operand(operand)));
        let action = action.unwrap_or_else(|| {
            let written = (0..operands.len())
                .filter(|&index| semantics::may_write_through(instruction, index));
            Action::Opaque(written.map(|index| operands[index]).collect())
        });
        let (opcode, effect) = (instruction.opcode(), semantics::effect(instruction));
        Step { id, action, operands, opcode, effect }
    }

    /// The function's own arithmetic and branches stay opaque, since on arbitrary numbers most tests
    /// would always go one way.
    fn action(
        &mut self,
        instruction: Instruction<'ir>,
        id: Id,
        operands: &mut Vec<Value<'ir>>,
    ) -> Option<Action> {
        use Opcode::*;
        let is_new = id >= self.first_new;
        let opcode = instruction.opcode();
        let formula = match opcode {
            Alloca => {
                let block = instruction.block();
                let is_static =
                    block == block.function().entry() || self.was_opaque.contains_key(&id);
                let element_size = self.module.allocation_size(instruction.allocated_type()?);
                return is_static.then_some(Action::Allocate { element_size });
            }
            Load => {
                let is_noundef = instruction.has_noundef_metadata();
                return Some(Action::Load {
                    is_noundef,
                    is_nonnull: instruction.has_nonnull_metadata(),
                });
            }
            Store => return Some(Action::Store),
            Call => return intrinsic(instruction),
            Br | Switch if is_new => {
                *operands = Vec::from_iter(instruction.condition());
                let cases = match opcode {
                    Switch => instruction.cases().into_iter().map(Value::as_integer).collect(),
                    _ => Some(vec![0]),
                };
                return cases.map(Action::Branch);
            }
            GetElementPtr => {
                let sum = instruction.offset_sum()?;
                let (indices, scales): (Vec<_>, _) = sum.terms.into_iter().unzip();
                operands.splice(1.., indices);
                Formula::Offset { constant: sum.constant, scales, width: sum.bits as usize }
            }
            And | LShr | Mul | Or | Shl | Sub if is_new => Formula::Binary(opcode),
            ICmp if is_new => Formula::Compare(instruction.relation()?),
            Freeze if is_new => Formula::Freeze,
            Select => Formula::Select,
            ExtractValue => Formula::Extract(self.field_start(instruction)?),
            InsertValue => Formula::Insert(self.field_start(instruction)?),
            _ => self.rearrangement(opcode, instruction.value(), operands)?,
        };
        Some(Action::Compute(formula))
    }

    /// The operations that instructions and constant expressions have in common.
    fn rearrangement(
        &mut self,
        opcode: Opcode,
        value: Value<'ir>,
        operands: &[Value<'ir>],
    ) -> Option<Formula> {
        use Opcode::*;
        Some(match opcode {
            AddrSpaceCast | BitCast | IntToPtr | PtrToInt | Trunc | ZExt => Formula::Cast(opcode),
            ExtractElement => Formula::Extract(self.lane_start(operands[0].ty(), operands[1])?),
            InsertElement => Formula::Insert(self.lane_start(operands[0].ty(), operands[2])?),
            ShuffleVector => Formula::Shuffle(semantics::shuffle_mask(value)),
            _ => return None,
        })
    }

    fn lane_start(&mut self, vector: Type<'ir>, index: Value<'ir>) -> Option<usize> {
        let index = index.as_integer().filter(|&lane| lane < semantics::element_count(vector))?;
        Some(index as usize * self.layout(vector)?.lane())
    }

    /// Fails for a struct without a size, such as one of unlike scalable vectors.
    fn field_start(&mut self, instruction: Instruction<'ir>) -> Option<usize> {
        let whole = instruction.operand(0).ty();
        let (mut ty, mut start) = (whole, 0);
        for index in semantics::field_path(instruction).into_iter().map(|field| field as usize) {
            let parts = ty.parts();
            start += match parts[..] {
                [element] => index * self.width(element),
                _ => parts[..index].iter().map(|&field| self.width(field)).sum(),
            };
            ty = parts[index % parts.len()];
        }
        (start + self.width(ty) <= self.width(whole)).then_some(start)
    }
}

fn intrinsic(call: Instruction<'_>) -> Option<Action> {
    Some(match semantics::intrinsic_name(call)? {
        b"memcpy" | b"memcpy.inline" | b"memmove" => Action::Copy,
        b"memset" | b"memset.inline" => Action::Fill,
        b"lifetime.start" => Action::StartLifetime,
        b"lifetime.end" => Action::EndLifetime,
        b"launder.invariant.group" | b"strip.invariant.group" => {
            Action::Compute(Formula::Cast(Opcode::BitCast))
        }
        b"assume" => Action::Assume,
        b"fake.use" => Action::Nothing,
        _ => return None,
    })
}

fn inert_step(id: Id, action: Action, operands: Vec<Id>) -> Step {
    Step { id, action, operands, opcode: Opcode::Other, effect: Effect::None }
}
