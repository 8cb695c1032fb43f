//! Calls of the maths library that do nothing but compute, unless they fail and set `errno`.
//!
//! C leaves a function little choice of what to return with an error: a NaN for one of domain, an
//! infinity for a pole or an overflow, and nothing above the least normal number for an underflow.
//! Any other result shows that the call has had no effect, and that its repeat would have none.

use crate::llvm::{Binary, Builder, FloatTest, Host, Instruction, Value};

/// The errors that a function can have. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Errors {
    Domain,
    Overflow,
    /// An underflow, but not where the first argument is zero: the result is then exact.
    UnderflowOffZero,
    /// Any underflow. These functions are mostly positive, so a negative result counts as one.
    Underflow,
}

impl Errors {
    /// Those of a call, if it is one that may set `errno` and has no other effect.
    pub fn of<'ir>(host: Host<'ir>, call: Instruction<'ir>) -> Option<Self> {
        (call.ty().is_float() && call.effects().may_write).then_some(())?;
        let name = host.library_function(call)?;
        let for_double = name.strip_suffix(b"f").or(name.strip_suffix(b"l"));
        Self::of_function(&name).or_else(|| Self::of_function(for_double?))
    }

    /// Those of the function for `double` that has this name.
    pub fn of_function(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"sqrt" | b"acos" | b"cos" => Self::Domain,
            b"log" | b"log2" | b"log10" | b"logb" | b"acosh" | b"cosh" => Self::Overflow,
            b"sin" | b"tan" | b"asin" | b"atan" | b"atan2" | b"sinh" | b"tanh" | b"asinh"
            | b"atanh" | b"expm1" | b"log1p" | b"pow" | b"cbrt" | b"hypot" | b"erf" | b"fmod"
            | b"remainder" | b"ldexp" => Self::UnderflowOffZero,
            b"exp" | b"exp2" | b"exp10" | b"tgamma" => Self::Underflow,
            _ => return None,
        })
    }

    /// Adds, after a call, the test that it cannot have set `errno`.
    pub fn rule_out<'ir>(self, call: Instruction<'ir>) -> Value<'ir> {
        // With `nnan` or `ninf` an error would give poison.
        call.drop_promises();
        let builder = Builder { before: call.next().expect("a call ends no block") };
        let result = builder.freeze(call.value());
        let is = |test, value| builder.test_float(test, value);
        let (size, is_large_enough) = match self {
            Self::Domain => return is(FloatTest::Number, result),
            Self::Overflow => return is(FloatTest::BelowLargest, builder.magnitude(result)),
            Self::UnderflowOffZero => {
                let size = builder.magnitude(result);
                let is_exact = is(FloatTest::Zero, builder.freeze(call.operand(0)));
                (size, builder.plain(Binary::Or, is(FloatTest::AboveLeastNormal, size), is_exact))
            }
            Self::Underflow => (result, is(FloatTest::AboveLeastNormal, result)),
        };
        builder.plain(Binary::And, is(FloatTest::BelowLargest, size), is_large_enough)
    }
}
