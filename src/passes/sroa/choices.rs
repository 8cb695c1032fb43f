//! Turns an access through a phi or a select of addresses into accesses of each.
//!
//! ```text
//! %p = phi ptr [ %a, %x ], [ %b, %y ]         %is.a = phi i1 [ true, %x ], [ false, %y ]
//! store i32 %v, ptr %p                  =>    a = select %is.a, %v, a
//!                                             b = select %is.a, b, %v
//! ```
//!
//! A choice that may also lead to other memory needs loads in its predecessors, a load that cannot
//! fault, or a branch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::indices::MAX_TARGETS;
use super::spelling;
use super::webs::{self, Local, Web};
use crate::analysis::Dominance;
use crate::analysis::lifetimes::is_safe_to_load;
use crate::llvm::{Binary, Block, Builder, Changed, Host, Instruction, Opcode, Phi, Value};
use crate::transform::dead_code;

/// How many instructions may stand between a phi and a load that moves above it.
const MAX_HOISTED_PAST: usize = 256;
/// A web that stays keeps its allocas, which may keep other webs. Past so many turns of that, all stay.
const MAX_TURNS: usize = 8;
/// An access is repeated for each place that it may go to, and later passes take superlinear time on
/// the selects between those. A function may get so many, not counting two for each access.
const MAX_FURTHER_ACCESSES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The web is one phi, and its loads move to the predecessors.
    Hoist,
    /// Every place is accessed. Other memory is only the arm of one select that can always be loaded.
    Select,
    /// Selects serve where they can, and branches elsewhere.
    Branch,
}

/// What is to be done with a web. Its leaves may be gone by then, if another web has loaded them.
struct Plan<'w, 'ir> {
    web: &'w Web<'ir>,
    way: Way,
    /// The places in freed allocas that it leads to, and whether it leads elsewhere too.
    targets: Vec<Local<'ir>>,
    has_other: bool,
}

struct Planner<'a, 'ir> {
    host: Host<'ir>,
    dominance: &'a Dominance<'ir>,
    may_branch: bool,
    /// Whether a sanitizer would report an access that the original does not make.
    is_watched: bool,
    locals: &'a webs::Locals<'ir>,
    /// The allocas that are still expected to lose all their choices.
    freed: FxHashSet<Instruction<'ir>>,
    /// What is left of [`MAX_FURTHER_ACCESSES`] in this turn.
    budget: usize,
}

/// Unfolds the choices among `allocas`, which nothing else keeps in memory. Returns those that are
/// worth another round.
pub fn unfold<'ir>(
    host: Host<'ir>,
    dominance: &Dominance<'ir>,
    mut allocas: Vec<Instruction<'ir>>,
    may_branch: bool,
) -> (Vec<Instruction<'ir>>, Changed) {
    if spelling::spell_out(dominance, &allocas) {
        return (allocas, Changed::Instructions);
    }
    let mut changed = Changed::Nothing;
    let (locals, webs) = webs::find(dominance, &allocas);
    let (is_watched, freed) =
        (dominance.function().checks_accesses(), allocas.iter().copied().collect());
    let mut planner =
        Planner { host, dominance, may_branch, is_watched, locals: &locals, freed, budget: 0 };
    let settled = (0..MAX_TURNS).find_map(|_| {
        let count = planner.freed.len();
        planner.budget = MAX_FURTHER_ACCESSES;
        let plans = Vec::from_iter(webs.iter().filter_map(|web| planner.plan(web)));
        (planner.freed.len() == count).then_some(plans)
    });
    let Some(plans) = settled else { return (Vec::new(), changed) };
    // A block is split from its end, which then moves each instruction once.
    for plan in plans.iter().rev() {
        match plan.way {
            Way::Hoist => planner.hoist(plan.web),
            Way::Select | Way::Branch => planner.choose(plan),
        }
        changed = changed.max(if plan.way == Way::Branch {
            Changed::ControlFlow
        } else {
            Changed::Instructions
        });
    }
    allocas.retain(|alloca| planner.freed.contains(alloca));
    (allocas, changed)
}

impl<'ir> Planner<'_, 'ir> {
    fn local(&self, leaf: Value<'ir>) -> Option<Local<'ir>> {
        self.locals.at(leaf).filter(|local| self.freed.contains(&local.alloca))
    }

    /// If there is no way, its allocas are no longer freed.
    fn plan<'w>(&mut self, web: &'w Web<'ir>) -> Option<Plan<'w, 'ir>> {
        let mut seen = FxHashSet::default();
        // Backwards, so that the condition of a lone select is its tag.
        let targets = Vec::from_iter(
            web.leaves
                .iter()
                .rev()
                .filter_map(|&leaf| self.local(leaf))
                .filter(|&leaf| seen.insert(leaf)),
        );
        let has_other =
            web.leaves.iter().any(|&leaf| self.local(leaf).is_none() && !leaf.is_undef_or_poison());
        let further = web.accesses.len() * targets.len().saturating_sub(2);
        let way = self.find_way(web, &targets, has_other);
        let Some(way) = way.filter(|&way| way == Way::Hoist || further <= self.budget) else {
            targets.iter().for_each(|target| _ = self.freed.remove(&target.alloca));
            return None;
        };
        self.budget -= if way == Way::Hoist { 0 } else { further };
        Some(Plan { web, way, targets, has_other })
    }

    fn find_way(&self, web: &Web<'ir>, targets: &[Local<'ir>], has_other: bool) -> Option<Way> {
        let (first, last) = (
            web.accesses.iter().min_by_key(|access| access.offset),
            web.accesses.iter().max_by_key(|access| access.offset + i64::from(access.bytes)),
        );
        let is_fit = |local: &Local<'ir>| {
            first.into_iter().chain(last).all(|access| local.holds(access))
                && (!self.is_watched || self.locals.is_regular(local.alloca))
        };
        (web.is_plain && !targets.is_empty() && targets.iter().all(is_fit)).then_some(())?;
        if self.can_hoist(web) {
            return Some(Way::Hoist);
        }
        (targets.len() <= MAX_TARGETS).then_some(())?;
        let is_selected =
            |local: &Local<'ir>| web.only_loads() || self.locals.is_regular(local.alloca);
        if !has_other && targets.iter().all(is_selected) {
            return Some(Way::Select);
        }
        if let [select] = web.nodes[..]
            && select.opcode() == Opcode::Select
            && web.accesses.iter().all(|access| {
                web.leaves.iter().all(|&leaf| self.can_load(leaf, access, access.instruction))
            })
        {
            return Some(Way::Select);
        }
        // A cursor that may point at a dummy is written so to spare its loop that very branch.
        let may_branch = self.may_branch && !web.is_carried;
        (may_branch
            && web.accesses.iter().all(|access| self.locals.can_split_before(access.instruction)))
        .then_some(Way::Branch)
    }

    /// Whether an access is a load that could be made through a leaf at some place, come what may.
    fn can_load(&self, leaf: Value<'ir>, access: &webs::Access<'ir>, at: Instruction<'ir>) -> bool {
        let end = u32::try_from(access.offset + i64::from(access.bytes))
            .ok()
            .filter(|_| access.offset >= 0);
        access.instruction.opcode() == Opcode::Load
            && (self.local(leaf).is_some()
                || !self.is_watched
                    && end.is_some_and(|end| {
                        is_safe_to_load(self.host, self.dominance, leaf, end, at)
                    }))
    }

    fn can_hoist(&self, web: &Web<'ir>) -> bool {
        let Some(phi) = web.nodes[0].as_phi().filter(|_| web.nodes.len() == 1) else {
            return false;
        };
        let is_harmless = |instruction: &Instruction<'ir>| {
            let effects = instruction.effects();
            !effects.may_write && !effects.may_stop
        };
        let body = std::iter::successors(phi.block().first_insertion_point(), |instruction| {
            instruction.next()
        });
        let early = FxHashSet::from_iter(body.take(MAX_HOISTED_PAST).take_while(is_harmless));
        let has_room = |(leaf, from): (Value<'ir>, Block<'ir>)| {
            let end = from.terminator();
            leaf != phi.value()
                && matches!(end.opcode(), Opcode::Br | Opcode::Switch)
                && (from.successors().len() == 1
                    || web.accesses.iter().all(|access| self.can_load(leaf, access, end)))
        };
        web.only_loads()
            && web
                .accesses
                .iter()
                .all(|access| access.offset >= 0 && early.contains(&access.instruction))
            && phi.incoming().all(has_room)
    }

    /// A load like `access` through a leaf. It promises nothing, since the original may not get there.
    fn load(
        &self,
        leaf: Value<'ir>,
        access: &webs::Access<'ir>,
        builder: Builder<'ir>,
        is_certain: bool,
    ) -> Value<'ir> {
        let (address, alignment) = match self.local(leaf) {
            Some(local) => {
                let site = local.site(access);
                (builder.address(site), site.alignment())
            }
            None => {
                let offset = builder.integer_type(64).integer(access.offset as u64);
                let address = if access.offset == 0 {
                    leaf
                } else {
                    builder.plain(Binary::Offset, leaf, offset)
                };
                (address, if is_certain { access.instruction.alignment() } else { 1 })
            }
        };
        builder.load(access.instruction.ty(), address, alignment).value()
    }

    fn hoist(&self, web: &Web<'ir>) {
        let old = web.nodes[0].as_phi().expect("the plan says so");
        for access in &web.accesses {
            let phi = Phi::prepend(old.block(), access.instruction.ty(), old.incoming_count());
            let mut loads = FxHashMap::default();
            for (leaf, from) in old.incoming() {
                let (builder, is_certain) =
                    (Builder { before: from.terminator() }, from.successors().len() == 1);
                phi.add_incoming(
                    *loads
                        .entry(from)
                        .or_insert_with(|| self.load(leaf, access, builder, is_certain)),
                    from,
                );
            }
            phi.set_location(access.instruction.location());
            access.instruction.replace_uses_with(phi.value());
        }
        dead_code::discard(&web.instructions());
    }

    fn choose(&self, &Plan { web, way, ref targets, has_other }: &Plan<'_, 'ir>) {
        let (tags, options) =
            (self.tag(web, targets, has_other), targets.len() + usize::from(has_other));
        let branches = way == Way::Branch;
        let other = web.nodes[0].operands().skip(1).find(|&operand| self.local(operand).is_none());
        for access in web.accesses.iter().rev() {
            let (old, builder) = (access.instruction, Builder { before: access.instruction });
            let goes_to = |index: usize| match tags[&access.node.value()] {
                tag if options == 1 => tag.ty().integer(1u8),
                tag if options == 2 && index == 1 => tag,
                tag => builder.plain(Binary::Equal, tag, tag.ty().integer(index as u64)),
            };
            let address = |local: &Local<'ir>| {
                (builder.address(local.site(access)), local.site(access).alignment())
            };
            if old.opcode() == Opcode::Store {
                for (index, local) in targets.iter().enumerate() {
                    let ((address, alignment), test, value) =
                        (address(local), goes_to(index), old.operand(0));
                    if self.locals.is_regular(local.alloca) {
                        let kept = builder.load(value.ty(), address, alignment).value();
                        builder.store(builder.plain_select(test, value, kept), address, alignment);
                    } else {
                        builder.store(value, address, alignment).run_only_if(test);
                    }
                }
                if has_other {
                    old.run_only_if(goes_to(targets.len()));
                }
                continue;
            }
            let loads = targets
                .iter()
                .map(address)
                .map(|(address, alignment)| builder.load(old.ty(), address, alignment).value());
            let speculated = other
                .filter(|_| has_other && !branches)
                .map(|value| self.load(value, access, builder, false));
            let choices = loads.chain(speculated).enumerate();
            let (_, value) = choices
                .reduce(|(_, rest), (index, own)| {
                    (index, builder.plain_select(goes_to(index), own, rest))
                })
                .expect("there is a target");
            if has_other && branches {
                load_only_if(old, goes_to(targets.len()), value);
            } else {
                old.replace_uses_with(value);
            }
        }
        if !(has_other && branches) {
            return dead_code::discard(&web.instructions());
        }
        for operand in web
            .nodes
            .iter()
            .flat_map(|instruction| instruction.operand_uses())
            .filter(|operand| self.local(operand.value()).is_some())
        {
            operand.set(operand.value().ty().poison());
        }
    }

    /// For each node, the number of the target that it leads to. Other memory comes last.
    fn tag(
        &self,
        web: &Web<'ir>,
        targets: &[Local<'ir>],
        has_other: bool,
    ) -> FxHashMap<Value<'ir>, Value<'ir>> {
        let options = targets.len() + usize::from(has_other);
        let ty = web.nodes[0].block().function().integer_type(if options <= 2 { 1 } else { 32 });
        let mut tags = FxHashMap::default();
        let tag_of = |tags: &FxHashMap<_, _>, input: Value<'ir>| {
            let index = self
                .local(input)
                .and_then(|local| targets.iter().position(|&target| target == local));
            tags.get(&input).copied().unwrap_or(ty.integer(index.unwrap_or(options - 1) as u64))
        };
        for &node in &web.nodes {
            let tag = match node.as_phi() {
                Some(phi) => Phi::prepend(phi.block(), ty, phi.incoming_count()).value(),
                None => match [1, 2].map(|index| tag_of(&tags, node.operand(index))) {
                    arms if options == 2 && arms == [1u8, 0].map(|number| ty.integer(number)) => {
                        node.operand(0)
                    }
                    [then, other] => {
                        Builder { before: node }.plain_select(node.operand(0), then, other)
                    }
                },
            };
            tags.insert(node.value(), tag);
        }
        for phi in web.nodes.iter().filter_map(|instruction| instruction.as_phi()) {
            let tag = tags[&phi.value()].as_phi().expect("it was made above");
            phi.incoming().for_each(|(input, from)| tag.add_incoming(tag_of(&tags, input), from));
        }
        tags
    }
}

/// Puts a load behind a branch. Where that passes it by, its users get `otherwise`.
fn load_only_if<'ir>(load: Instruction<'ir>, test: Value<'ir>, otherwise: Value<'ir>) {
    let (head, next) = (load.block(), load.next().expect("a load is no terminator"));
    let copy = load.speculate_with(&[load.operand(0)], load);
    copy.set_location(load.location());
    copy.run_only_if(test);
    let phi = Phi::prepend(next.block(), load.ty(), 2);
    phi.add_incoming(copy.value(), copy.block());
    phi.add_incoming(otherwise, head);
    load.replace_uses_with(phi.value());
    load.erase();
}
