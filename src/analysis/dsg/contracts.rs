//! What a call may do with pointers when its body is not known.

use crate::llvm::{ArgumentFacts, Call, Intrinsic, Library, Memory, Value};

/// What a call's result may point to, beside the operands that it returns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Returns {
    /// Any memory that has escaped.
    Unknown,
    /// Nothing else.
    Operands,
    /// New memory that holds no pointer, and that only the caller knows of.
    Allocation,
    /// Other new memory.
    Fresh,
}

pub(super) struct Contract {
    pub returns: Returns,
    /// Whether it touches memory that is not its operands'.
    pub reads_elsewhere: bool,
    pub writes_elsewhere: bool,
    pub may_call_back: bool,
    /// Whether it may show its operands to functions of this module, without keeping them.
    pub may_lend: bool,
    /// Those of the arguments, and then of the operands of bundles.
    pub treatments: Vec<Treatment>,
}

/// What a call may do with the pointers in one operand.
#[derive(Clone, Copy, Default)]
pub(super) struct Treatment {
    pub reads: bool,
    pub writes: bool,
    /// Whether it may keep them, or hand them on.
    pub is_kept: bool,
    pub is_returned: bool,
    /// Whether it frees or resets their memory, and does nothing else with it.
    pub is_ended: bool,
}

impl Contract {
    pub fn new<'ir>(library: &Library<'ir>, call: Call<'ir>) -> Self {
        let (instruction, (stated, known)) = (call.instruction(), library.facts(call));
        let intrinsic = instruction.intrinsic();
        let memory = known
            .filter(|_| !call.has_bundles())
            .map_or(stated.memory, |facts| facts.memory & stated.memory);
        let [reads_elsewhere, writes_elsewhere] = memory.elsewhere();
        let may_call_back = memory.on_other().contains(&true);
        // `captures(none)` does not stop a callee from passing a pointer on.
        let may_lend =
            !stated.has_no_callback && intrinsic.is_none() && (known.is_none() || may_call_back);

        let arguments = || instruction.operands().take(call.argument_count());
        let resized = known.and_then(|facts| facts.resized).or(stated.resized);
        let freed = match intrinsic {
            Some(Intrinsic::Lifetime) => arguments().last(),
            _ => known.and_then(|facts| facts.freed).or(stated.freed),
        };
        let passed_on = stated.passed_on.filter(|_| intrinsic.is_some() && stated.memory.is_none());
        let is_only_hint = stated.is_hint && instruction.ty().is_void();

        let all = || [Some(stated), known].into_iter().flatten();
        let returns = if passed_on.is_some() {
            Returns::Operands
        } else if resized.is_some() || all().any(|facts| facts.allocates) {
            Returns::Allocation
        } else if all().any(|facts| facts.returns_noalias) {
            Returns::Fresh
        } else {
            Returns::Unknown
        };

        let treat = |(index, operand): (usize, Value<'ir>)| {
            let is_argument = index < call.argument_count();
            let is_ended = [freed, resized].contains(&Some(operand))
                && is_argument
                && arguments().filter(|&argument| argument == operand).count() == 1;
            if is_ended || is_only_hint || passed_on == Some(operand) {
                let is_returned = [resized, passed_on].contains(&Some(operand));
                Treatment { is_returned, is_ended, ..Treatment::default() }
            } else if is_argument && operand.ty().is_pointer() {
                let usual = Treatment::of_pointer(library, call, index, memory);
                // LLVM takes `ctermid` not to capture what it returns.
                let may_be_returned = known.is_some() && returns == Returns::Unknown;
                Treatment { is_returned: usual.is_returned || may_be_returned, ..usual }
            } else {
                let [reads, writes] = memory.on_arguments();
                Treatment { reads, writes, is_kept: true, ..Treatment::default() }
            }
        };
        let treatments =
            instruction.operands().take(call.data_operand_count()).enumerate().map(treat).collect();
        Self { returns, reads_elsewhere, writes_elsewhere, may_call_back, may_lend, treatments }
    }
}

impl Treatment {
    fn of_pointer<'ir>(
        library: &Library<'ir>,
        call: Call<'ir>,
        index: usize,
        memory: Memory,
    ) -> Self {
        let (stated, known) = library.argument_facts(call, index);
        let may = |deed: fn(ArgumentFacts) -> bool| deed(stated) && known.is_none_or(deed);
        let [reads, writes] = memory.on_arguments();
        let is_returned = may(|facts| facts.may_return);
        Self {
            reads: call.is_byval(index) || reads && may(|facts| facts.may_read),
            writes: writes && may(|facts| facts.may_write),
            is_kept: may(|facts| facts.may_keep)
                || is_returned && !call.instruction().ty().is_pointer(),
            is_returned,
            is_ended: false,
        }
    }
}
