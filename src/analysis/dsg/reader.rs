//! Turns IR into statements about pointers.
//!
//! A vector or an aggregate is one holder for all its pointers. A pointer that becomes a number has
//! escaped, and a number that becomes a pointer may point to anything that has. An instruction that
//! is not known here is taken to do both.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::contracts::{Contract, Returns};
use super::layout::{self, Piece, holds_other_data, holds_pointers};
use super::offset::Offset;
use super::program::{
    Action, Body, CallSite, FunctionId, Holder, Pointer, Program, Source, Statement, Target,
};
use crate::analysis::Dominance;
use crate::llvm::{
    self, Call, Function, Global, Instruction, Intrinsic, Library, Module, Opcode, Value,
};

/// A `memcpy` of up to this many words keeps them apart.
const MAX_COPIED_WORDS: u64 = 16;

impl<'ir> Program<'ir> {
    /// Reads `functions`, and takes all others for declarations.
    pub fn new(module: Module<'ir>, functions: IndexVec<FunctionId, Function<'ir>>) -> Self {
        let ids =
            functions.iter_enumerated().map(|(id, function)| (function.global(), id)).collect();
        let mut program = Self { module, functions, ids, bodies: IndexVec::new() };
        let library = Library::new(module);
        let read = |&function| {
            let (body, pointers) = Default::default();
            Reader { program: &program, library: &library, function, body, pointers }.run()
        };
        program.bodies = program.functions.iter().map(read).collect();
        program
    }

    /// The body that a call of `global` runs, if that is known.
    pub fn callee(&self, global: Global<'ir>, call: Call<'ir>) -> Option<FunctionId> {
        let fits = |function: Function<'ir>| {
            is_what_it_seems(function) && function.signature() == call.signature()
        };
        self.ids.get(&global).copied().filter(|&id| fits(self.functions[id]))
    }

    /// The stores that a global's initializer stands for, or the first few.
    pub fn initializer(&self, global: Global<'ir>, limit: usize) -> Body<'ir> {
        let mut body = Body::default();
        let start = Pointer::from(body.address_of(Source::Global(global)));
        for piece in global
            .initializer()
            .into_iter()
            .flat_map(|value| layout::pieces(self.module, value, false, limit))
        {
            let action = if piece.is_pointer {
                Action::Store(target_of(piece, &mut body))
            } else {
                Action::WriteData
            };
            body.statements.push(Statement::Access(start.moved(piece.place), piece.size, action));
        }
        body
    }
}

/// Whether a call runs this body, all of it, and nothing else. The linker may pick another copy of
/// an inline function, and a coroutine goes on after it has returned.
pub(super) fn is_what_it_seems(function: Function<'_>) -> bool {
    function.global().traits().is_exact && !function.is_naked() && !function.is_unsplit_coroutine()
}

fn target_of<'ir>(piece: Piece<'ir>, body: &mut Body<'ir>) -> Pointer {
    let (source, offset) = piece
        .target
        .map_or((Source::Unknown, 0), |(global, offset)| (Source::Global(global), offset));
    Pointer { holder: body.address_of(source), shift: Offset::new(offset, 0) }
}

struct Reader<'a, 'ir> {
    program: &'a Program<'ir>,
    library: &'a Library<'ir>,
    function: Function<'ir>,
    body: Body<'ir>,
    pointers: FxHashMap<Value<'ir>, Pointer>,
}

impl<'ir> Reader<'_, 'ir> {
    fn run(mut self) -> Body<'ir> {
        self.body.parameters =
            self.function.arguments().map(|argument| self.result_of(argument)).collect();
        self.body.result =
            holds_pointers(self.function.return_type()).then(|| self.body.new_holder());
        let dominance = Dominance::new(self.function);
        let instructions = || dominance.preorder().flat_map(|block| block.instructions());
        instructions().for_each(|instruction| self.read(instruction));
        for phi in dominance.preorder().flat_map(|block| block.phis()) {
            if let Some(&Pointer { holder, .. }) = self.pointers.get(&phi.value()) {
                let taken = phi.incoming().filter(|&(_, from)| dominance.is_reachable(from));
                taken.for_each(|(input, _)| self.copy(holder, input));
            }
        }
        self.body
    }

    fn say(&mut self, statement: Statement<'ir>) {
        self.body.statements.push(statement);
    }

    fn define(&mut self, value: Value<'ir>, pointer: Pointer) {
        self.pointers.insert(value, pointer);
        self.body.values.push((value, pointer));
    }

    /// A new holder for a value, if it needs one.
    fn result_of(&mut self, value: Value<'ir>) -> Option<Holder> {
        let holder = holds_pointers(value.ty()).then(|| self.body.new_holder())?;
        self.define(value, holder.into());
        Some(holder)
    }

    fn pointer(&mut self, value: Value<'ir>) -> Option<Pointer> {
        if !holds_pointers(value.ty()) {
            return None;
        }
        if !self.pointers.contains_key(&value) {
            let pieces = layout::pieces(
                self.program.module,
                value,
                self.function.null_is_valid(),
                usize::MAX,
            );
            let targets =
                Vec::from_iter(pieces.into_iter().map(|piece| target_of(piece, &mut self.body)));
            let pointer =
                if let [only] = targets[..] { only } else { self.body.new_holder().into() };
            if targets.len() > 1 {
                targets
                    .into_iter()
                    .for_each(|target| self.say(Statement::Copy(pointer.holder, target)));
            }
            self.define(value, pointer);
        }
        Some(self.pointers[&value])
    }

    fn copy(&mut self, to: Holder, from: Value<'ir>) {
        self.pointer(from).inspect(|&from| self.say(Statement::Copy(to, from)));
    }

    fn escape(&mut self, value: Value<'ir>) {
        self.pointer(value).inspect(|pointer| self.say(Statement::Escape(pointer.holder)));
    }

    fn read(&mut self, instruction: Instruction<'ir>) {
        use Opcode::*;
        let (value, operand) = (instruction.value(), |index| instruction.operand(index));
        if let Some(call) = llvm::Call::new(instruction) {
            return self.read_call(call);
        }
        if instruction.synchronizes() {
            self.say(Statement::Yield);
        }
        match instruction.opcode() {
            // Adding to null is an old way to write `inttoptr`.
            GetElementPtr if !operand(0).is_blank() => {
                let base = self.pointer(operand(0)).expect("a GEP takes pointers");
                self.define(value, base.moved(layout::displacement(instruction)));
            }
            Load | Store | AtomicCmpXchg | AtomicRmw => self.read_access(instruction),
            Alloca => {
                let holder = self.result_of(value).expect("an alloca is a pointer");
                self.say(Statement::Address(holder, Source::Stack(instruction)));
                if self.function.is_unsplit_coroutine() {
                    self.say(Statement::Escape(holder));
                }
            }
            Select | Freeze | BitCast | AddrSpaceCast | ExtractValue | InsertValue
            | ExtractElement | InsertElement | ShuffleVector => {
                if let Some(holder) = self.result_of(value) {
                    instruction.operands().for_each(|operand| self.copy(holder, operand));
                }
            }
            Phi => _ = self.result_of(value),
            Ret => _ = self.body.result.inspect(|&result| self.copy(result, operand(0))),
            ICmp => {}
            opcode => {
                instruction.operands().for_each(|operand| self.escape(operand));
                self.result_of(value)
                    .inspect(|&holder| self.say(Statement::Address(holder, Source::Unknown)));
                if opcode == VaArg {
                    self.say(Statement::Yield);
                }
            }
        }
    }

    fn read_access(&mut self, access: Instruction<'ir>) {
        let address = access
            .address()
            .and_then(|value| self.pointer(value))
            .expect("an address is a pointer");
        let size = access.access_size();
        let (loads, stored) = match access.opcode() {
            Opcode::Load => (true, None),
            Opcode::Store => (false, Some(access.operand(0))),
            _ => (true, Some(access.operand(access.operand_count() - 1))),
        };
        let has_data = holds_other_data(stored.map_or(access.ty(), Value::ty));
        let actions = [
            self.result_of(access.value()).map(Action::Load),
            (loads && has_data).then_some(Action::ReadData),
            stored.and_then(|value| self.pointer(value)).map(Action::Store),
            stored.filter(|_| has_data).map(|value| {
                if value.is_blank() && !loads { Action::Write } else { Action::WriteData }
            }),
        ];
        actions
            .into_iter()
            .flatten()
            .for_each(|action| self.say(Statement::Access(address, size, action)));
    }

    fn read_call(&mut self, call: Call<'ir>) {
        let (instruction, first) = (call.instruction(), self.body.statements.len());
        let operands = instruction.operands().take(call.argument_count());
        let arguments: Vec<_> = operands.map(|argument| self.pointer(argument)).collect();
        let result = self.result_of(instruction.value());
        let direct =
            instruction.callee().and_then(|callee| self.program.callee(callee.global(), call));
        let target = match direct {
            Some(id) => Target::Direct(id),
            None if call.called().is_local() => {
                Target::Indirect(self.pointer(call.called()).expect("it is a pointer"))
            }
            None => Target::Described,
        };
        if instruction.synchronizes() || call.has_bundles() && instruction.intrinsic().is_none() {
            self.say(Statement::Yield);
        }
        match (&target, instruction.intrinsic(), &arguments[..]) {
            (_, Some(Intrinsic::CopyMemory), &[Some(to), Some(from), ..]) => {
                self.copy_memory(to, from, instruction.operand(2).as_integer());
            }
            (_, Some(Intrinsic::SetMemory), &[Some(to), ..]) => {
                let action = if instruction.operand(1).is_blank() {
                    Action::Write
                } else {
                    Action::WriteData
                };
                self.say(Statement::Access(
                    to,
                    instruction.operand(2).as_integer().unwrap_or(u64::MAX),
                    action,
                ));
            }
            (Target::Described, ..) => self.describe(call, result),
            _ => {
                // The operands of bundles, and what the call itself copies.
                instruction
                    .operands()
                    .take(instruction.operand_count() - 1)
                    .skip(arguments.len())
                    .for_each(|value| self.escape(value));
                for (_, argument) in
                    arguments.iter().enumerate().filter(|&(index, _)| call.passes_by_value(index))
                {
                    argument.inspect(|&pointer| {
                        self.say(Statement::Access(pointer, u64::MAX, Action::Read))
                    });
                }
            }
        }
        let statements = first..self.body.statements.len();
        self.body.calls.push(CallSite { call, target, arguments, result, statements });
    }

    /// A pointer that lies across two words is copied with both.
    fn copy_memory(&mut self, to: Pointer, from: Pointer, size: Option<u64>) {
        let (size, word) =
            (size.unwrap_or(u64::MAX), u64::from(self.program.module.pointer_size()));
        let step = if size <= MAX_COPIED_WORDS * word { word } else { size };
        for start in (0..size).step_by(step as usize) {
            let (carrier, shift) = (self.body.new_holder(), Offset::new(start as i64, 0));
            let size = step.min(size - start);
            self.say(Statement::Access(from.moved(shift), size, Action::Load(carrier)));
            self.say(Statement::Access(to.moved(shift), size, Action::Store(carrier.into())));
        }
    }

    /// Says what a call may do whose body is not known.
    fn describe(&mut self, call: Call<'ir>, result: Option<Holder>) {
        let (instruction, contract) = (call.instruction(), Contract::new(self.library, call));
        if !call.calls_declaration() && instruction.callee().is_none() {
            // It is entered in a way that the analysis does not follow.
            self.escape(call.called());
        }
        for (operand, treatment) in instruction.operands().zip(&contract.treatments) {
            let Some(pointer) = self.pointer(operand) else { continue };
            let anywhere = pointer.moved(Offset::ANY);
            let actions = [
                (treatment.reads, if treatment.is_kept { Action::Read } else { Action::ReadData }),
                (
                    treatment.writes,
                    if treatment.is_kept { Action::Write } else { Action::WriteData },
                ),
                (treatment.is_ended, Action::Read),
                (treatment.is_ended, Action::Write),
            ];
            for (_, action) in actions.into_iter().filter(|&(happens, _)| happens) {
                self.say(Statement::Access(anywhere, 1, action));
            }
            if treatment.is_kept {
                self.say(Statement::Escape(pointer.holder));
            } else if contract.may_lend && !treatment.is_ended {
                self.say(Statement::Lend(pointer.holder));
            }
            if let Some(result) = result.filter(|_| treatment.is_returned) {
                self.say(Statement::Copy(
                    result,
                    if treatment.is_ended { pointer } else { anywhere },
                ));
            }
        }
        if let Some(result) = result {
            match contract.returns {
                Returns::Operands => {}
                Returns::Unknown => {
                    self.say(Statement::Address(result, Source::Returned(instruction)))
                }
                Returns::Allocation | Returns::Fresh => {
                    let new = self.body.address_of(Source::Heap(instruction));
                    self.say(Statement::Copy(result, new.into()));
                    self.say(Statement::Access(new.into(), u64::MAX, Action::Write));
                    if contract.returns == Returns::Fresh {
                        self.say(Statement::Escape(new));
                    }
                }
            }
        }
        for (happens, action) in
            [(contract.reads_elsewhere, Action::Read), (contract.writes_elsewhere, Action::Write)]
        {
            if happens {
                let unknown = self.body.address_of(Source::Unknown);
                self.say(Statement::Access(unknown.into(), 1, action));
            }
        }
        if contract.may_call_back {
            self.say(Statement::Yield);
        }
    }
}
