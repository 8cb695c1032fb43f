//! The graph of one function, as users see it.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::offset::{Extent, Offset};
use super::program::{FunctionId, Pointer, Source};
use super::solver::{ObjectId, Reach, UNKNOWN};
use super::unit::Unit;
use crate::graph::index_type;
use crate::llvm::{Instruction, Value};

index_type! {
    /// The index of a [`Node`].
    pub struct NodeId
}

/// A place to which a pointer may point.
pub type Cell = (NodeId, Offset);

/// Where a node's memory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An `alloca`.
    Stack,
    /// A call that allocates.
    Heap,
    /// A global variable or a function.
    Global,
    /// Anywhere else. Two shadows may be the same memory, and one may be any node that it can reach.
    Shadow,
}

/// Some objects in memory.
#[derive(Clone, Debug)]
pub struct Node<'ir> {
    /// Where they come from.
    pub kind: Kind,
    /// The allocations, the global, or the argument or call that points to a shadow.
    pub origins: Vec<Value<'ir>>,
    /// The function's own call for which a callee allocates them.
    pub call_site: Option<Instruction<'ir>>,
    /// Whether code that the analysis does not see may get at them.
    pub is_escaped: bool,
    /// Whether the function or its known callees may read them.
    pub is_read: bool,
    /// Whether those may write them.
    pub is_written: bool,
    /// The bytes that are accessed, each with where the pointers there may lead.
    pub fields: BTreeMap<Extent, Vec<Cell>>,
}

/// A call that takes or gives pointers.
#[derive(Clone, Debug)]
pub struct CallNode<'ir> {
    /// The instruction.
    pub instruction: Instruction<'ir>,
    /// What it calls. If it is indirect, these are all that it may, or none if that is not known.
    pub callees: Vec<Value<'ir>>,
    /// The index of each argument that holds pointers, with where they may lead.
    pub arguments: Vec<(usize, Vec<Cell>)>,
    /// Where its result may lead.
    pub result: Vec<Cell>,
}

/// What points to what in one function.
#[derive(Clone, Debug)]
pub struct Graph<'ir> {
    /// The nodes that the function's values can reach.
    pub nodes: IndexVec<NodeId, Node<'ir>>,
    /// The arguments, reachable instructions and constants that hold pointers.
    pub values: Vec<(Value<'ir>, Vec<Cell>)>,
    /// The calls, apart from those of intrinsics.
    pub calls: Vec<CallNode<'ir>>,
    /// Where what the function returns may lead.
    pub result: Vec<Cell>,
    places: FxHashMap<Value<'ir>, usize>,
}

impl<'ir> Graph<'ir> {
    /// Where a value may point. That is nowhere for one that holds no pointer.
    pub fn points_to(&self, value: Value<'ir>) -> &[Cell] {
        self.places.get(&value).map_or(&[], |&place| &self.values[place].1)
    }

    pub(super) fn new(
        unit: &Unit<'_, 'ir>,
        id: FunctionId,
        callees: impl Fn(Instruction<'ir>) -> Vec<Value<'ir>>,
    ) -> Self {
        let (solver, body) = (&unit.solver, &unit.program.bodies[id]);
        let base = unit.members.iter().find(|member| member.id == id).expect("it is a member").base;
        let roots =
            body.values.iter().map(|(_, pointer)| solver.targets(base + pointer.holder).to_vec());
        let numbers = number_objects(unit, roots.collect());
        let cells = |targets: &[(ObjectId, Offset)], shift| {
            let mut cells: Vec<_> = targets
                .iter()
                .filter_map(|&(it, at)| {
                    Some((numbers[it]?, if it == UNKNOWN { Offset::ANY } else { at + shift }))
                })
                .collect();
            cells.sort_unstable();
            cells.dedup();
            cells
        };
        let cells_of =
            |pointer: Pointer| cells(solver.targets(base + pointer.holder), pointer.shift);

        let (mut nodes, uses) = (BTreeMap::new(), unit.uses_of_objects());
        for (object, number) in
            numbers.iter_enumerated().filter_map(|(object, number)| Some((object, (*number)?)))
        {
            let (kind, origin) = describe(solver.objects[object].source);
            let call_site = unit
                .clones
                .get(&object)
                .copied()
                .filter(|_| matches!(kind, Kind::Stack | Kind::Heap));
            let (origins, fields) = Default::default();
            let blank = Node {
                kind,
                origins,
                call_site,
                is_escaped: false,
                is_read: false,
                is_written: false,
                fields,
            };
            let node = nodes.entry(number).or_insert(blank);
            node.origins.extend(origin.filter(|value| !node.origins.contains(value)));
            node.is_escaped |= solver.objects[object].reach == Reach::Escaped;
            (node.is_read, node.is_written) =
                (node.is_read || uses[object][0], node.is_written || uses[object][1]);
            for (extent, targets) in contents(unit, object) {
                let known = node.fields.entry(extent).or_default();
                known.extend(Vec::from_iter(
                    cells(&targets, Offset::ZERO).into_iter().filter(|cell| !known.contains(cell)),
                ));
            }
        }

        let values: Vec<_> =
            body.values.iter().map(|&(value, pointer)| (value, cells_of(pointer))).collect();
        let sites = body.calls.iter().filter(|site| site.call.instruction().intrinsic().is_none());
        let calls = sites.map(|site| CallNode {
            instruction: site.call.instruction(),
            callees: if site.call.called().is_local() {
                callees(site.call.instruction())
            } else {
                vec![site.call.called()]
            },
            arguments: site
                .arguments
                .iter()
                .enumerate()
                .filter_map(|(index, holder)| Some((index, cells_of((*holder)?))))
                .collect(),
            result: site.result.map_or(Vec::new(), |result| cells_of(result.into())),
        });
        Self {
            nodes: nodes.into_values().collect(),
            calls: calls
                .filter(|call| !call.arguments.is_empty() || !call.result.is_empty())
                .collect(),
            result: body.result.map_or(Vec::new(), |result| cells_of(result.into())),
            places: values.iter().enumerate().map(|(place, &(value, _))| (value, place)).collect(),
            values,
        }
    }
}

fn describe(source: Source<'_>) -> (Kind, Option<Value<'_>>) {
    match source {
        Source::Stack(alloca) => (Kind::Stack, Some(alloca.value())),
        Source::Heap(call) => (Kind::Heap, Some(call.value())),
        Source::Global(global) => (Kind::Global, Some(global.value())),
        Source::Returned(call) => (Kind::Shadow, Some(call.value())),
        Source::Argument(argument) => (Kind::Shadow, Some(argument)),
        Source::Loaded | Source::Unknown => (Kind::Shadow, None),
    }
}

/// Plain data is not shown as a pointer to unknown memory.
fn contents<'a>(
    unit: &'a Unit<'_, '_>,
    object: ObjectId,
) -> impl Iterator<Item = (Extent, Vec<(ObjectId, Offset)>)> + 'a {
    unit.solver.objects[object].fields.iter().map(|&id| {
        let field = &unit.solver.fields[id];
        let stored = unit.solver.targets(field.stored).iter().copied();
        let pointers = stored.filter(|&target| target != (UNKNOWN, Offset::OF_DATA));
        (field.extent, pointers.chain(field.shadow.map(|shadow| (shadow, Offset::ZERO))).collect())
    })
}

/// Numbers the objects that `lists` reach, in the order of a search from them. Those of one kind that
/// are in all the same lists and fields cannot be told apart, and share a number.
fn number_objects(
    unit: &Unit<'_, '_>,
    mut lists: Vec<Vec<(ObjectId, Offset)>>,
) -> IndexVec<ObjectId, Option<NodeId>> {
    let objects = &unit.solver.objects;
    let mut referrers: IndexVec<ObjectId, Vec<(usize, Offset)>> =
        index_vec![Vec::new(); objects.len()];
    let (mut reached, mut next) = (Vec::new(), 0);
    while let Some(list) = lists.get_mut(next).map(std::mem::take) {
        for (object, offset) in list {
            if referrers[object].is_empty() {
                reached.push(object);
                lists.extend(contents(unit, object).map(|(_, targets)| targets));
            }
            referrers[object].push((next, offset));
        }
        next += 1;
    }
    let (mut numbers, mut classes) = (index_vec![None; objects.len()], FxHashMap::default());
    for object in reached {
        let next = NodeId::new(classes.len());
        let class =
            (describe(objects[object].source).0, unit.clones.get(&object), &referrers[object]);
        numbers[object] = Some(*classes.entry(class).or_insert(next));
    }
    numbers
}
