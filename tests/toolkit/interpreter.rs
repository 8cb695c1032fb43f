//! Evaluates the random functions along a given path.

use std::collections::HashMap;

use ssa::analysis::Term;
use ssa::llvm::{Block, Function, Instruction, Names, Value};

/// `None` is poison, which also stands for a division by zero.
pub type Byte = Option<u8>;

/// Whether `new` may take the place of `old`.
pub fn refines(new: Byte, old: Byte) -> bool {
    old.is_none() || new == old
}

#[derive(Clone)]
pub struct Interpreter<'ir> {
    function: Function<'ir>,
    pub values: HashMap<Value<'ir>, Byte>,
}

impl<'ir> Interpreter<'ir> {
    /// The state at the end of each block. `observe` is called after each value is written.
    pub fn run(
        function: Function<'ir>,
        arguments: [u8; 3],
        path: &[Block<'ir>],
        mut observe: impl FnMut(&mut Self, Value<'ir>),
    ) -> Vec<Self> {
        let values = function.arguments().zip(arguments.map(Some)).collect();
        let mut state = Self { function, values };
        let mut states = Vec::new();
        for (step, block) in path.iter().enumerate() {
            let input = |phi: ssa::llvm::Phi<'ir>| {
                state.get(phi.incoming().find(|&(_, from)| from == path[step - 1]).unwrap().0)
            };
            let mut inputs = Vec::from_iter(block.phis().map(input)).into_iter();
            for instruction in block.instructions().filter(|it| !it.ty().is_void()) {
                let operands = || Vec::from_iter(instruction.operands().map(|it| state.get(it)));
                let result = inputs.next().unwrap_or_else(|| apply(instruction, &operands()));
                state.set(instruction.value(), result);
                observe(&mut state, instruction.value());
            }
            states.push(state.clone());
        }
        states
    }

    pub fn set(&mut self, value: Value<'ir>, byte: Byte) {
        self.values.insert(value, byte);
    }

    pub fn get(&self, value: Value<'ir>) -> Byte {
        if value.is_local() {
            return self.values[&value];
        }
        match Names::new(self.function).of(value).as_str() {
            "poison" | "undef" => None,
            "true" => Some(1),
            "false" => Some(0),
            number => Some(number.parse::<i8>().unwrap() as u8),
        }
    }

    pub fn term(&self, term: &Term<'ir>) -> Byte {
        match term {
            Term::Value(value) => self.get(*value),
            Term::Operation(model, operands) => {
                apply(*model, &Vec::from_iter(operands.iter().map(|it| self.term(it))))
            }
        }
    }
}

fn apply(model: Instruction<'_>, operands: &[Byte]) -> Byte {
    if let [condition, yes, no] = *operands {
        return if condition? == 1 { yes } else { no };
    }
    let (x, y) = (operands[0]?, operands[1]?);
    match model.mnemonic().as_str() {
        "add" if model.spell().contains("nuw") => x.checked_add(y),
        "add" => Some(x.wrapping_add(y)),
        "sub" => Some(x.wrapping_sub(y)),
        "mul" => Some(x.wrapping_mul(y)),
        "xor" => Some(x ^ y),
        "udiv" => x.checked_div(y),
        "icmp ult" => Some(u8::from(x < y)),
        other => panic!("the generator makes no {other}"),
    }
}
