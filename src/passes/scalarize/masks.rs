//! Widens phis of `<N x i1>` to the lanes that they select or come from.
//!
//! A target without mask registers keeps such a phi in lanes of its own choice, and packs and
//! unpacks it on every trip.

use rustc_hash::{FxHashMap, FxHashSet};

use super::web::connected;
use crate::analysis::Dominance;
use crate::llvm::{Builder, Function, Host, Instruction, Opcode, Phi, Remark, Type, Use, Value};

/// Takes the widened ones out of `phis`, and returns the instructions that are then to be erased.
pub fn widen<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    dominance: &Dominance<'ir>,
    phis: &mut Vec<Phi<'ir>>,
) -> Vec<Instruction<'ir>> {
    let target = host.target(function);
    let mut seen = FxHashSet::default();
    let mut groups = Vec::new();
    for &phi in phis
        .iter()
        .filter(|phi| phi.ty() == phi.ty().with_lane_bits(1) && !target.is_legal(phi.ty()))
    {
        let members =
            connected(dominance, phi, &mut seen, |instruction| combines(instruction, phi.ty()));
        let wide = partner_type(function, &members).filter(|&wide| target.is_legal(wide));
        groups.extend(wide.filter(|_| has_room(&members)).map(|wide| (members, wide)));
    }

    let mut replaced = Vec::new();
    for (members, wide) in groups {
        if host.wants_remarks(function) {
            let message =
                format!("widened a mask phi to lanes of {} bits", function.lane_bits(wide));
            host.remark(Remark::passed("Widened", members[0], message));
        }
        replaced.extend(rewrite(dominance, &members, wide));
        replaced.extend(members);
    }
    let gone: FxHashSet<_> = replaced.iter().collect();
    phis.retain(|phi| !gone.contains(&**phi));
    replaced
}

/// Whether it is a phi of masks of this type, or a bitwise or logical operation on them.
fn combines<'ir>(instruction: Instruction<'ir>, mask: Type<'ir>) -> bool {
    instruction.ty() == mask
        && match instruction.opcode() {
            Opcode::Phi | Opcode::And | Opcode::Or | Opcode::Xor => true,
            Opcode::Select => instruction.operand(0).ty() == mask,
            _ => false,
        }
}

/// Integers as wide as the lanes that the masks are compared from and select, if those agree.
fn partner_type<'ir>(function: Function<'ir>, members: &[Instruction<'ir>]) -> Option<Type<'ir>> {
    let mask = members.first()?.ty();
    let operands =
        members.iter().flat_map(|member| member.operands()).filter_map(Value::as_instruction);
    let compared = operands
        .filter(|operand| matches!(operand.opcode(), Opcode::ICmp | Opcode::FCmp))
        .map(|instruction| instruction.operand(0).ty());
    let users = members.iter().flat_map(|member| member.uses()).map(Use::user);
    let selected = users
        .filter(|user| matches!(user.opcode(), Opcode::Select | Opcode::SExt))
        .map(|user| user.ty());
    let mut widths =
        compared.chain(selected).filter(|&ty| ty != mask).map(|ty| function.lane_bits(ty));
    widths
        .next()
        .filter(|&first| widths.all(|other| other == first))
        .map(|bits| mask.with_lane_bits(bits))
}

fn has_room(members: &[Instruction<'_>]) -> bool {
    let operands =
        members.iter().flat_map(|member| member.operands()).filter_map(Value::as_instruction);
    let mut users = members.iter().flat_map(|member| member.uses()).map(Use::user);
    operands
        .chain(members.iter().copied())
        .all(|instruction| instruction.next().is_some() && !instruction.block().is_catchswitch())
        && users.all(|user| user.block().exception_pad() != Some(user))
}

/// Returns the users that have been replaced too.
fn rewrite<'ir>(
    dominance: &Dominance<'ir>,
    members: &[Instruction<'ir>],
    wide: Type<'ir>,
) -> Vec<Instruction<'ir>> {
    let entry = members[0].block().function().entry();
    let mut widened: FxHashMap<Value<'ir>, Value<'ir>> = FxHashMap::default();
    let wide_of = |widened: &mut FxHashMap<_, _>, mask: Value<'ir>| {
        *widened.entry(mask).or_insert_with(|| {
            let place = mask
                .as_instruction()
                .map_or_else(|| entry.first_insertion_point(), Instruction::first_place_after);
            Builder { before: place.expect("there is room") }.widen_mask(mask, wide)
        })
    };
    let phis = members.iter().filter_map(|member| member.as_phi());
    let phis: Vec<_> =
        phis.map(|phi| (phi, Phi::prepend(phi.block(), wide, phi.incoming_count()))).collect();
    widened.extend(phis.iter().map(|(old, new)| (old.value(), new.value())));
    for &member in members.iter().filter(|member| member.as_phi().is_none()) {
        let builder = Builder { before: member };
        let mut operands: Vec<_> =
            member.operands().map(|operand| wide_of(&mut widened, operand)).collect();
        let blended = <[_; 3]>::try_from(&operands[..])
            .ok()
            .and_then(|[mask, a, b]| builder.blend(mask, a, b));
        let value = blended.unwrap_or_else(|| {
            if member.opcode() == Opcode::Select {
                operands[0] = builder.narrow_mask(operands[0]);
            }
            builder.reshaped(member, wide, &operands).value()
        });
        widened.insert(member.value(), value);
    }
    for &(old, new) in &phis {
        new.name_after(old.value(), ".wide");
        new.set_location(old.location());
        for (input, from) in old.incoming() {
            new.add_incoming(
                if dominance.is_reachable(from) {
                    wide_of(&mut widened, input)
                } else {
                    wide.poison()
                },
                from,
            );
        }
    }

    let is_member: FxHashSet<_> = members.iter().collect();
    let mut replaced = Vec::new();
    for member in members {
        let mask = widened[&member.value()];
        let is_outside = |operand: &Use<'ir>| {
            !is_member.contains(&operand.user()) && dominance.is_reachable(operand.user().block())
        };
        for operand in Vec::from_iter(member.uses().filter(is_outside)) {
            let (user, builder) = (operand.user(), Builder { before: operand.user() });
            let direct = match user.opcode() {
                Opcode::SExt if user.ty() == wide => Some(mask),
                Opcode::Select if operand.index() == 0 => {
                    builder.blend(mask, user.operand(1), user.operand(2))
                }
                _ => None,
            };
            match direct {
                Some(value) => {
                    user.replace_uses_with(value);
                    replaced.push(user);
                }
                None => operand.set(builder.narrow_mask(mask)),
            }
        }
    }
    replaced
}
