//! Random functions of bytes, with irreducible cycles, duplicate edges and unreachable blocks.

use std::collections::HashSet;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use proptest::collection::vec;
use proptest::prelude::*;
use ssa::llvm::{Block, Function, Module};

const OPERATIONS: [&str; 8] = ["add", "add", "add nuw", "sub", "mul", "xor", "udiv", "select"];

#[derive(Debug)]
pub struct Program {
    text: String,
    pub arguments: [u8; 3],
    turns: Vec<usize>,
}

impl Program {
    /// Some path from the entry. No value depends on what the switches test, so any will do.
    pub fn path<'ir>(&self, function: Function<'ir>) -> Vec<Block<'ir>> {
        self.path_through(function, &[])
    }

    /// The same path once blocks have been put on its edges.
    pub fn path_through<'ir>(
        &self,
        function: Function<'ir>,
        middles: &[Block<'ir>],
    ) -> Vec<Block<'ir>> {
        let mut path = vec![function.entry()];
        for turn in &self.turns {
            let successors: Vec<_> = path[path.len() - 1].successors().collect();
            let next = successors[turn % successors.len()];
            path.push(next);
            path.extend(next.successors().filter(|_| middles.contains(&next)));
        }
        path
    }
}

pub fn program() -> impl Strategy<Value = Program> {
    let targets = vec(vec(0..99usize, 1..4), 2..8);
    let choices = vec(0..1000usize, 199);
    (targets, choices, any::<[u8; 3]>(), vec(0..6usize, 1..20)).prop_map(
        |(targets, choices, arguments, turns)| Program {
            text: write(&targets, &choices),
            arguments,
            turns,
        },
    )
}

fn write(targets: &[Vec<usize>], choices: &[usize]) -> String {
    let count = targets.len();
    let successors =
        |from: usize| Vec::from_iter(targets[from].iter().map(|to| 1 + to % (count - 1)));
    let predecessors = |to: usize| {
        let sources =
            (0..count).flat_map(|from| successors(from).into_iter().map(move |it| (from, it)));
        Vec::from_iter(sources.filter(|&(_, it)| it == to).map(|(from, _)| from))
    };
    let is_reached = |block: usize, avoided: Option<usize>| {
        let (mut pending, mut seen) = (vec![0], HashSet::new());
        while let Some(next) = pending.pop() {
            if Some(next) != avoided && seen.insert(next) {
                pending.extend(successors(next));
            }
        }
        seen.contains(&block)
    };
    let mut choices = choices.iter().cycle();
    let mut choose = |bound: usize| choices.next().unwrap() % bound;
    // Each block defines five values. Where it has predecessors, the first two are phis.
    let visible = |block: usize, own: usize| {
        let mut values = Vec::from(["%a", "%b", "0", "1"].map(String::from));
        let above =
            |&it: &usize| it != block && is_reached(block, None) && !is_reached(block, Some(it));
        for (dominator, count) in (0..count).filter(above).map(|it| (it, 5)).chain([(block, own)]) {
            values.extend((0..count).map(|index| format!("%v{dominator}.{index}")));
        }
        values
    };

    let mut text = String::from("define void @f(i8 %a, i8 %b, i8 %key) {\n");
    for block in 0..count {
        text += &format!("b{block}:\n");
        for index in 0..5 {
            let name = format!("v{block}.{index}");
            let mut pick = |values: Vec<String>| {
                values[choose(values.len()).max(choose(values.len()))].clone()
            };
            if index < 2 && !predecessors(block).is_empty() {
                let sources = predecessors(block);
                let inputs = sources.chunk_by(|a, b| a == b).flat_map(|same| {
                    vec![format!("[ {}, %b{} ]", pick(visible(same[0], 5)), same[0]); same.len()]
                });
                text += &format!("  %{name} = phi i8 {}\n", Vec::from_iter(inputs).join(", "));
                continue;
            }
            let (x, y) = (pick(visible(block, index)), pick(visible(block, index)));
            text += &match OPERATIONS[choose(OPERATIONS.len())] {
                "select" => format!(
                    "  %c{name} = icmp ult i8 {x}, {y}\n  %{name} = select i1 %c{name}, i8 {x}, i8 7\n"
                ),
                operation => format!("  %{name} = {operation} i8 {x}, {y}\n"),
            };
        }
        let successors = successors(block);
        let cases =
            successors[1..].iter().zip(0..).map(|(to, case)| format!(" i8 {case}, label %b{to}"));
        text += &format!(
            "  switch i8 %key, label %b{} [{} ]\n",
            successors[0],
            String::from_iter(cases)
        );
    }
    text + "}\n\0"
}

/// Parses the program, lets `test` work on it, and verifies what is left.
pub fn with_function(program: &Program, test: impl FnOnce(Function<'_>)) {
    let context = Context::create();
    let buffer = MemoryBuffer::create_from_memory_range_copy(program.text.as_bytes(), "random");
    let mut module = context.create_module_from_ir(buffer).unwrap();
    test(Module::new(&mut module).functions().next().unwrap());
    module.verify().unwrap();
}
