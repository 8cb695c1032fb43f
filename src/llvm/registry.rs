//! Hands a table of passes to the shim, which registers them with the host.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use inkwell::targets::TargetMachine;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use super::alias::{Oracle, RawOracle};
use super::ffi::{self, Fail, Sink, Text, or_report};
use super::host::Analyses;
use super::round::Round;
use super::{Changed, Function, Host, Module};

/// How many pass types the shim instantiates; `MaxPasses` there.
pub const MAX_PASSES: usize = 40;

unsafe extern "C" {
    safe fn SsaBuiltVersion() -> Text<'static>;
    safe fn SsaHostVersion(sink: Sink<'_, Text<'_>>);
    fn SsaRunPipeline(
        registry: &RawRegistry,
        module: Module<'_>,
        target: LLVMTargetMachineRef,
        passes: Text<'_>,
        alias_analyses: Text<'_>,
        fail: Fail<'_>,
    );
    fn SsaPluginInfo(registry: &RawRegistry, version: *const c_char, info: *mut PluginInfo);
}

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo([MaybeUninit<usize>; INFO_WORDS]);

const INFO_WORDS: usize = if cfg!(llvm = "22") { 5 } else { 4 };

/// What the pass manager has to know of a pass.
pub struct PassTraits {
    pub name: &'static CStr,
    /// Whether it runs on `optnone` functions and past `-opt-bisect-limit`.
    pub is_required: bool,
    /// Whether in a module pipeline it sees the module whole, not function by function.
    pub runs_on_modules: bool,
}

/// A point at which the plugin adds to the host's default pipeline.
pub struct Hook {
    pub option: &'static str,
    pub variable: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

/// The passes of a plugin. No method may unwind; an error ends the pipeline with its message.
pub trait Registry {
    /// A pass with its parameters.
    type Instance;
    /// Its alias analysis.
    type Oracle: Oracle;

    const PASS_COUNT: usize;
    /// The start, before the vectorisers, and last.
    const HOOKS: &[Hook; 3];

    fn traits(index: usize) -> PassTraits;
    /// The index and instance that an element of a pipeline names, if it is one of ours.
    fn parse(text: &str) -> Result<Option<(usize, Self::Instance)>, String>;
    fn run_on_function<'ir>(
        instance: &Self::Instance,
        host: Host<'ir>,
        function: Function<'ir>,
    ) -> Result<Changed, String>;
    fn run_on_module<'ir>(
        instance: &Self::Instance,
        host: Host<'ir>,
        module: Module<'ir>,
    ) -> Result<Changed, String>;
}

/// The version of LLVM that the shim was compiled against.
pub fn built_version() -> String {
    SsaBuiltVersion().to_lossy_string()
}

/// The version of LLVM in this process, or nothing if it does not tell. Safe in any host.
pub fn host_version() -> String {
    ffi::string(|sink| SsaHostVersion(sink))
}

/// Describes the plugin to a host of the right version.
pub fn plugin_info<R: Registry>(version: &'static CStr) -> PluginInfo {
    let mut info = PluginInfo([MaybeUninit::uninit(); INFO_WORDS]);
    // SAFETY: the shim copies the registry, asserts the size of `info`, and keeps only `version`.
    unsafe { SsaPluginInfo(&raw_registry::<R>(), version.as_ptr(), &mut info) };
    info
}

/// Runs a pipeline without a host, and returns its first error.
pub fn run_pipeline<R: Registry>(
    module: Module<'_>,
    target: Option<&TargetMachine>,
    passes: &str,
    alias_analyses: &str,
) -> Result<(), String> {
    let target = target.map_or(std::ptr::null_mut(), TargetMachine::as_mut_ptr);
    let mut outcome = Ok(());
    let mut fail = |message: Text<'_>| outcome = Err(message.to_lossy_string());
    // SAFETY: the target is live or null, and the shim keeps nothing but a copy of the registry.
    unsafe {
        SsaRunPipeline(
            &raw_registry::<R>(),
            module,
            target,
            passes.into(),
            alias_analyses.into(),
            Sink::new(&mut fail),
        )
    };
    outcome
}

fn raw_registry<R: Registry>() -> RawRegistry {
    const { assert!(R::PASS_COUNT <= MAX_PASSES) };
    RawRegistry {
        pass_count: R::PASS_COUNT,
        pass: pass::<R>,
        hook: hook::<R>,
        parse: parse::<R>,
        dispose: dispose::<R>,
        run_on_function: run_on_function::<R>,
        run_on_module: run_on_module::<R>,
        oracle: RawOracle::of::<R::Oracle>(),
    }
}

/// A boxed [`Named`], to the shim.
type RawInstance = *mut std::ffi::c_void;

struct Named<R: Registry> {
    name: &'static CStr,
    instance: R::Instance,
    round: Round,
}

#[repr(C)]
struct RawPass {
    name: Text<'static>,
    is_required: bool,
    runs_on_modules: bool,
}

#[repr(C)]
struct RawHook([Text<'static>; 4]);

#[repr(C)]
struct RawRegistry {
    pass_count: usize,
    pass: extern "C" fn(usize) -> RawPass,
    hook: extern "C" fn(usize) -> RawHook,
    parse: extern "C" fn(Text<'_>, &mut MaybeUninit<usize>, Fail<'_>) -> RawInstance,
    dispose: unsafe extern "C" fn(RawInstance),
    run_on_function:
        for<'a> unsafe extern "C" fn(RawInstance, Function<'a>, Analyses<'a>, Fail<'_>) -> Changed,
    run_on_module:
        for<'a> unsafe extern "C" fn(RawInstance, Module<'a>, Analyses<'a>, Fail<'_>) -> Changed,
    oracle: RawOracle,
}

extern "C" fn pass<R: Registry>(index: usize) -> RawPass {
    let PassTraits { name, is_required, runs_on_modules } = R::traits(index);
    // SAFETY: the name is static.
    let name = unsafe { Text::from_raw(name.as_ptr(), name.count_bytes()) };
    RawPass { name, is_required, runs_on_modules }
}

extern "C" fn hook<R: Registry>(point: usize) -> RawHook {
    let Hook { option, variable, default, help } = R::HOOKS[point];
    RawHook([option, variable, default, help].map(Text::from))
}

extern "C" fn parse<R: Registry>(
    text: Text<'_>,
    row: &mut MaybeUninit<usize>,
    fail: Fail<'_>,
) -> RawInstance {
    let parsed = R::parse(&text.to_lossy_string());
    or_report(parsed, fail).flatten().map_or(std::ptr::null_mut(), |(index, instance)| {
        row.write(index);
        Box::into_raw(Box::new(Named::<R> {
            name: R::traits(index).name,
            instance,
            round: Round::default(),
        }))
        .cast()
    })
}

unsafe extern "C" fn dispose<R: Registry>(raw: RawInstance) {
    // SAFETY: the shim passes what `parse` returned, once.
    drop(unsafe { Box::from_raw(raw.cast::<Named<R>>()) });
}

unsafe extern "C" fn run_on_function<'ir, R: Registry>(
    raw: RawInstance,
    function: Function<'ir>,
    analyses: Analyses<'ir>,
    fail: Fail<'_>,
) -> Changed {
    // SAFETY: the shim passes what `parse` returned, before it disposes of it.
    let Named { name, instance, round } = unsafe { &*raw.cast::<Named<R>>() };
    round.enter(function);
    or_report(R::run_on_function(instance, Host { analyses, pass: name, round }, function), fail)
        .unwrap_or(Changed::ControlFlow)
}

unsafe extern "C" fn run_on_module<'ir, R: Registry>(
    raw: RawInstance,
    module: Module<'ir>,
    analyses: Analyses<'ir>,
    fail: Fail<'_>,
) -> Changed {
    // SAFETY: the shim passes what `parse` returned, before it disposes of it.
    let Named { name, instance, round } = unsafe { &*raw.cast::<Named<R>>() };
    round.end();
    or_report(R::run_on_module(instance, Host { analyses, pass: name, round }, module), fail)
        .unwrap_or(Changed::ControlFlow)
}
