//! Finds the webs of phis and selects that choose among addresses, and the accesses through each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::indices::MAX_TARGETS;
use super::uses::{self, Obstacle, Role};
use crate::analysis::Dominance;
use crate::llvm::{Action, Class, Instruction, Intrinsic, Opcode, Site, Type, Value};

/// An address in an alloca.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local<'ir> {
    pub alloca: Instruction<'ir>,
    offset: i64,
}

/// A load or store at a constant distance from a phi or a select.
pub struct Access<'ir> {
    pub instruction: Instruction<'ir>,
    pub node: Instruction<'ir>,
    pub offset: i64,
    pub bytes: u32,
}

#[derive(Default)]
pub struct Web<'ir> {
    /// Its phis and selects, in the order of the function, as are its accesses.
    pub nodes: Vec<Instruction<'ir>>,
    pub accesses: Vec<Access<'ir>>,
    /// The inputs that are no nodes.
    pub leaves: Vec<Value<'ir>>,
    offsets: Vec<Instruction<'ir>>,
    /// Whether it has no other users.
    pub is_plain: bool,
    /// Whether a phi of it heads a loop.
    pub is_carried: bool,
}

pub struct Locals<'ir> {
    addresses: FxHashMap<Value<'ir>, Local<'ir>>,
    /// The allocas in which a value that is loaded and stored again may not be as it was.
    irregular: FxHashSet<Instruction<'ir>>,
    /// The last instruction that has to stay in the entry block.
    anchor: Option<Instruction<'ir>>,
}

/// The offset, the bytes and the type of each load and store of each alloca.
type Footprints<'ir> = FxHashMap<Instruction<'ir>, Vec<(i64, u32, Type<'ir>)>>;

impl<'ir> Local<'ir> {
    pub fn holds(&self, access: &Access<'ir>) -> bool {
        let room = self.alloca.static_bytes().map_or(0, |(bytes, ..)| i64::from(bytes))
            - i64::from(access.bytes);
        (0..=room).contains(&(self.offset + access.offset))
    }

    pub fn site(&self, access: &Access<'ir>) -> Site<'ir> {
        Site::of_alloca(self.alloca).plus((self.offset + access.offset) as u32)
    }
}

impl<'ir> Web<'ir> {
    pub fn only_loads(&self) -> bool {
        self.accesses.iter().all(|access| access.instruction.opcode() == Opcode::Load)
    }

    pub fn instructions(&self) -> Vec<Instruction<'ir>> {
        let accesses = self.accesses.iter().map(|access| &access.instruction);
        self.nodes.iter().chain(&self.offsets).chain(accesses).rev().copied().collect()
    }
}

impl<'ir> Locals<'ir> {
    pub fn at(&self, address: Value<'ir>) -> Option<Local<'ir>> {
        self.addresses.get(&address).copied()
    }

    /// Whether each of its bytes is only ever accessed as one scalar or vector.
    pub fn is_regular(&self, alloca: Instruction<'ir>) -> bool {
        !self.irregular.contains(&alloca)
    }

    pub fn can_split_before(&self, place: Instruction<'ir>) -> bool {
        !self.anchor.is_some_and(|instruction| place.comes_before(instruction))
    }
}

/// The webs that the allocas lead into, in the order of the function.
pub fn find<'ir>(
    dominance: &Dominance<'ir>,
    allocas: &[Instruction<'ir>],
) -> (Locals<'ir>, Vec<Web<'ir>>) {
    let entry = dominance.function().entry();
    let anchor = entry.instructions_backwards().find(|it| {
        it.opcode() == Opcode::Alloca || it.intrinsic() == Some(Intrinsic::BoundToBlock)
    });
    let mut locals =
        Locals { addresses: FxHashMap::default(), irregular: FxHashSet::default(), anchor };
    let (mut nodes, mut footprints) = (Vec::new(), Footprints::default());
    for &alloca in allocas {
        uses::walk(dominance, alloca, |operand, offset, role| {
            let user = operand.user();
            match (role, user.as_byte_access()) {
                (Role::Blocks(Obstacle::Chosen), _) => {
                    locals.addresses.insert(operand.value(), Local { alloca, offset });
                    nodes.push(user);
                }
                (Role::Access, Some(access)) => match (access.action, access.ty) {
                    (Action::LifetimeStart | Action::LifetimeEnd, _) => {}
                    (_, Some(ty)) if !access.is_volatile => {
                        footprints.entry(alloca).or_default().push((offset, access.form.bytes, ty));
                    }
                    (Action::Fill, _)
                        if !access.is_volatile
                            && access.number >= 0
                            && user.operand(1).as_integer() == Some(0) => {}
                    _ => _ = locals.irregular.insert(alloca),
                },
                _ => {}
            }
            true
        });
    }
    let webs = group(dominance, nodes);
    for web in &webs {
        let targets = FxHashSet::from_iter(web.leaves.iter().filter_map(|&leaf| locals.at(leaf)));
        let shapes = FxHashSet::from_iter(
            web.accesses
                .iter()
                .map(|access| (access.offset, access.bytes, moved_type(access.instruction))),
        );
        if targets.len() > MAX_TARGETS {
            locals.irregular.extend(targets.iter().map(|target| target.alloca));
            continue;
        }
        for (local, &(offset, bytes, ty)) in
            targets.iter().flat_map(|target| shapes.iter().map(move |shape| (target, shape)))
        {
            footprints.entry(local.alloca).or_default().push((local.offset + offset, bytes, ty));
        }
    }
    let module = dominance.function().module();
    for (alloca, mut own) in footprints {
        own.sort_unstable_by_key(|&(offset, bytes, _)| (offset, bytes));
        let clashes = |pair: &[(i64, u32, Type<'ir>)]| {
            pair[0] != pair[1] && pair[0].0 + i64::from(pair[0].1) > pair[1].0
        };
        if own.windows(2).any(clashes)
            || own.iter().any(|&(_, _, ty)| module.form(ty).class >= Class::Aggregate)
        {
            locals.irregular.insert(alloca);
        }
    }
    (locals, webs)
}

fn moved_type(access: Instruction<'_>) -> Type<'_> {
    if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() }
}

fn is_choice(instruction: &Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Phi | Opcode::Select)
}

fn group<'ir>(dominance: &Dominance<'ir>, mut nodes: Vec<Instruction<'ir>>) -> Vec<Web<'ir>> {
    let (mut all, mut pending) = (FxHashSet::default(), std::mem::take(&mut nodes));
    while let Some(node) = pending.pop() {
        if dominance.is_reachable(node.block()) && all.insert(node) {
            nodes.push(node);
            pending.extend(node.uses().map(|operand| operand.user()).filter(is_choice));
        }
    }
    dominance.sort(&mut nodes);
    let (mut webs, mut free) = (Vec::new(), all.clone());
    for first in nodes {
        let mut web = Web { is_plain: true, ..Web::default() };
        pending.push(first);
        while let Some(node) = pending.pop() {
            if !free.remove(&node) {
                continue;
            }
            web.nodes.push(node);
            let mut sources = node.as_phi().into_iter().flat_map(|phi| phi.incoming());
            web.is_carried |=
                sources.any(|(_, block)| dominance.block_dominates(node.block(), block));
            for input in node.operands().skip(usize::from(node.opcode() == Opcode::Select)) {
                match input.as_instruction().filter(|instruction| all.contains(instruction)) {
                    Some(other) => pending.push(other),
                    None => web.leaves.push(input),
                }
            }
            pending.extend(
                node.uses()
                    .map(|operand| operand.user())
                    .filter(|instruction| all.contains(instruction)),
            );
            web.is_plain &= add_accesses(dominance, &mut web, node).is_some();
        }
        dominance.sort(&mut web.nodes);
        web.accesses.sort_by(|a, b| dominance.order(a.instruction, b.instruction));
        webs.extend((!web.nodes.is_empty()).then_some(web));
    }
    webs
}

/// Fails if the node has a user that is neither an access nor a choice.
fn add_accesses<'ir>(
    dominance: &Dominance<'ir>,
    web: &mut Web<'ir>,
    node: Instruction<'ir>,
) -> Option<()> {
    let mut pending = vec![(node, 0)];
    while let Some((address, offset)) = pending.pop() {
        for operand in address.uses() {
            let user = Some(operand.user())
                .filter(|instruction| dominance.is_reachable(instruction.block()))?;
            match (user.opcode(), operand.index()) {
                (Opcode::Phi | Opcode::Select, _) if address == node => {}
                (Opcode::GetElementPtr, 0) => {
                    let sum = user.offset_sum().filter(|sum| sum.terms.is_empty())?;
                    web.offsets.push(user);
                    pending.push((user, offset + i64::from(i32::try_from(sum.constant).ok()?)));
                }
                (Opcode::Load, 0) | (Opcode::Store, 1) if !user.synchronizes() => {
                    let form = dominance.function().module().form(moved_type(user));
                    (form.class != Class::Opaque).then_some(())?;
                    web.accesses.push(Access {
                        instruction: user,
                        node,
                        offset,
                        bytes: form.bytes,
                    });
                }
                _ => return None,
            }
        }
    }
    Some(())
}
