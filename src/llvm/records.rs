//! Debug records in the order in which a block holds them.

use super::ffi::{self, Sink};
use super::{Block, Function, Instruction, Record, Value};

unsafe extern "C" {
    safe fn SsaHasDebugInfo(function: Function<'_>) -> bool;
    safe fn SsaBlockRecords<'ir>(block: Block<'ir>, sink: Sink<'_, Record<'ir>>);
    safe fn SsaRecordSubject(record: Record<'_>, subject: &mut Subject);
    safe fn SsaPlainOperand<'ir>(record: Record<'ir>) -> Option<Value<'ir>>;
    safe fn SsaRepeatRecord<'ir>(record: Record<'ir>, before: Instruction<'ir>) -> Record<'ir>;
    safe fn SsaKillRecord(record: Record<'_>);
    fn SsaPointRecordAt(record: Record<'_>, address: Value<'_>);
}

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

impl<'ir> Record<'ir> {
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
