//! Graphviz files, for the passes that draw.

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;

use super::Outcome;
use crate::llvm::{self, Changed, Function, Host};

/// Longer names of functions are cut in the names of files.
const MAX_NAME_BYTES: usize = 160;

/// A string that Graphviz shows as it is.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

/// Writes `PREFIX.FUNCTION.dot`, and says so as LLVM's own passes do.
pub fn write<'ir>(
    host: Host<'ir>,
    directory: &str,
    prefix: &str,
    function: Function<'ir>,
    lines: &[String],
) -> Outcome {
    let title = host.names(function).function();
    let is_plain = |it: &char| it.is_ascii_alphanumeric() || "_.-".contains(*it);
    let mut stem: String = title[1..].chars().filter(is_plain).take(MAX_NAME_BYTES).collect();
    if stem != title[1..] {
        stem += &format!(".{:016x}", FxBuildHasher.hash_one(&title));
    }
    let path = Path::new(directory).join(format!("{prefix}.{stem}.dot"));
    let look = "[fontname=\"Helvetica\", fontsize=11]";
    let text = format!(
        "digraph {0} {{\n  label={0}; labelloc=t;\n  graph {look}; node {look}; edge {look};\n  {1}\n}}\n",
        quoted(&title),
        lines.join("\n  ")
    );
    llvm::print(&format!("Writing '{}'...\n", path.display()));
    std::fs::write(&path, text)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    Ok(Changed::Nothing)
}
