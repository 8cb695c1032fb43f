//! Which accesses of a loop may meet, on one trip or on two, as far as LLVM's alias analyses know.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::llvm::{Block, Host, Instruction, Touch, Trust};

type Answers<'ir, T> = RefCell<FxHashMap<[Instruction<'ir>; 2], T>>;

/// It keeps its answers, since the analyses cannot be asked once the function has changed.
pub struct Aliases<'ir> {
    host: Host<'ir>,
    trust: Trust,
    touches: Answers<'ir, Touch>,
    clobbers: Answers<'ir, bool>,
}

impl<'ir> Aliases<'ir> {
    pub fn new(host: Host<'ir>, blocks: &[Block<'ir>]) -> Self {
        let mut instructions = blocks.iter().flat_map(|block| block.instructions());
        let opens_scope = instructions.any(|instruction| instruction.effects().declares_scope);
        let trust = if opens_scope { Trust::Types } else { Trust::All };
        Self { host, trust, touches: RefCell::default(), clobbers: RefCell::default() }
    }

    /// Whether both give the same answers.
    pub fn trusts_as_much_as(&self, other: &Self) -> bool {
        self.trust == other.trust
    }

    /// What `other` may do to the bytes of a plain load or store.
    pub fn touch(&self, other: Instruction<'ir>, access: Instruction<'ir>) -> Touch {
        let ask = || self.host.touch(other, access, self.trust);
        *self.touches.borrow_mut().entry([other, access]).or_insert_with(ask)
    }

    /// Whether `writer` may hit the bytes of a store, whatever their types.
    pub fn may_overwrite(&self, writer: Instruction<'ir>, store: Instruction<'ir>) -> bool {
        self.host.may_overwrite(writer, store, self.trust)
    }

    /// Whether `writer` may change anything in the object that a load reads.
    pub fn may_clobber(&self, writer: Instruction<'ir>, load: Instruction<'ir>) -> bool {
        let ask = || self.host.may_clobber(writer, load, self.trust);
        *self.clobbers.borrow_mut().entry([writer, load]).or_insert_with(ask)
    }

    /// Whether [`Self::may_clobber`] has said no to these.
    pub fn is_known_apart(&self, writer: Instruction<'ir>, load: Instruction<'ir>) -> bool {
        self.clobbers.borrow().get(&[writer, load]) == Some(&false)
    }
}
