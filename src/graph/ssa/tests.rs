use std::collections::BTreeSet;

use index_vec::IndexVec;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::graph::random;
use crate::graph::{Digraph, DominatorTree, Node, Rank};

const VARIABLES: usize = 4;

#[derive(Debug)]
struct Program {
    graph: Digraph,
    tree: DominatorTree,
    accesses: IndexVec<AccessId, Access>,
    form: Form,
}

impl Program {
    fn ssa(&self) -> Ssa {
        Ssa::new(&self.graph, &self.tree, VARIABLES, &self.accesses, self.form)
    }

    fn accesses_in(&self, block: Node) -> impl Iterator<Item = (AccessId, &Access)> {
        let accesses = self.accesses.iter_enumerated();
        accesses.filter(move |(_, access)| self.tree.node(access.block) == block)
    }
}

fn program() -> impl Strategy<Value = Program> {
    let form = prop_oneof![
        3 => Just(Form::Pruned),
        1 => Just(Form::SemiPruned),
        1 => Just(Form::Minimal)
    ];
    let accesses = vec((0..VARIABLES, 0..60usize, any::<bool>()), 0..40);
    (random::graph(), accesses, form).prop_map(|(graph, accesses, form)| {
        let tree = DominatorTree::new(&graph);
        let access = |(variable, block, is_write)| Access {
            variable: Variable::new(variable),
            block: Rank::new(block % tree.preorder().len()),
            is_write,
        };
        let mut accesses: IndexVec<_, _> = accesses.into_iter().map(access).collect();
        accesses.sort_by_key(|access| access.block);
        Program { graph, tree, accesses, form }
    })
}

proptest! {
    #![proptest_config(random::config())]

    #[test]
    fn phis_stand_where_the_textbook_puts_them(program in program()) {
        let Program { graph, tree, accesses, form } = &program;
        let ssa = program.ssa();
        for (variable, expected) in textbook::placements(graph, tree, VARIABLES, accesses, *form) {
            let own = ssa.joins.iter().filter(|join| join.variable == variable);
            let mut blocks: Vec<_> = own.map(|join| join.block).collect();
            blocks.sort();
            prop_assert_eq!(blocks, Vec::from_iter(expected));
        }
    }

    #[test]
    fn a_variable_is_live_where_a_path_leads_to_a_read(program in program()) {
        let Program { graph, tree, accesses, .. } = &program;
        for (variable, found) in textbook::live_ranges(graph, tree, VARIABLES, accesses) {
            let first_is_write = |block| {
                let mut own = program.accesses_in(block).filter(|(_, a)| a.variable == variable);
                own.next().map(|(_, access)| access.is_write)
            };
            let is_live = |&block: &Node| {
                let region = random::reached(graph, block, |b| first_is_write(b) != Some(true));
                region.into_iter().any(|b| first_is_write(b) == Some(false))
            };
            let expected: BTreeSet<_> = tree.preorder().map(|(_, b)| b).filter(is_live).collect();
            prop_assert_eq!(found.live_in, expected);
        }
    }

    #[test]
    fn along_any_path_a_read_sees_the_last_write(
        program in program(),
        turns in vec(any::<usize>(), 200),
    ) {
        let ssa = program.ssa();
        let mut memory = [None; VARIABLES];
        let mut phis: Vec<Option<AccessId>> = vec![None; ssa.joins.len()];
        let evaluate = |definition, phis: &[Option<AccessId>]| match definition {
            Definition::Unwritten => None,
            Definition::Unreachable => panic!("an edge that was taken is reachable"),
            Definition::Write(write) => Some(write),
            Definition::Join(join) => phis[join.index()],
        };
        let mut block = Digraph::ENTRY;
        for turn in turns {
            for (id, access) in program.accesses_in(block) {
                let cell = &mut memory[access.variable.index()];
                if access.is_write {
                    *cell = Some(id);
                } else {
                    prop_assert_eq!(evaluate(ssa.reaching[id], &phis), *cell);
                }
            }
            let successors = program.graph.successors(block);
            let Some(&next) = successors.get(turn % successors.len().max(1)) else { break };
            let edge = program.graph.predecessors(next).binary_search(&block).unwrap();
            let before = phis.clone();
            for (id, _) in ssa.joins.iter_enumerated().filter(|(_, join)| join.block == next) {
                phis[id.index()] = evaluate(ssa.inputs[id][edge], &before);
            }
            block = next;
        }
    }
}
