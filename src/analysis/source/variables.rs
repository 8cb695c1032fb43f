//! Spells the memory that an access touches as the source does, such as `out->length`.

use super::functions::{demangled, symbol_of};
use super::places::is_in_library;
use crate::llvm::{Call, Instruction, Location, Member, Opcode, RecordKind, SourceType, Value};

/// How many pointers are followed, how many offsets from each, and how many members within members.
const MAX_DEPTH: u32 = 4;
const MAX_STEPS: usize = 16;
/// The namespaces of the standard libraries. Rust's slices are named `&[T]`.
const LIBRARIES: [&str; 4] = ["std", "core", "alloc", "__gnu_cxx"];

/// It prefers the variables of one function.
#[derive(Clone, Copy)]
pub struct Variables<'ir> {
    pub seen_from: Option<Location<'ir>>,
}

/// An expression of the source.
struct Expression<'ir> {
    text: String,
    ty: Option<SourceType<'ir>>,
    /// The text of the library's container that it is a part of.
    container: Option<String>,
    /// What stands between it and the name of a member.
    separator: &'static str,
}

/// An address as another one, and some bits more or an index.
struct Offset<'ir> {
    base: Value<'ir>,
    bits: i64,
    is_indexed: bool,
}

impl<'ir> Variables<'ir> {
    /// Whether the file has the ending of some language.
    pub fn is_in(self, ending: &str) -> bool {
        self.seen_from.is_some_and(|location| location.frame().file().ends_with(ending))
    }

    /// What a load or a store touches, in backticks.
    pub fn accessed_by(self, access: Instruction<'ir>) -> Option<String> {
        Some(format!("`{}`", self.memory(access, MAX_DEPTH)?.text))
    }

    /// The parameter through which it does so, in backticks. None that a call gets, since `restrict`
    /// then tells LLVM little.
    pub fn parameter_of(self, access: Instruction<'ir>) -> Option<String> {
        let base = Some(Offset::of(access.address()?).base).filter(|base| base.is_argument())?;
        base.users()
            .filter_map(Value::as_instruction)
            .all(|user| Call::new(user).is_none())
            .then_some(())?;
        Some(format!("`{}`", self.variable(base, RecordKind::Value)?.name()))
    }

    fn variable(self, value: Value<'ir>, kind: RecordKind) -> Option<Member<'ir>> {
        let wants_value = kind == RecordKind::Value;
        let records = value.debug_users().into_iter().filter(|record| {
            (record.kind() == RecordKind::Value) == wants_value && record.address() == Some(value)
        });
        let bindings = records.map(|record| record.binding()).filter(|binding| {
            // rustc gives each `for` a variable of this name.
            let is_made_up = self.is_in(".rs") && binding.variable_name() == "iter";
            binding.as_member().ty.is_some() && !binding.variable_name().is_empty() && !is_made_up
        });
        let own = self.seen_from.map(|location| location.frame().symbol());
        let mut bindings = Vec::from_iter(bindings.map(|binding| (binding.declaration(), binding)));
        bindings.retain(|&(at, _)| !is_in_library(at) || self.seen_from.is_some_and(is_in_library));
        let best = bindings.into_iter().min_by_key(|(at, _)| Some(at.frame().symbol()) != own);
        best.map(|(_, binding)| binding.as_member())
    }

    fn pointer(self, value: Value<'ir>, depth: u32) -> Option<Expression<'ir>> {
        let bits = value.ty().is_pointer().then_some(64)?;
        let named = self.variable(value, RecordKind::Value);
        let named = named.map(|own| Expression::of(own).part(own.offset, bits));
        let load = value.as_instruction().filter(|source| source.opcode() == Opcode::Load);
        named.or_else(|| self.memory(load?, depth.checked_sub(1)?))
    }

    fn memory(self, access: Instruction<'ir>, depth: u32) -> Option<Expression<'ir>> {
        let Offset { base, bits, is_indexed } = Offset::of(access.address()?);
        let (offset, size) = (bits.max(0) as u64, 8 * u64::from(access.effects().plain_bytes));
        let variable = base.as_source_global().or_else(|| self.variable(base, RecordKind::Declare));
        if let Some(variable) = variable {
            return Some(Expression::of(variable).part(offset + variable.offset, size).element());
        } else if base.is_global() {
            let index = if is_indexed || bits != 0 { "[…]" } else { "" };
            return base
                .has_name()
                .then(|| Expression::untyped(demangled(&symbol_of(base)) + index));
        }
        let pointer = self.pointer(base, depth)?;
        let fields = pointer.ty.map(SourceType::fields);
        let ty = fields.as_ref().and_then(|fields| fields.element);
        let is_plain = self.is_in(".rs") || fields.is_some_and(|fields| fields.is_reference);
        let separator = if is_plain { "." } else { "->" };
        let object = Expression { ty, separator, ..Expression::untyped(pointer.text.clone()) };
        let is_within = bits >= 0 && ty.is_some_and(|ty| offset < ty.fields().bits);
        let part = Some(object.part(offset, size)).filter(|_| is_within);
        Some(match part {
            Some(part) if part.is_array() => part.element(),
            Some(part) if !is_indexed && part.text != pointer.text => part,
            Some(part) if !is_indexed && pointer.container.is_none() => {
                Expression { text: format!("*{}", part.text), ..part }
            }
            _ => Expression::untyped(pointer.container.unwrap_or(pointer.text) + "[…]"),
        })
    }
}

impl<'ir> Offset<'ir> {
    fn of(address: Value<'ir>) -> Self {
        let mut offset = Self { base: address, bits: 0, is_indexed: false };
        for _ in 0..MAX_STEPS {
            let Some(source) = offset.base.as_instruction() else { break };
            let sum = match source.opcode() {
                Opcode::GetElementPtr => source.offset_sum(),
                // A cursor without a name of its own goes by that of its first value.
                Opcode::Phi if source.value().debug_users().is_empty() => None,
                _ => break,
            };
            let constant = sum.as_ref().map_or(0, |sum| sum.constant);
            offset.bits = offset.bits.saturating_add(constant.saturating_mul(8));
            offset.is_indexed |= sum.is_none_or(|sum| !sum.terms.is_empty());
            let is_earlier = |input: &Value<'ir>| {
                let step = input.as_instruction().filter(|step| step.operand_count() > 0);
                step.is_none_or(|step| step.operand(0) != source.value())
            };
            let Some(base) = source.operands().find(is_earlier) else { break };
            offset.base = base;
        }
        offset
    }
}

impl<'ir> Expression<'ir> {
    fn of(variable: Member<'ir>) -> Self {
        Self { ty: variable.ty, ..Self::untyped(variable.name()) }
    }

    fn untyped(text: String) -> Self {
        Self { text, ty: None, container: None, separator: "." }
    }

    fn is_array(&self) -> bool {
        self.ty.is_some_and(|ty| ty.fields().is_array)
    }

    fn element(self) -> Self {
        if self.is_array() { Self::untyped(self.text + "[…]") } else { self }
    }

    /// The member that holds so many bits at an offset. Inside a container only the last is named.
    fn part(mut self, mut offset: u64, bits: u64) -> Self {
        let mut prefix = None;
        for _ in 0..MAX_STEPS {
            let Some(ty) = self.ty else { break };
            let origin = ty.fields().origin();
            let is_container = LIBRARIES.contains(&origin.as_str()) || origin.starts_with('&');
            let holds = |member: &Member<'ir>| {
                let size = member.ty.map_or(0, |ty| ty.fields().bits);
                member.offset <= offset && offset + bits <= member.offset + size
            };
            let is_whole = is_container && ty.fields().bits <= bits;
            let Some(member) = ty.members().into_iter().find(holds).filter(|_| !is_whole) else {
                break;
            };
            if is_container && prefix.is_none() {
                self.container = Some(self.text.clone());
                prefix = Some(self.text.clone() + self.separator);
            }
            if !member.name().is_empty() {
                let prefix = prefix.clone().unwrap_or_else(|| self.text.clone() + self.separator);
                (self.text, self.separator) = (prefix + &member.name(), ".");
            }
            (self.ty, offset) = (member.ty, offset - member.offset);
        }
        // Debug info may lack the members of a class that another file defines.
        if !self.is_array()
            && self.ty.is_some_and(|ty| ty.fields().bits > bits && ty.members().is_empty())
        {
            (self.text, self.ty) = (self.text + self.separator + "…", None);
        }
        self
    }
}
