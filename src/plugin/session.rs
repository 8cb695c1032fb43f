//! Parses and runs passes for one of LLVM's `PassBuilder`s, and deals with their errors.

use std::cell::{Cell, OnceCell, RefCell};
use std::env;
use std::ffi::CStr;

use super::loading::{self, Occasion};
use super::output::Output;
use super::switches::{LIMIT, RECORDS_VARIABLE, REMARKS_VARIABLE};
use super::{catalog, guard, hooks};
use crate::analysis::loops::SKIPPED_FUNCTION;
use crate::analysis::source::places::function_at;
use crate::llvm::host::limit::Limit;
use crate::llvm::host::process;
use crate::llvm::host::records::Records;
use crate::llvm::host::session::{self, Point, Situation, Traits};
use crate::llvm::{Changed, Function, Host, Names, Unit};
use crate::passes::declare::{self, Arguments, Declared, Kind, Printout, list_after};
use crate::passes::dsg::REQUIREMENT;
use crate::passes::skip;

pub struct Session {
    /// Only in a program that runs a pipeline itself. A host is ended by its first error.
    pub caller: Option<Caller>,
    notice: Notice,
    /// A pipeline such as `default<O1>` has the same points inside it.
    is_extending: Cell<bool>,
    pub demand: Demand,
    /// With the name of the module that it has been applied to.
    limit: Option<(Limit, OnceCell<String>)>,
    records: Option<Records>,
    printed_remarks: String,
}

/// What a session keeps for the program that runs it.
#[derive(Default)]
pub struct Caller {
    pub has_failed: Cell<bool>,
    pub error: RefCell<Option<String>>,
    /// What the printers would have written to standard error, if the caller wants it.
    pub printed: Option<RefCell<String>>,
}

/// To tell the user, once, that `optnone` made a pass that they asked for do nothing.
#[derive(Default)]
struct Notice {
    /// Set while a default pipeline is parsed: nobody asked for that one.
    is_deaf: Cell<bool>,
    requested: RefCell<Vec<&'static str>>,
    /// At -O0 every pass that can be skipped is one that the user named.
    all_requested: Cell<bool>,
    is_given: Cell<bool>,
}

/// What the pipelines ask of the alias analysis.
#[derive(Default)]
pub struct Demand {
    pub is_queried: Cell<bool>,
    pub is_required: Cell<bool>,
    pub is_explained: Cell<bool>,
}

pub struct Instance {
    name: &'static str,
    run: declare::Instance,
    output: Output,
    /// Whether it is a transform that the code is right without.
    is_optional: bool,
    is_default: bool,
}

impl Default for Session {
    /// For a host.
    fn default() -> Self {
        loading::review(Occasion::Registering);
        let number = |text: &str| text.parse().map_err(|_| "the value must be a number".to_owned());
        let limit = LIMIT.parsed(number).unwrap_or_else(|error| process::fail(&error));
        let mut session = Self::new(None);
        session.limit = limit.map(|most| (Limit::new(most), OnceCell::new()));
        session.records = env::var_os(RECORDS_VARIABLE).map(|folder| Records::new(folder.into()));
        session.printed_remarks = env::var(REMARKS_VARIABLE).unwrap_or_default();
        session
    }
}

/// A host has a session for each module that it optimises.
impl Drop for Session {
    fn drop(&mut self) {
        self.report(self.records.as_ref().map_or(Ok(()), Records::write), process::fail);
        if let Some((limit, module)) = &self.limit
            && let Some((last, module)) = limit.last.take().zip(module.get())
        {
            let more = if limit.is_reached() { "" } else { ", and no more were wanted" };
            let line = format!("libssa: change {} of {module} is {last}{more}\n", limit.made());
            _ = Output::Error.write(&line);
        }
    }
}

impl Session {
    pub fn new(caller: Option<Caller>) -> Self {
        let (notice, is_extending, demand, limit, records, printed_remarks) = Default::default();
        Self { caller, notice, is_extending, demand, limit, records, printed_remarks }
    }

    /// Runs part of a pass behind the panic guard.
    pub fn attempt<T>(
        &self,
        place: impl FnOnce() -> String,
        work: impl FnOnce() -> Result<T, String>,
    ) -> Option<T> {
        self.report(guard::run(place, work), process::report_fatal_error)
    }

    fn report<T>(&self, outcome: Result<T, String>, end_host: fn(&str) -> !) -> Option<T> {
        let keep = |message: &String| {
            let Some(caller) = &self.caller else { end_host(message) };
            caller.has_failed.set(true);
            caller.error.borrow_mut().get_or_insert_with(|| message.clone());
        };
        outcome.inspect_err(keep).ok()
    }

    fn instantiate(&self, text: &str) -> Result<Option<(Traits, Instance)>, String> {
        let passes = catalog::all().filter(|pass| pass.about().kind != Kind::AliasAnalysis);
        let mut named =
            passes.filter_map(|pass| Some((pass, list_after(pass.about().name(), text)?)));
        let Some((pass, list)) = named.next() else { return Ok(None) };
        let (about, arguments) = (pass.about(), Arguments::parse(&pass.parameters(), list)?);
        let output = Output::open(arguments.value(Printout::PARAMETER), self.caller.is_some())?;
        let traits = Traits {
            name: about.name,
            is_required: about.kind != Kind::Transform,
            level: about.level,
        };
        if about.name == REQUIREMENT.about().name {
            self.demand.is_required.set(true);
        }
        let (name, run) = (about.name(), pass.instantiate(&arguments));
        let is_optional = !traits.is_required && ![skip::NAME, hooks::SAFETY_NET].contains(&name);
        let is_default = self.notice.is_deaf.get();
        Ok(Some((traits, Instance { name, run, output, is_optional, is_default })))
    }

    fn run_whole<'ir>(&self, instance: &Instance, host: Host<'ir>, unit: Unit<'ir>) -> Changed {
        let Instance { name, run, output, .. } = instance;
        let place = || match unit {
            Unit::Function(function) => format!("{name} on {}", Names::new(function).function()),
            Unit::Module(_) => name.to_string(),
        };
        let work = || {
            let is_redirected = !matches!(output, Output::Error);
            let mut printout = Printout { is_redirected, ..Printout::default() };
            let outcome = run(host, unit, &mut printout);
            self.deliver(&printout.text, output).and(outcome)
        };
        self.attempt(place, work).unwrap_or(Changed::ControlFlow)
    }

    fn deliver(&self, text: &str, output: &Output) -> Result<(), String> {
        match (self.caller.as_ref().and_then(|caller| caller.printed.as_ref()), output) {
            _ if text.is_empty() => {}
            (Some(printed), Output::Error) => printed.borrow_mut().push_str(text),
            _ => output.write(text)?,
        }
        Ok(())
    }
}

impl session::Session for Session {
    type Instance = Instance;

    fn names(&self) -> impl Iterator<Item = &'static CStr> {
        catalog::all().map(|pass| pass.about().name)
    }

    fn parse(&self, text: &str) -> Option<(Traits, Instance)> {
        let parsed = guard::run(|| text.to_owned(), || self.instantiate(text));
        let (traits, instance) = self.report(parsed, process::fail)??;
        if !self.notice.is_deaf.get() {
            self.notice.requested.borrow_mut().push(instance.name);
        }
        Some((traits, instance))
    }

    fn run<'ir>(&'ir self, instance: &Instance, mut host: Host<'ir>, unit: Unit<'ir>) -> Changed {
        let (module, function) = match unit {
            Unit::Function(function) => (function.module(), Some(function)),
            Unit::Module(module) => (module, None),
        };
        let limit = self.limit.as_ref().filter(|_| instance.is_optional);
        host.limit = limit.map(|(limit, name)| {
            name.get_or_init(|| module.name());
            limit
        });
        let is_about_loops =
            hooks::LOOP_PASSES.contains(&instance.name) || instance.name == skip::NAME;
        host.records = self.records.as_ref().filter(|_| is_about_loops);
        let mut printed = self.printed_remarks.split_whitespace();
        host.prints_remarks =
            is_about_loops && printed.any(|name| [instance.name, "all"].contains(&name));
        let is_skipped = |function: Function<'ir>| function.has_string_attribute(SKIPPED_FUNCTION);
        if self.caller.as_ref().is_some_and(|caller| caller.has_failed.get())
            || instance.is_optional && instance.is_default && function.is_some_and(is_skipped)
            || host.limit.is_some_and(Limit::is_reached)
        {
            return Changed::Nothing;
        }
        let made = host.limit.map(Limit::made);
        let changed = self.run_whole(instance, host, unit);
        // For a pass that does not count loop by loop, all that it has done is one change.
        if changed != Changed::Nothing && host.limit.map(Limit::made) == made {
            let name = |function| format!("`{}`", function_at(function, None));
            host.may_change(|| function.map_or("the module".to_owned(), name));
        }
        changed
    }

    fn extend(&self, situation: Situation, add: &dyn Fn(&str) -> Result<(), String>) {
        if situation.point == Point::Last {
            loading::review(Occasion::PerModulePipeline);
        }
        if self.is_extending.replace(true) {
            return;
        }
        for addition in self.report(hooks::additions(situation), process::fail).unwrap_or_default()
        {
            if situation.level == 0 {
                self.notice.all_requested.set(true);
            }
            self.notice.is_deaf.set(addition.source.is_none());
            let source = addition.source.as_deref().unwrap_or("the default");
            let outcome =
                add(&addition.text).map_err(|error| format!("{source}={}: {error}", addition.text));
            self.report(outcome, process::fail);
        }
        self.notice.is_deaf.set(false);
        self.is_extending.set(false);
    }

    fn skipped(&self, pass: &str, function: Function<'_>) {
        let Notice { requested, all_requested, is_given, .. } = &self.notice;
        let is_requested =
            all_requested.get() && pass != hooks::SAFETY_NET || requested.borrow().contains(&pass);
        if is_requested && function.has_optnone() && !is_given.replace(true) {
            let name = function.value().name();
            eprintln!(
                "libssa: warning: {pass} skips '{}' and every other optnone function. clang -O0 \
                 marks them all so, unless given -Xclang -disable-O0-optnone.",
                String::from_utf8_lossy(&name)
            );
        }
    }
}
