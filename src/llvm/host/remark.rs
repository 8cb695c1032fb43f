//! Optimization remarks.

use std::ffi::c_char;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Analyses;
use super::pipeline::RemarkKind;
use crate::llvm::ffi::{self, Sink, Text};
use crate::llvm::{Block, Function, Host, Instruction, Location};

unsafe extern "C" {
    safe fn SsaRecordsFile(function: Function<'_>, sink: Sink<'_, Text<'_>>);
    fn SsaRemarksEnabled(function: Function<'_>, pass: *const c_char) -> bool;
    fn SsaEmitRemark(
        analyses: Analyses<'_>,
        pass: *const c_char,
        kind: u8,
        name: Text<'_>,
        location: Option<Location<'_>>,
        block: Block<'_>,
        arguments: *const [Text<'_>; 2],
        count: usize,
        shown: usize,
    );
}

/// The key of an argument that is only text.
pub(crate) const TEXT: &str = "String";

/// An optimization remark.
pub(crate) struct Remark<'ir> {
    pub kind: RemarkKind,
    pub name: &'static str,
    pub block: Block<'ir>,
    pub location: Option<Location<'ir>>,
    /// The parts of the message, each with the key by which tools find it.
    pub arguments: Vec<(&'static str, String)>,
    /// Further ones, which only the records have.
    pub details: Vec<(&'static str, String)>,
}

impl<'ir> Remark<'ir> {
    /// Says what was done to an instruction. `name` identifies the kind of remark for tools.
    pub fn passed(name: &'static str, at: Instruction<'ir>, message: String) -> Self {
        let (kind, block, location) = (RemarkKind::Passed, at.block(), at.location());
        Self { kind, name, block, location, arguments: vec![(TEXT, message)], details: Vec::new() }
    }

    /// Says why something was not done.
    pub fn missed(name: &'static str, at: Instruction<'ir>, message: String) -> Self {
        Self { kind: RemarkKind::Missed, ..Self::passed(name, at, message) }
    }

    /// Says what mainly tools want to know.
    pub fn analysis(name: &'static str, at: Instruction<'ir>, message: String) -> Self {
        Self { kind: RemarkKind::Analysis, ..Self::passed(name, at, message) }
    }

    /// Gives a location for the case that the instruction has none.
    pub fn or_at(self, location: Option<Location<'ir>>) -> Self {
        Self { location: self.location.or(location), ..self }
    }

    pub fn with(mut self, key: &'static str, text: impl Into<String>) -> Self {
        self.arguments.push((key, text.into()));
        self
    }

    /// Adds what the programmer could change.
    pub fn with_help(self, help: Option<String>) -> Self {
        help.into_iter().fold(self, |own, help| own.with(TEXT, "; help: ").with("Help", help))
    }
}

impl<'ir> Host<'ir> {
    /// Whether anyone listens to this pass's remarks. Wording them is wasted work otherwise.
    pub(crate) fn wants_remarks(self, function: Function<'ir>) -> bool {
        self.records.is_some() || self.prints_remarks || self.listens(function)
    }

    fn listens(self, function: Function<'ir>) -> bool {
        // SAFETY: the name ends in a zero.
        unsafe { SsaRemarksEnabled(function, self.pass.as_ptr()) }
    }

    /// In the form in which rustc prints a remark.
    fn print(self, remark: &Remark<'ir>) {
        let kind = if remark.kind == RemarkKind::Passed { "success" } else { "missed" };
        let frame = remark.location.map(Location::frame);
        let place = frame.map(|frame| format!("{}:{}:{} ", frame.file(), frame.line, frame.column));
        let message = String::from_iter(remark.arguments.iter().map(|(_, text)| text.as_str()));
        let line = format!(
            "note: {}{} ({kind}): {message}\n",
            place.unwrap_or_default(),
            self.pass_name()
        );
        // One write keeps it whole beside other threads.
        _ = io::stderr().write_all(line.as_bytes());
    }

    pub(crate) fn remark(self, remark: Remark<'ir>) {
        self.records.inspect(|records| records.add(self.pass_name(), &remark));
        if self.prints_remarks
            && remark.kind != RemarkKind::Analysis
            && !self.listens(remark.block.function())
        {
            self.print(&remark);
        }
        let Remark { kind, name, block, location, arguments, details } = remark;
        let all = arguments.iter().chain(&details);
        let all = Vec::from_iter(all.map(|(key, text)| [Text::from(*key), text.as_str().into()]));
        let (pass, name, shown) = (self.pass.as_ptr(), name.into(), arguments.len());
        // SAFETY: the pass's name ends in a zero, and is static as LLVM requires. The pointer and the
        // count are those of a slice.
        unsafe {
            let (first, count) = (all.as_ptr(), all.len());
            SsaEmitRemark(
                self.analyses,
                pass,
                kind as u8,
                name,
                location,
                block,
                first,
                count,
                shown,
            )
        }
    }

    /// Where the remarks are recorded, if they are.
    pub(crate) fn records_folder(self, function: Function<'ir>) -> Option<PathBuf> {
        let file = ffi::string(|sink| SsaRecordsFile(function, sink));
        let own = self.records.map(|records| records.folder.as_path());
        own.or(Path::new(&file).parent()).map(Path::to_owned)
    }
}
