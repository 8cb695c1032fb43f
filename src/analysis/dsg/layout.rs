//! Where types, constants and address computations put pointers.

use rustc_hash::FxHashSet;

use super::offset::{Offset, gcd};
use crate::llvm::{ConstantKind, Global, Instruction, Module, Shape, Type, Value};

/// A type with more parts may hold anything, rather than be searched for each of its values.
const MAX_TYPE_PARTS: usize = 1024;
/// Longer arrays in constants are folded by their stride.
const MAX_UNFOLDED: usize = 8;

/// Whether a type may hold a pointer, and whether it may hold anything else.
fn contents(root: Type<'_>) -> [bool; 2] {
    if root.shape() == Shape::Scalar {
        return [root.is_pointer(), !root.is_pointer()];
    }
    let (mut contents, mut parts) = ([false; 2], 0);
    let (mut pending, mut seen) = (vec![root], FxHashSet::from_iter([root]));
    while let Some(ty) = pending.pop() {
        parts += ty.part_count();
        if parts > MAX_TYPE_PARTS {
            return [true; 2];
        } else if ty.shape() == Shape::Scalar {
            contents[usize::from(!ty.is_pointer())] = true;
        } else {
            pending.extend(ty.parts().into_iter().filter(|&part| seen.insert(part)));
        }
    }
    contents
}

pub(super) fn holds_pointers(ty: Type<'_>) -> bool {
    contents(ty)[0]
}

pub(super) fn holds_other_data(ty: Type<'_>) -> bool {
    contents(ty)[1]
}

/// What a GEP adds.
pub(super) fn displacement(gep: Instruction<'_>) -> Offset {
    let Some(sum) = gep.offset_sum() else { return Offset::ANY };
    // A sum that may wrap is known only modulo a power of two.
    let modulus = if sum.may_wrap { 1 << sum.bits.min(63) } else { 0 };
    let strides = sum.terms.iter().map(|(_, scale)| scale.unsigned_abs());
    Offset::new(sum.constant, strides.fold(modulus, gcd))
}

/// A part of a constant.
#[derive(Clone, Copy)]
pub(super) struct Piece<'ir> {
    pub place: Offset,
    pub size: u64,
    pub is_pointer: bool,
    /// What it points into, and how far, if that is known.
    pub target: Option<(Global<'ir>, i64)>,
}

/// Looks at up to `limit` parts of a constant. It leaves out those that are blank and cannot be
/// addresses.
pub(super) fn pieces<'ir>(
    module: Module<'ir>,
    constant: Value<'ir>,
    null_is_valid: bool,
    limit: usize,
) -> Vec<Piece<'ir>> {
    let (mut pieces, mut pending) = (Vec::new(), vec![(constant, 0, 0)]);
    for left in (1..=limit).rev() {
        let Some((value, base, stride)) = pending.pop() else { break };
        let (ty, is_pointer) = (value.ty(), value.ty().is_pointer());
        if value.is_blank() && !(is_pointer && (null_is_valid || ty.is_in_other_address_space())) {
            continue;
        }
        if value.constant_kind() != Some(ConstantKind::Aggregate) {
            let (place, size) =
                (Offset::new(base, stride), module.store_size(ty).unwrap_or(u64::MAX));
            let target = is_pointer.then(|| module.resolve(value)).flatten();
            pieces.push(Piece { place, size, is_pointer, target });
            continue;
        }
        let parts = value.constant_operands();
        let is_short = parts.len() <= MAX_UNFOLDED;
        for (index, part) in parts.enumerate().take(left).rev() {
            let size = module.allocation_size(part.ty());
            let (shift, step) = match (module.field_offset(ty, index), ty.shape()) {
                (Some(offset), _) => (offset, 0),
                (None, Shape::Array) if is_short => (size * index as u64, 0),
                (None, Shape::Array) => (0, size),
                (None, _) => (0, 1),
            };
            pending.push((part, base.wrapping_add_unsigned(shift), gcd(stride, step)));
        }
    }
    pieces
}

/// Whether the address of a global can be had by a way that [`pieces`] does not show: by name from
/// another module, say, or through a constant `ptrtoint`.
pub(super) fn is_public<'ir>(module: Module<'ir>, global: Global<'ir>) -> bool {
    let traits = global.traits();
    if !traits.is_local
        || traits.has_section
        || traits.has_leading_data
        || traits.is_initialized_outside
    {
        return true;
    }
    let is_followed =
        |value: Value<'ir>| value.ty().is_pointer() && module.resolve(value).is_some();
    let (mut pending, mut seen) = (vec![global.value()], FxHashSet::default());
    while let Some(holder) = pending.pop() {
        for user in holder.users().filter(|&user| user.is_constant() && seen.insert(user)) {
            match user.constant_kind() {
                Some(ConstantKind::Variable) => {}
                Some(ConstantKind::Aggregate) => pending.push(user),
                Some(ConstantKind::Expression | ConstantKind::LocalAlias) if is_followed(user) => {
                    pending.push(user)
                }
                _ => return true,
            }
        }
    }
    false
}
