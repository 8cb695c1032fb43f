//! Property tests of the phi toolkit, through its Rust API, on seeded random functions.

mod interpreter;
mod program;

use std::collections::{HashMap, HashSet};

use interpreter::{Interpreter, refines};
use program::{program, with_function};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ssa::analysis::{Dominance, Edge, Translator};
use ssa::llvm::{Block, Function, Instruction};
use ssa::transform::{Repair, materialize, split_edges};

/// The blocks that some path reaches without taking `cut`, or one of its duplicates.
fn reached_without<'ir>(function: Function<'ir>, cut: Edge<'ir>) -> HashSet<Block<'ir>> {
    let is_single = cut.from.successors().filter(|&to| to == cut.to).count() == 1;
    let mut reached = HashSet::new();
    let mut pending = vec![function.entry()];
    while let Some(from) = pending.pop() {
        if reached.insert(from) {
            pending.extend(from.successors().filter(|&to| !is_single || cut != Edge { from, to }));
        }
    }
    reached
}

fn results(block: Block<'_>) -> impl Iterator<Item = Instruction<'_>> {
    block.instructions().filter(|instruction| !instruction.ty().is_void())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edge_dominates_what_no_path_reaches_without_it(program in program()) {
        with_function(&program, |function| {
            let dominance = Dominance::new(function);
            for edge in function.blocks().flat_map(|block| dominance.edges_from(block)) {
                let reached = reached_without(function, edge);
                for block in function.blocks() {
                    assert_eq!(dominance.edge_dominates(edge, block), !reached.contains(&block));
                }
                for operand in function.instructions().flat_map(Instruction::operand_uses) {
                    let avoidable = match Edge::of_use(operand) {
                        Some(own) if own == edge && dominance.edge_count(edge) == 1 => false,
                        Some(own) => reached.contains(&own.from),
                        None => reached.contains(&operand.user().block()),
                    };
                    assert_eq!(dominance.edge_dominates_use(edge, operand), !avoidable);
                }
            }
        });
    }

    #[test]
    fn a_translation_foretells_the_value(program in program(), length in 2..5usize) {
        with_function(&program, |function| {
            let dominance = Dominance::new(function);
            let translator = Translator::new(&dominance);
            let path = program.path(function);
            let states = Interpreter::run(function, program.arguments, &path, |_, _| {});
            for (blocks, states) in path.windows(length).zip(states.windows(length)) {
                for value in results(blocks[length - 1]).map(Instruction::value) {
                    match translator.translate_along(value, blocks) {
                        Some(term) => {
                            assert!(refines(states[0].term(&term), states[length - 1].get(value)))
                        }
                        None => assert!(length > 2, "a block here is pure and small"),
                    }
                }
            }
        });
    }

    #[test]
    fn a_materialized_translation_computes_the_value(program in program()) {
        with_function(&program, |function| {
            let dominance = Dominance::new(function);
            let translator = Translator::new(&dominance);
            let path = program.path(function);
            let [from, to, ..] = path[path.len().saturating_sub(2)..] else { return };
            let value = results(to).last().unwrap().value();
            let term = translator.translate(value, Edge { from, to }).unwrap();
            let Some(early) = materialize(&dominance, &term, from) else {
                return assert!(term.spell(&ssa::llvm::Names::new(function)).contains("udiv"));
            };
            let states = Interpreter::run(function, program.arguments, &path, |_, _| {});
            let [.., before, after] = &states[..] else { unreachable!() };
            assert!(refines(before.get(early), after.get(value)));
        });
    }

    #[test]
    fn after_repair_each_use_reads_the_latest_definition(
        program in program(),
        groups in proptest::collection::vec(0..6usize, 32),
    ) {
        with_function(&program, |function| {
            let mut repair = Repair::default();
            let mut variables = HashMap::new();
            let mut group_of = HashMap::new();
            let bytes = function.blocks().flat_map(results).filter(|it| !it.name().starts_with(b"c"));
            for (definition, &group) in bytes.zip(&groups).filter(|&(_, &group)| group < 3) {
                group_of.insert(definition.value(), group);
                match variables.get(&group) {
                    Some(&variable) => repair.define(variable, definition),
                    None => _ = variables.insert(group, repair.add_variable(definition.value())),
                }
            }

            // Before the repair, writing a definition is made to write all of its group.
            let path = program.path(function);
            let originals: HashSet<_> = function.instructions().map(Instruction::value).collect();
            let mut expected = Vec::new();
            Interpreter::run(function, program.arguments, &path, |state, value| {
                let result = state.get(value);
                expected.push(result);
                for (&other, group) in &group_of {
                    if group_of.get(&value) == Some(group) {
                        state.set(other, result);
                    }
                }
            });
            let phis = repair.apply(&Dominance::new(function));
            let mut found = Vec::new();
            Interpreter::run(function, program.arguments, &path, |state, value| {
                found.extend(originals.contains(&value).then(|| state.get(value)));
            });
            assert_eq!(found, expected);
            assert!(phis.iter().all(|phi| phi.uses().next().is_some()), "the phis are pruned");
        });
    }

    #[test]
    fn split_edges_carry_the_same_values(program in program(), stride in 1..4usize) {
        with_function(&program, |function| {
            let dominance = Dominance::new(function);
            let last_state = |path: &[_]| {
                Interpreter::run(function, program.arguments, path, |_, _| {}).pop().unwrap().values
            };
            let path = program.path(function);
            let expected = last_state(&path);
            let edges = function.blocks().flat_map(|block| dominance.edges_from(block));
            let edges: Vec<_> = edges.step_by(stride).collect();
            let middles = split_edges(&dominance, &edges).unwrap();

            let new_path = program.path_through(function, &middles);
            let old_blocks = new_path.iter().filter(|block| !middles.contains(block));
            assert!(old_blocks.eq(&path));
            assert_eq!(last_state(&new_path), expected);
            assert!(edges.iter().all(|edge| edge.from.successors().all(|to| to != edge.to)));
        });
    }
}
