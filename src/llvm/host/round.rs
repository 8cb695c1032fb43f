//! What a pass on functions finds out about their module, kept from one function to the next.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::llvm::{Function, Host, Module, Observer, Unit, ValueId, Watched};

/// One visit of a pass to each function of a module. A function that comes again, or is new, shows
/// that the module may have been rewired, and starts the next round.
#[derive(Default)]
pub(super) struct Round {
    /// Only from the first finding on.
    unvisited: RefCell<Option<Watched<Unvisited>>>,
    current: Cell<Option<ValueId>>,
    findings: RefCell<Vec<Rc<dyn Any>>>,
}

struct Unvisited(RefCell<FxHashSet<ValueId>>);

impl Observer for Unvisited {
    fn deleted(&mut self, function: ValueId) {
        self.0.get_mut().remove(&function);
    }
}

impl Round {
    pub fn enter(&self, unit: Unit<'_>) {
        let current = match unit {
            Unit::Function(function) => Some(function.value().id()),
            Unit::Module(_) => None,
        };
        let is_next = |watched: &Watched<Unvisited>| {
            current.is_some_and(|id| watched.get().0.borrow_mut().remove(&id))
        };
        if !self.unvisited.borrow().as_ref().is_none_or(is_next) {
            self.unvisited.take();
            self.findings.take();
        }
        self.current.set(current);
    }
}

impl<'ir> Host<'ir> {
    /// What `find` gave earlier in this round, or else what it gives now. The type tells findings
    /// apart. It must be one that passes on other functions leave true.
    pub(crate) fn once_for_module<T: Any>(
        self,
        module: Module<'ir>,
        find: impl FnOnce() -> T,
    ) -> Rc<T> {
        let Round { unvisited, current, findings } = &self.memory.round;
        if let Some(found) =
            findings.borrow().iter().find_map(|finding| finding.clone().downcast().ok())
        {
            return found;
        }
        unvisited.borrow_mut().get_or_insert_with(|| {
            let others = || {
                let functions = module.functions().map(Function::value);
                functions.filter(|value| Some(value.id()) != current.get())
            };
            Watched::new(
                Unvisited(RefCell::new(others().map(|function| function.id()).collect())),
                others(),
            )
        });
        let found = Rc::new(find());
        findings.borrow_mut().push(found.clone());
        found
    }
}
