//! Debug records: finding, reading and changing them.

use llvm_sys::LLVMOpaqueDbgRecord;
use smallvec::SmallVec;

use crate::llvm::ffi::{self, Sink};
use crate::llvm::{Binding, Block, Function, Instruction, Value, handle};

unsafe extern "C" {
    safe fn SsaHasDebugInfo(function: Function<'_>) -> bool;
    safe fn SsaBlockRecords<'ir>(block: Block<'ir>, sink: Sink<'_, Record<'ir>>);
    safe fn SsaHasDebugRecords(instruction: Instruction<'_>) -> bool;
    safe fn SsaDebugUsers<'ir>(value: Value<'ir>, sink: Sink<'_, Record<'ir>>);
    safe fn SsaAssignmentMarkers<'ir>(store: Instruction<'ir>, sink: Sink<'_, Record<'ir>>);
    safe fn SsaRecordFields<'ir>(record: Record<'ir>) -> RawRecord<'ir>;
    safe fn SsaRecordAddress<'ir>(record: Record<'ir>) -> Option<Value<'ir>>;
    safe fn SsaRecordPlace<'ir>(record: Record<'ir>) -> Instruction<'ir>;
    safe fn SsaRecordOperand<'ir>(record: Record<'ir>, index: u32) -> Option<Value<'ir>>;
    fn SsaSetRecordOperand(record: Record<'_>, index: u32, value: Value<'_>);
    safe fn SsaEraseRecord(record: Record<'_>);
    safe fn SsaAssignToValue(record: Record<'_>);
    safe fn SsaRecordSubject(record: Record<'_>, subject: &mut Subject);
    safe fn SsaPlainOperand<'ir>(record: Record<'ir>) -> Option<Value<'ir>>;
    safe fn SsaRepeatRecord<'ir>(record: Record<'ir>, before: Instruction<'ir>) -> Record<'ir>;
    safe fn SsaKillRecord(record: Record<'_>);
    fn SsaInsertFragment(record: Record<'_>, value: Value<'_>, offset: u32, bits: u32);
    fn SsaPointRecordAt(record: Record<'_>, address: Value<'_>);
}

handle! {
    /// A `#dbg_declare`, `#dbg_value` or `#dbg_assign`.
    pub(crate) struct Record(LLVMOpaqueDbgRecord)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Declare,
    Value,
    Assign,
}

#[repr(C)]
struct RawRecord<'ir> {
    binding: Binding<'ir>,
    is_declare: bool,
    is_assign: bool,
}

pub(crate) type Records<'ir> = SmallVec<[Record<'ir>; 2]>;
/// Identifies a source variable, or a fragment of one, in one inlined copy of its function.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Subject([u64; 4]);

impl Function<'_> {
    pub(crate) fn has_debug_info(self) -> bool {
        SsaHasDebugInfo(self)
    }
}

impl<'ir> Block<'ir> {
    pub(crate) fn records(self) -> Vec<Record<'ir>> {
        ffi::collect(|sink| SsaBlockRecords(self, sink))
    }
}

impl<'ir> Value<'ir> {
    /// The records that mention this value.
    pub(crate) fn debug_users(self) -> Records<'ir> {
        let mut records = Records::new();
        SsaDebugUsers(self, Sink::new(&mut |record| records.push(record)));
        records
    }
}

impl<'ir> Instruction<'ir> {
    /// Whether debug records stand just before it.
    pub(crate) fn has_debug_records(self) -> bool {
        SsaHasDebugRecords(self)
    }

    /// The `#dbg_assign` records that are linked to it.
    pub(crate) fn assignment_markers(self) -> Records<'ir> {
        let mut records = Records::new();
        SsaAssignmentMarkers(self, Sink::new(&mut |record| records.push(record)));
        records
    }
}

impl<'ir> Record<'ir> {
    pub fn kind(self) -> RecordKind {
        match SsaRecordFields(self) {
            RawRecord { is_declare: true, .. } => RecordKind::Declare,
            RawRecord { is_assign: true, .. } => RecordKind::Assign,
            _ => RecordKind::Value,
        }
    }

    pub fn binding(self) -> Binding<'ir> {
        SsaRecordFields(self).binding
    }

    /// The address of an assignment, or else the record's one operand.
    pub fn address(self) -> Option<Value<'ir>> {
        SsaRecordAddress(self)
    }

    /// The instruction just before which it stands.
    pub fn place(self) -> Instruction<'ir> {
        SsaRecordPlace(self)
    }

    /// The indices of its operands that are `value`.
    pub fn indices_of(self, value: Value<'ir>) -> impl Iterator<Item = u32> {
        let operands = (0..).map_while(move |index| Some((index, SsaRecordOperand(self, index)?)));
        operands.filter(move |&(_, operand)| operand == value).map(|(index, _)| index)
    }

    pub fn set_operand(self, index: u32, value: Value<'ir>) {
        assert!(SsaRecordOperand(self, index).is_some());
        // SAFETY: the operand exists.
        unsafe { SsaSetRecordOperand(self, index, value) }
    }

    /// Deletes it. No handle to it may be used again.
    pub fn erase(self) {
        SsaEraseRecord(self);
    }

    /// Replaces a `#dbg_assign` by a `#dbg_value`. No handle to it may be used again.
    pub fn forget_address(self) {
        SsaAssignToValue(self);
    }

    pub fn subject(self) -> Subject {
        let mut subject = Subject::default();
        SsaRecordSubject(self, &mut subject);
        subject
    }

    /// Its operand, if it is a `#dbg_value` that computes nothing from it.
    pub fn plain_operand(self) -> Option<Value<'ir>> {
        SsaPlainOperand(self)
    }

    /// Adds a copy just before an instruction.
    pub fn repeat_before(self, place: Instruction<'ir>) -> Self {
        SsaRepeatRecord(self, place)
    }

    /// Adds a record after this plain one for some bits of its variable, if it has those.
    pub fn add_fragment(self, value: Value<'ir>, offset: u32, bits: u32) {
        assert!(self.plain_operand().is_some());
        // SAFETY: it has one operand.
        unsafe { SsaInsertFragment(self, value, offset, bits) }
    }

    /// Makes a plain record say that the variable is in memory at `address`.
    pub fn point_at(self, address: Value<'ir>) {
        assert!(self.plain_operand().is_some());
        // SAFETY: it has one operand.
        unsafe { SsaPointRecordAt(self, address) }
    }

    /// Makes it say that the variable's value is unknown.
    pub fn kill(self) {
        SsaKillRecord(self);
    }
}
