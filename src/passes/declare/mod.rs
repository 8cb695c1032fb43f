//! What a pass is declared with: its name, its summary, its options and its body.
//!
//! Parsing, help and the printed pipeline follow from the declaration. So do the tests of the
//! rules, the fuzzer and the hunt, which read `print<ssa-help;json>`.
//!
//! [`parameters`] reads the text of a pipeline into typed [`options`]. A printer writes to a
//! [`printout`], and may draw with [`dot`].

pub mod dot;
mod options;
mod parameters;
mod printout;

use std::ffi::CStr;

pub use options::{Chosen, FunctionName, Setting};
pub(crate) use options::{choice, modes, options};
pub use parameters::{Arguments, Parameter, ParameterKind, list_after};
pub use printout::Printout;

use crate::llvm::host::session::Level;
use crate::llvm::{Changed, Function, Host, Module, Remark, Unit};

/// What a transform changed, or the error with which the host is to stop.
pub type Outcome = Result<Changed, String>;
/// The same for a pass that changes nothing.
pub type Verdict = Result<(), String>;

/// What a module of `passes` declares.
pub type Passes = &'static [&'static dyn Declared];

type Transform<O> = for<'ir> fn(Host<'ir>, Function<'ir>, &O) -> Outcome;
type UnitTransform<O> = for<'ir> fn(Host<'ir>, Unit<'ir>, &O) -> Outcome;
type Printer<O> = for<'ir> fn(Host<'ir>, Function<'ir>, &O, &mut Printout) -> Verdict;
type UnitPrinter<O> = for<'ir> fn(Host<'ir>, Unit<'ir>, &O, &mut Printout) -> Verdict;
type Verifier<O> = for<'ir> fn(Function<'ir>, &O) -> Verdict;
type Request = for<'ir> fn(Host<'ir>, Module<'ir>);

/// A pass whose options are an `O`.
pub struct Pass<O> {
    about: About,
    body: Body<O>,
}

enum Body<O> {
    Transform(Transform<O>),
    UnitTransform(UnitTransform<O>),
    Printer(Printer<O>),
    UnitPrinter(UnitPrinter<O>),
    Verifier(Verifier<O>),
    Request(Request),
    None,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Changes the IR, and skips functions marked `optnone`.
    Transform,
    /// Only reads, skips nothing, and takes `output=PATH`.
    Printer,
    /// Only reads, skips nothing, and may fail.
    Verifier,
    /// Asks something of the analysis manager.
    Request,
    /// Stands in `-aa-pipeline`, not in `-passes`.
    AliasAnalysis,
}

/// All of a declaration that does not depend on the type of its options.
pub struct About {
    pub name: &'static CStr,
    pub summary: &'static str,
    pub kind: Kind,
    pub level: Level,
    /// See [`Pass::modes`].
    pub modes: &'static [&'static str],
    /// See [`Pass::after`].
    pub preparation: &'static str,
    /// See [`Pass::needs`].
    pub needs: Option<&'static str>,
    /// See [`Pass::aimed_at_by`].
    pub generators: &'static [&'static str],
}

impl About {
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("the names of passes are ASCII")
    }
}

impl<O> Pass<O> {
    const fn new(name: &'static CStr, summary: &'static str, body: Body<O>) -> Self {
        let (kind, level) = match body {
            Body::Transform(_) => (Kind::Transform, Level::Function),
            Body::UnitTransform(_) => (Kind::Transform, Level::Either),
            Body::Printer(_) => (Kind::Printer, Level::Function),
            Body::UnitPrinter(_) => (Kind::Printer, Level::Either),
            Body::Verifier(_) => (Kind::Verifier, Level::Function),
            Body::Request(_) => (Kind::Request, Level::Module),
            Body::None => (Kind::AliasAnalysis, Level::Module),
        };
        let preparation = "sroa,lcssa";
        let about = About {
            name,
            summary,
            kind,
            level,
            modes: &[],
            preparation,
            needs: None,
            generators: &[],
        };
        Self { about, body }
    }

    pub const fn transform(name: &'static CStr, summary: &'static str, run: Transform<O>) -> Self {
        Self::new(name, summary, Body::Transform(run))
    }

    /// A transform that in a module pipeline takes the module whole.
    pub const fn unit_transform(
        name: &'static CStr,
        summary: &'static str,
        run: UnitTransform<O>,
    ) -> Self {
        Self::new(name, summary, Body::UnitTransform(run))
    }

    pub const fn printer(name: &'static CStr, summary: &'static str, print: Printer<O>) -> Self {
        Self::new(name, summary, Body::Printer(print))
    }

    /// A printer that in a module pipeline takes the module whole.
    pub const fn unit_printer(
        name: &'static CStr,
        summary: &'static str,
        print: UnitPrinter<O>,
    ) -> Self {
        Self::new(name, summary, Body::UnitPrinter(print))
    }

    pub const fn verifier(name: &'static CStr, summary: &'static str, verify: Verifier<O>) -> Self {
        Self::new(name, summary, Body::Verifier(verify))
    }

    /// The lists of parameters that tests try. The first has to bear huge input, and the last is the
    /// one that does the most. Without this they are none, and then each flag and word by itself.
    pub const fn modes(mut self, modes: &'static [&'static str]) -> Self {
        self.about.modes = modes;
        self
    }

    /// The passes of LLVM's that give it work to do on a front end's output.
    pub const fn after(mut self, preparation: &'static str) -> Self {
        self.about.preparation = preparation;
        self
    }

    /// A pass without which it refuses most functions.
    pub const fn needs(mut self, pass: &'static str) -> Self {
        self.about.needs = Some(pass);
        self
    }

    /// The generators of `scripts/fuzz` that it is tried on, besides the general ones.
    pub const fn aimed_at_by(mut self, generators: &'static [&'static str]) -> Self {
        self.about.generators = generators;
        self
    }
}

impl Pass<()> {
    pub const fn request(name: &'static CStr, summary: &'static str, ask: Request) -> Self {
        Self::new(name, summary, Body::Request(ask))
    }

    pub const fn alias_analysis(name: &'static CStr, summary: &'static str) -> Self {
        Self::new(name, summary, Body::None)
    }
}

/// A pass with its options filled in.
pub type Instance = Box<dyn for<'ir> Fn(Host<'ir>, Unit<'ir>, &mut Printout) -> Outcome>;

/// A pass, whatever its options are.
pub trait Declared {
    fn about(&self) -> &About;
    fn parameters(&self) -> Vec<Parameter>;
    fn instantiate(&'static self, arguments: &Arguments) -> Instance;
}

impl<O: Setting + Default + 'static> Declared for Pass<O> {
    fn about(&self) -> &About {
        &self.about
    }

    fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = O::parameters("", "");
        parameters.extend((self.about.kind == Kind::Printer).then(Printout::parameter));
        parameters
    }

    fn instantiate(&'static self, arguments: &Arguments) -> Instance {
        let mut options = O::default();
        options.read("", arguments);
        Box::new(move |host, unit, out| {
            let verdict = match (&self.body, unit) {
                (Body::Transform(run), Unit::Function(it)) => return run(host, it, &options),
                (Body::UnitTransform(run), _) => return run(host, unit, &options),
                (Body::Printer(print), Unit::Function(it)) => print(host, it, &options, out),
                (Body::UnitPrinter(print), _) => print(host, unit, &options, out),
                (Body::Verifier(verify), Unit::Function(function)) => verify(function, &options),
                (Body::Request(ask), Unit::Module(it)) => {
                    ask(host, it);
                    Ok(())
                }
                _ => unreachable!("the shim keeps to the level of a pass"),
            };
            verdict.map(|()| Changed::Nothing)
        })
    }
}

/// Whether the function is a coroutine that is not split yet, which then gets a missed remark.
///
/// Its frame may be gone once it has suspended. `coro-split` takes for granted that no value is
/// read on the way out from there, so a pass that adds phis or stores on edges has to wait.
pub fn spares_coroutine<'ir>(host: Host<'ir>, function: Function<'ir>) -> bool {
    if function.is_unsplit_coroutine() {
        let message = "left as it is: it is a coroutine that is not split yet".to_owned();
        host.remark(Remark::missed("Coroutine", function.entry().terminator(), message));
    }
    function.is_unsplit_coroutine()
}
