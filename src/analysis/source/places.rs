//! Finds the line of the user's own code that an instruction or a loop comes from.

use super::functions::{demangled, symbol_of};
use crate::analysis::loops::LoopInfo;
use crate::graph::Loop;
use crate::llvm::host::pipeline::RemarkKind;
use crate::llvm::host::remark::TEXT;
use crate::llvm::{Block, Function, Host, Instruction, Location, Remark};

/// What the paths of the standard libraries and of the compilers' own headers contain.
const LIBRARY_FOLDERS: [&str; 6] = [
    "/include/c++/",
    "-linux-gnu/bits/",
    "/lib/clang/",
    "/rustc/",
    "/rust/deps/",
    "/lib/rustlib/src/",
];

pub fn is_in_library(location: Location<'_>) -> bool {
    let path = location.frame().path();
    LIBRARY_FOLDERS.iter().any(|folder| path.to_string_lossy().contains(folder))
}

/// The innermost of a location and its callers that is outside the standard library, if any is.
fn of_user(location: Location<'_>) -> Location<'_> {
    let mut own = location.and_callers().filter(|&frame| !is_in_library(frame));
    own.next().unwrap_or(location)
}

fn has_line(location: &Location<'_>) -> bool {
    location.frame().line > 0
}

/// The function of the source that a location in `function` is in.
pub fn function_at(function: Function<'_>, location: Option<Location<'_>>) -> String {
    let inlined = location.map(Location::frame).filter(|frame| frame.inlined_at.is_some());
    demangled(&inlined.map_or_else(|| symbol_of(function.value()), |frame| frame.symbol()))
}

impl<'ir> LoopInfo<'_, 'ir> {
    /// Where a loop is written. That may be in the standard library.
    pub fn written_at(&self, id: Loop) -> Option<Location<'ir>> {
        let ends =
            self.latches(id).flat_map(|latch| [latch.loop_start(), latch.terminator().location()]);
        let others =
            self.blocks(id).flat_map(Block::instructions_backwards).map(Instruction::location);
        let mut all = ends.chain(others).flatten().filter(|&location| has_line(&of_user(location)));
        let first = all.next()?;
        // A function of the library may have had the user's closure inlined.
        let is_users = |&location: &Location<'ir>| !is_in_library(of_user(location));
        [first].into_iter().chain(all).find(is_users).or(Some(first))
    }

    /// Where its user would look for it.
    pub fn location(&self, id: Loop) -> Option<Location<'ir>> {
        self.written_at(id).map(of_user)
    }

    /// As in "the loop at fir.c:12 in `fir`".
    pub fn describe(&self, id: Loop) -> String {
        let (location, function) = (self.location(id), self.dominance.function());
        let name = function_at(function, location);
        match location.map(Location::frame) {
            Some(frame) => format!("the loop at {}:{} in `{name}`", frame.file(), frame.line),
            None => format!("loop {} of `{name}`", id.index() + 1),
        }
    }

    /// Makes a remark at the user's line, with the function and the loop that it is about, if any.
    pub fn remark(&self, host: Host<'ir>, id: Option<Loop>, mut remark: Remark<'ir>) {
        let of_loop = id.and_then(|id| self.location(id));
        let own = remark.location.map(of_user).filter(has_line);
        let is_at_end = id.is_some_and(|id| {
            self.latches(id).any(|latch| latch.terminator().location() == remark.location)
        });
        remark.location = own.filter(|_| !is_at_end).or(of_loop);
        // The user cannot mend those, and so sees them only in the report, if they are hot.
        let is_librarys = of_loop.is_some_and(is_in_library);
        if is_librarys && remark.kind == RemarkKind::Missed {
            remark.kind = RemarkKind::Analysis;
        }
        if let Some(frame) = of_loop.map(Location::frame) {
            let library = if is_librarys { "library's " } else { "" };
            remark.details = vec![
                (TEXT, ", for the ".to_owned()),
                ("LoopKind", format!("{library}loop")),
                (TEXT, " at ".to_owned()),
                ("Loop", format!("{}:{}:{}", frame.path().display(), frame.line, frame.column)),
            ];
        }
        let function = function_at(self.dominance.function(), of_loop.or(remark.location));
        host.remark(remark.with(TEXT, " (in `").with("SourceFunction", function).with(TEXT, "`)"));
    }
}
