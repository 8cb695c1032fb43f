//! Source locations, and the source variables that debug records describe.

use std::iter::successors;

use llvm_sys::LLVMOpaqueMetadata;
use llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use smallvec::SmallVec;

use crate::llvm::ffi::Text;
use crate::llvm::{Instruction, Value, handle};

unsafe extern "C" {
    safe fn SsaLocation<'ir>(instruction: Instruction<'ir>) -> Option<Location<'ir>>;
    safe fn SsaInsertDebugValue(
        value: Value<'_>,
        variable: SourceVariable<'_>,
        expression: Expression<'_>,
        location: Location<'_>,
        before: Instruction<'_>,
        ahead_of_records: bool,
    );
    safe fn SsaVariableName<'ir>(variable: SourceVariable<'ir>) -> Text<'ir>;
    safe fn SsaDescribedBits(expression: Expression<'_>, variable: SourceVariable<'_>) -> u64;
    safe fn SsaIsDeref(expression: Expression<'_>) -> bool;
    safe fn SsaWithoutLeadingDeref<'ir>(expression: Expression<'ir>) -> Option<Expression<'ir>>;
    safe fn SsaAtLine<'ir>(location: Location<'ir>, line: u32) -> Location<'ir>;
    safe fn SsaLocationFields<'ir>(location: Location<'ir>) -> RawLocation<'ir>;
    safe fn SsaParentScope<'ir>(scope: Scope<'ir>) -> Option<Scope<'ir>>;
    safe fn SsaLineZeroIn<'ir>(scope: Scope<'ir>) -> Location<'ir>;
    safe fn SsaVariableLine(variable: SourceVariable<'_>) -> u32;
    safe fn SsaMergeLocations<'ir>(a: Location<'ir>, b: Location<'ir>) -> Option<Location<'ir>>;
}

handle! {
    /// A `DILocation`.
    pub(crate) struct Location(LLVMOpaqueMetadata)
}

handle! {
    /// A `DILocalVariable`.
    pub(super) struct SourceVariable(LLVMOpaqueMetadata)
}

handle! {
    /// A `DILocalScope`.
    struct Scope(LLVMOpaqueMetadata)
}

handle! {
    /// A `DIExpression`.
    pub(super) struct Expression(LLVMOpaqueMetadata)
}

/// All that a record says but its operand: which variable, how it is derived, and in which scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Binding<'ir> {
    pub(super) variable: SourceVariable<'ir>,
    pub(super) expression: Expression<'ir>,
    location: Location<'ir>,
}

#[repr(C)]
struct RawLocation<'ir> {
    scope: Scope<'ir>,
    line: u32,
    is_inlined: bool,
}

impl<'ir> Location<'ir> {
    /// The most precise location that is true of both.
    pub(crate) fn merge(self, other: Self) -> Option<Self> {
        // LLVM's routine is slow, and the usual case is simple: line 0 of the scope around both.
        let (ours, theirs) = (SsaLocationFields(self), SsaLocationFields(other));
        if ours.is_inlined || theirs.is_inlined || ours.line == theirs.line {
            return SsaMergeLocations(self, other);
        }
        let path = |scope| successors(Some(scope), |&inner| SsaParentScope(inner));
        let [ours_up, theirs_up] =
            [ours.scope, theirs.scope].map(|scope| SmallVec::<[_; 16]>::from_iter(path(scope)));
        let shared = ours_up.iter().rev().zip(theirs_up.iter().rev()).take_while(|(a, b)| a == b);
        let (&scope, _) = shared.last()?;
        Some(if ours.line == 0 && ours.scope == scope { self } else { SsaLineZeroIn(scope) })
    }
}

impl<'ir> Instruction<'ir> {
    /// Where in the source it comes from.
    pub(crate) fn location(self) -> Option<Location<'ir>> {
        SsaLocation(self)
    }

    pub(crate) fn set_location(self, location: Option<Location<'ir>>) {
        let location = location.map_or(std::ptr::null_mut(), Location::raw);
        // SAFETY: the instruction is live, and null clears its location.
        unsafe { LLVMInstructionSetDebugLoc(self.raw(), location) }
    }
}

impl<'ir> Binding<'ir> {
    pub fn variable_name(self) -> String {
        SsaVariableName(self.variable).to_lossy_string()
    }

    pub fn variable_line(self) -> u32 {
        SsaVariableLine(self.variable)
    }

    /// Where the variable is declared. A `#dbg_assign` has no line of its own.
    pub fn declaration(self) -> Location<'ir> {
        match SsaLocationFields(self.location).line {
            0 => SsaAtLine(self.location, SsaVariableLine(self.variable)),
            _ => self.location,
        }
    }

    /// Whether both describe the same part of the same variable in the same way.
    pub fn describes_same(self, other: Self) -> bool {
        (self.variable, self.expression) == (other.variable, other.expression)
    }

    /// The size of the variable, or of the fragment that is described.
    pub fn described_bits(self) -> Option<u64> {
        Some(SsaDescribedBits(self.expression, self.variable)).filter(|&bits| bits > 0)
    }

    /// Whether the expression is `DW_OP_deref` and no more.
    pub fn is_deref(self) -> bool {
        SsaIsDeref(self.expression)
    }

    /// The binding for the contents of the operand, if the expression starts by loading them.
    pub fn without_leading_deref(self) -> Option<Self> {
        SsaWithoutLeadingDeref(self.expression).map(|expression| Self { expression, ..self })
    }

    /// The same binding at line 0, for a record that is not where the variable was declared.
    pub fn without_line(self) -> Self {
        Self { location: SsaAtLine(self.location, 0), ..self }
    }

    /// Like [`without_line`](Self::without_line), but given an earlier result of it. If that is in
    /// the same scope, it spares the search of a table as large as the module.
    pub fn without_line_like(self, hint: Self) -> Self {
        let (ours, theirs) = (SsaLocationFields(self.location), SsaLocationFields(hint.location));
        let fits = ours.scope == theirs.scope && !ours.is_inlined && !theirs.is_inlined;
        if fits { Self { location: hint.location, ..self } } else { self.without_line() }
    }

    /// Adds a `#dbg_value` just before an instruction.
    pub fn insert_value(self, value: Value<'ir>, before: Instruction<'ir>) {
        SsaInsertDebugValue(value, self.variable, self.expression, self.location, before, false);
    }

    /// Adds a `#dbg_value` before an instruction and the records that it already has.
    pub fn insert_value_first(self, value: Value<'ir>, before: Instruction<'ir>) {
        SsaInsertDebugValue(value, self.variable, self.expression, self.location, before, true);
    }
}
