//! Calls of the maths library that do nothing but compute, unless they fail and set `errno`.
//!
//! C leaves a function little choice of what to return with an error: a NaN for one of domain, an
//! infinity for a pole or an overflow, and nothing above the least normal number for an underflow.
//! Any other result shows that the call has had no effect, and that its repeat would have none.

use crate::llvm::{Host, Instruction, Opcode, semantics};

/// The errors that a function can have. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Errors {
    Domain,
    Overflow,
    /// An underflow, but a zero for a first argument of zero is exact.
    UnderflowOffZero,
    /// Any underflow. These functions are mostly positive, so a negative result counts as one.
    Underflow,
}

/// A function of the library, by its name for `double`.
#[derive(Clone, Copy)]
pub struct Maths {
    pub name: &'static str,
    pub errors: Errors,
}

const FUNCTIONS: [(Errors, &str); 4] = [
    (Errors::Domain, "sqrt acos cos"),
    (Errors::Overflow, "log log2 log10 logb acosh cosh"),
    (
        Errors::UnderflowOffZero,
        "sin tan asin atan atan2 sinh tanh asinh atanh expm1 log1p pow cbrt hypot erf fmod remainder ldexp",
    ),
    (Errors::Underflow, "exp exp2 exp10 tgamma"),
];

impl Maths {
    /// What an instruction calls. LLVM makes an intrinsic of a call that it knows cannot fail, and
    /// may know that of one call and not of its repeat.
    pub fn of<'ir>(host: Host<'ir>, call: Instruction<'ir>) -> Option<Self> {
        (call.opcode() == Opcode::Call && call.ty().is_float()).then_some(())?;
        if let Some(name) = semantics::intrinsic_name(call) {
            return Self::named(name).filter(|_| call.is_pure());
        }
        // With `nofpclass` on its declaration, its result could show no error and stand for no other.
        let is_fit = call.effects().may_write && !call.callee_excludes_floats();
        let name = host.library_function(call).filter(|_| is_fit)?;
        let for_double = name.strip_suffix(b"f").or(name.strip_suffix(b"l"));
        Self::named(&name).or_else(|| Self::named(for_double?))
    }

    pub fn named(wanted: &[u8]) -> Option<Self> {
        let mut all = FUNCTIONS
            .iter()
            .flat_map(|&(errors, names)| names.split(' ').map(move |name| Self { name, errors }));
        all.find(|maths| maths.name.as_bytes() == wanted)
    }
}
