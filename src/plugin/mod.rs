//! The plugin: its entry point, and the table of passes behind it.

mod alias;
mod guard;
mod help;
mod loading;
mod options;
mod parameters;
mod pipeline;
mod table;

use std::any::Any;
use std::cell::RefCell;
use std::ffi::CStr;

use parameters::{Arguments, Parameter};
pub use pipeline::{Error, Pipeline};
use table::{HOOKS, PASSES};

use crate::analysis::dsg::TrackedAliases;
use crate::llvm::registry::{self, Hook, PassTraits, PluginInfo, Registry};
use crate::llvm::{Changed, Function, Host, Module, Names};
use crate::passes::Outcome;

/// A row of the table.
struct Pass {
    name: &'static CStr,
    summary: &'static str,
    parameters: &'static [Parameter],
    body: Body,
}

type OnFunction = for<'ir> fn(Host<'ir>, Function<'ir>, &Arguments) -> Outcome;
type InWorkspace = for<'ir> fn(Host<'ir>, Function<'ir>, &Arguments, &mut Workspace) -> Outcome;
type OnModule = for<'ir> fn(Host<'ir>, Module<'ir>, &Arguments) -> Outcome;

enum Body {
    /// Changes functions, and skips those marked `optnone`.
    Transform(OnFunction),
    /// A transform that reuses its memory from one function to the next.
    TransformInWorkspace(InWorkspace),
    /// A transform that in a module pipeline takes the module whole.
    ModuleTransform(OnFunction, OnModule),
    /// Only reads functions, and skips none.
    Printer(OnFunction),
    /// A printer that in a module pipeline takes the module whole.
    ModulePrinter(OnFunction, OnModule),
}

impl Pass {
    fn name(&self) -> &'static str {
        self.name.to_str().expect("names in the table are ASCII")
    }
}

/// What an instance keeps from one function to the next. Only its pass knows the type.
#[derive(Default)]
struct Workspace(Option<Box<dyn Any>>);

impl Workspace {
    fn get<T: Any + Default>(&mut self) -> &mut T {
        let contents = self.0.get_or_insert_with(|| Box::<T>::default());
        contents.downcast_mut().expect("a pass asks for one type")
    }
}

struct Plugin;

impl Registry for Plugin {
    /// A pass manager runs on one thread, so no two runs share a workspace at once.
    type Instance = (&'static Pass, Arguments, RefCell<Workspace>);

    type Oracle = alias::Guarded<TrackedAliases>;

    const PASS_COUNT: usize = PASSES.len();
    const HOOKS: &[Hook; 3] = &HOOKS;

    fn traits(index: usize) -> PassTraits {
        let Pass { name, body, .. } = &PASSES[index];
        PassTraits {
            name,
            is_required: matches!(body, Body::Printer(_) | Body::ModulePrinter(..)),
            runs_on_modules: matches!(body, Body::ModuleTransform(..) | Body::ModulePrinter(..)),
        }
    }

    fn parse(text: &str) -> Result<Option<(usize, Self::Instance)>, String> {
        let parse = || {
            for (index, pass) in PASSES.iter().enumerate() {
                if let Some(list) = parameters::list_after(pass.name(), text) {
                    let arguments = Arguments::parse(pass.parameters, list)?;
                    return Ok(Some((index, (pass, arguments, RefCell::default()))));
                }
            }
            Ok(None)
        };
        guard::run(|| text.to_owned(), parse)
    }

    fn run_on_function<'ir>(
        (pass, arguments, workspace): &Self::Instance,
        host: Host<'ir>,
        function: Function<'ir>,
    ) -> Result<Changed, String> {
        let place = || format!("{} on {}", pass.name(), Names::new(function).function());
        guard::run(place, || match pass.body {
            Body::Transform(run)
            | Body::ModuleTransform(run, _)
            | Body::Printer(run)
            | Body::ModulePrinter(run, _) => run(host, function, arguments),
            Body::TransformInWorkspace(run) => {
                run(host, function, arguments, &mut workspace.borrow_mut())
            }
        })
    }

    fn run_on_module<'ir>(
        (pass, arguments, _): &Self::Instance,
        host: Host<'ir>,
        module: Module<'ir>,
    ) -> Result<Changed, String> {
        guard::run(
            || pass.name().to_owned(),
            || match pass.body {
                Body::ModuleTransform(_, run) | Body::ModulePrinter(_, run) => {
                    run(host, module, arguments)
                }
                _ => unreachable!("the shim runs other passes function by function"),
            },
        )
    }
}

/// The function that hosts look up. It is exported from here because a cdylib hides C++ symbols.
#[cfg_attr(not(test), unsafe(export_name = "llvmGetPassPluginInfo"))]
#[cfg_attr(test, allow(dead_code, reason = "unit tests run without LLVM"))]
extern "C" fn entry_point() -> PluginInfo {
    const VERSION: &[u8] = concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes();
    let (built, host) = (registry::built_version(), registry::host_version());
    if built.split('.').next() != host.split('.').next() {
        // Even the layout of the answer depends on the version, so there is no safe way to return.
        let host = if host.is_empty() { "of an unknown version" } else { &host };
        eprintln!("libssa: error: built for LLVM {built}, but loaded into LLVM {host}");
        std::process::exit(1);
    }
    if let Some(first_copy) = loading::enter(Plugin::HOOKS) {
        return first_copy();
    }
    registry::plugin_info::<Plugin>(CStr::from_bytes_with_nul(VERSION).unwrap_or_default())
}
