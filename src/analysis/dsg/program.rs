//! A function, or the summary of one, as statements about pointers. Their order does not matter.

use std::ops::Range;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::offset::Offset;
use crate::graph::index_type;
use crate::llvm::{Call, Function, Global, Instruction, Module, Value};

index_type! {
    /// Something that holds pointers.
    pub(super) struct Holder
}

index_type! {
    pub(super) struct FunctionId
}

/// What a holder holds, moved by some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub holder: Holder,
    pub shift: Offset,
}

impl Pointer {
    pub fn moved(self, by: Offset) -> Self {
        Self { shift: self.shift + by, ..self }
    }
}

impl From<Holder> for Pointer {
    fn from(holder: Holder) -> Self {
        Self { holder, shift: Offset::ZERO }
    }
}

/// Where memory comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source<'ir> {
    Stack(Instruction<'ir>),
    Heap(Instruction<'ir>),
    Global(Global<'ir>),
    /// Any memory that has escaped.
    Unknown,
    /// The same, under the name of the call that returned it.
    Returned(Instruction<'ir>),
    Argument(Value<'ir>),
    /// What a field held that the function had not put there.
    Loaded,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Load(Holder),
    Store(Pointer),
    /// Reads data, which gives away any pointer in those bytes.
    ReadData,
    /// Writes data, from which a pointer to anything that has escaped can be read.
    WriteData,
    /// Accesses that move no pointer.
    Read,
    Write,
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Self::Store(_) | Self::WriteData | Self::Write)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Statement<'ir> {
    Address(Holder, Source<'ir>),
    Copy(Holder, Pointer),
    /// With the number of bytes.
    Access(Pointer, u64, Action),
    /// Hands pointers to code that the analysis does not see.
    Escape(Holder),
    /// Lets such code use them during one call, and so pass them to what it calls back.
    Lend(Holder),
    /// Lets such code run, and call back.
    Yield,
}

pub(super) enum Target {
    /// Its statements say all that it does.
    Described,
    Direct(FunctionId),
    Indirect(Pointer),
}

pub(super) struct CallSite<'ir> {
    pub call: Call<'ir>,
    pub target: Target,
    pub arguments: Vec<Option<Pointer>>,
    pub result: Option<Holder>,
    /// Its own, among those of the body.
    pub statements: Range<usize>,
}

/// Holders are numbered from 0 in each body.
#[derive(Default)]
pub(super) struct Body<'ir> {
    pub holders: usize,
    pub parameters: Vec<Option<Holder>>,
    pub result: Option<Holder>,
    pub statements: Vec<Statement<'ir>>,
    pub calls: Vec<CallSite<'ir>>,
    /// The arguments, instructions and constants that hold pointers.
    pub values: Vec<(Value<'ir>, Pointer)>,
}

impl<'ir> Body<'ir> {
    pub fn new_holder(&mut self) -> Holder {
        self.holders += 1;
        Holder::new(self.holders - 1)
    }

    pub fn address_of(&mut self, source: Source<'ir>) -> Holder {
        let holder = self.new_holder();
        self.statements.push(Statement::Address(holder, source));
        holder
    }
}

pub(super) struct Program<'ir> {
    pub module: Module<'ir>,
    pub functions: IndexVec<FunctionId, Function<'ir>>,
    pub bodies: IndexVec<FunctionId, Body<'ir>>,
    pub ids: FxHashMap<Global<'ir>, FunctionId>,
}
