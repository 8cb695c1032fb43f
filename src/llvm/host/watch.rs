//! State about values that outlives a pass, and so has to hear what other passes do to them.

use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::rc::Rc;

use crate::llvm::Value;
use crate::llvm::ffi::Sink;

unsafe extern "C" {
    fn SsaNewWatcher(sink: Sink<'_, Event<'_>>) -> NonNull<c_void>;
    fn SsaWatch(watcher: NonNull<c_void>, value: Value<'_>);
    fn SsaDisposeWatcher(watcher: NonNull<c_void>);
}

/// Tells one live value from another, and gives no access to it. A new value may get the id of one
/// that was deleted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(usize);

impl Value<'_> {
    pub(crate) fn id(self) -> ValueId {
        ValueId(self.raw().addr())
    }
}

/// Hears of changes in the middle of another pass, when the IR need not be valid.
pub(crate) trait Observer {
    fn deleted(&mut self, value: ValueId);
    /// All uses of `old` are about to read `new`.
    fn replaced<'ir>(&mut self, _old: Value<'ir>, _new: Value<'ir>) {}
}

#[repr(C)]
struct Event<'ir>(Value<'ir>, Option<Value<'ir>>);

struct Shared<T> {
    observer: RefCell<T>,
    /// A panic must not unwind through the other pass, so it waits for the next reader.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

/// An observer, and the values that it listens to.
pub(crate) struct Watched<T> {
    watcher: NonNull<c_void>,
    shared: Rc<Shared<T>>,
}

impl<T: Observer> Watched<T> {
    pub fn new<'ir>(observer: T, values: impl IntoIterator<Item = Value<'ir>>) -> Self {
        let shared = Rc::new(Shared { observer: RefCell::new(observer), panic: Cell::new(None) });
        // SAFETY: the state is what `notify` expects, and outlives the watcher.
        unsafe {
            let watcher =
                SsaNewWatcher(Sink::from_raw(Rc::as_ptr(&shared).cast_mut().cast(), notify::<T>));
            values.into_iter().for_each(|value| SsaWatch(watcher, value));
            Self { watcher, shared }
        }
    }

    pub fn get(&self) -> Ref<'_, T> {
        if let Some(panic) = self.shared.panic.take() {
            resume_unwind(panic);
        }
        self.shared.observer.borrow()
    }
}

impl<T> Drop for Watched<T> {
    fn drop(&mut self) {
        // SAFETY: this owns it.
        unsafe { SsaDisposeWatcher(self.watcher) }
    }
}

unsafe extern "C" fn notify<T: Observer>(state: *mut c_void, Event(subject, new): Event<'_>) {
    // SAFETY: the shim passes the state of a live `Watched`.
    let Shared { observer, panic } = unsafe { &*state.cast::<Shared<T>>() };
    let outcome = catch_unwind(AssertUnwindSafe(|| match new {
        Some(new) => observer.borrow_mut().replaced(subject, new),
        None => observer.borrow_mut().deleted(subject.id()),
    }));
    if let Err(cause) = outcome {
        panic.set(Some(cause));
    }
}
