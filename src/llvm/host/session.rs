//! Hands a session to the shim, which registers its passes with one of LLVM's `PassBuilder`s.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;

use super::alias::{self, Aliases};
use super::{Analyses, ModuleAnalyses, PassMemory};
use crate::llvm::ffi::{Sink, Text};
use crate::llvm::{Changed, Function, Host, Module, Unit};

/// The kinds of pipeline in which a pass can stand.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Level {
    /// In a pipeline on larger units it runs function by function.
    Function,
    /// In a module pipeline it takes the module whole.
    Either,
    Module,
}

/// What the pass manager has to know of a pass.
#[derive(Clone, Copy)]
pub struct Traits {
    pub name: &'static CStr,
    /// Whether it runs on `optnone` functions and past `-opt-bisect-limit`.
    pub is_required: bool,
    pub level: Level,
}

/// A place in one of the host's default pipelines.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
#[expect(dead_code, reason = "the shim makes them")]
pub enum Point {
    Start,
    /// A function has had its calls inlined, and may next be inlined itself.
    AfterInlining,
    BeforeVectorize,
    Last,
    /// A full LTO link has this in place of `Last`.
    LastOfFullLink,
}

/// Where the host asks for more passes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Situation {
    pub point: Point,
    /// As in `-O2`. `-Os` and `-Oz` count as 2, and mark each function.
    pub level: u8,
    /// Whether an LTO link is to come. LLVM 19 does not tell.
    pub will_link: bool,
}

/// What one `PassBuilder` asks of the plugin. It stays on one thread. No method may unwind, so a
/// session deals with its own errors.
pub trait Session: Aliases {
    /// A pass with its options.
    type Instance;

    fn names(&self) -> impl Iterator<Item = &'static CStr>;
    /// The pass that an element of a pipeline names, if it is one of ours.
    fn parse(&self, text: &str) -> Option<(Traits, Self::Instance)>;
    fn run<'ir>(&'ir self, instance: &Self::Instance, host: Host<'ir>, unit: Unit<'ir>) -> Changed;
    /// May `add` a pipeline to a default one.
    fn extend(&self, situation: Situation, add: &dyn Fn(&str) -> Result<(), String>);
    /// Hears of any pass, ours or LLVM's, that does not run on a function.
    fn skipped(&self, pass: &str, function: Function<'_>);
}

/// A boxed [`Element`], to the shim.
type RawElement = *mut c_void;

struct Element<S: Session> {
    name: &'static CStr,
    instance: S::Instance,
    memory: PassMemory,
}

#[repr(C)]
struct RawTraits {
    name: Text<'static>,
    is_required: bool,
    level: Level,
}

/// A pipeline to parse, and where its error goes.
#[repr(C)]
struct Addition<'a>(Text<'a>, Sink<'a, Text<'a>>);

#[repr(C)]
struct Run<'ir> {
    module: Module<'ir>,
    function: Option<Function<'ir>>,
    analyses: Analyses<'ir>,
    module_analyses: Option<ModuleAnalyses<'ir>>,
}

/// `SsaCallbacks` in the shim.
#[repr(C)]
pub(super) struct Callbacks<S> {
    names: extern "C" fn(&S, Sink<'_, Text<'static>>),
    parse: extern "C" fn(&S, Text<'_>, &mut MaybeUninit<RawTraits>) -> RawElement,
    dispose: unsafe extern "C" fn(RawElement),
    run: unsafe extern "C" fn(&S, RawElement, Run<'_>) -> Changed,
    extend: extern "C" fn(&S, Situation, Sink<'_, *const c_void>),
    skipped: extern "C" fn(&S, Text<'_>, Function<'_>),
    aliases: alias::Callbacks<S>,
}

impl<S: Session> Callbacks<S> {
    pub const NEW: Self = Self {
        names,
        parse,
        dispose: dispose::<S>,
        run,
        extend,
        skipped,
        aliases: alias::Callbacks::NEW,
    };
}

extern "C" fn names<S: Session>(session: &S, mut sink: Sink<'_, Text<'static>>) {
    session.names().for_each(|name| sink.put(name.to_bytes().into()));
}

extern "C" fn parse<S: Session>(
    session: &S,
    text: Text<'_>,
    traits: &mut MaybeUninit<RawTraits>,
) -> RawElement {
    let Some((Traits { name, is_required, level }, instance)) =
        session.parse(&text.to_lossy_string())
    else {
        return std::ptr::null_mut();
    };
    traits.write(RawTraits { name: name.to_bytes().into(), is_required, level });
    Box::into_raw(Box::new(Element::<S> { name, instance, memory: PassMemory::default() })).cast()
}

unsafe extern "C" fn dispose<S: Session>(raw: RawElement) {
    // SAFETY: the shim passes what `parse` returned, once.
    drop(unsafe { Box::from_raw(raw.cast::<Element<S>>()) });
}

unsafe extern "C" fn run<S: Session>(session: &S, raw: RawElement, run: Run<'_>) -> Changed {
    // SAFETY: the shim passes what `parse` returned, before it disposes of it.
    let Element { name, instance, memory } = unsafe { &*raw.cast::<Element<S>>() };
    let Run { module, function, analyses, module_analyses } = run;
    let unit = function.map_or(Unit::Module(module), Unit::Function);
    memory.round.enter(unit);
    session.run(instance, Host { module_analyses, ..Host::new(analyses, name, memory) }, unit)
}

extern "C" fn extend<S: Session>(session: &S, situation: Situation, sink: Sink<'_, *const c_void>) {
    let sink = std::cell::RefCell::new(sink);
    session.extend(situation, &|pipeline| {
        let mut outcome = Ok(());
        let mut fail = |message: Text<'_>| outcome = Err(message.to_lossy_string());
        let addition = Addition(pipeline.into(), Sink::new(&mut fail));
        sink.borrow_mut().put(std::ptr::from_ref(&addition).cast());
        outcome
    });
}

extern "C" fn skipped<S: Session>(session: &S, pass: Text<'_>, function: Function<'_>) {
    session.skipped(&pass.to_lossy_string(), function);
}
