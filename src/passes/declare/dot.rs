//! Graphviz files, for the passes that draw.

use std::hash::BuildHasher;
use std::path::PathBuf;

use rustc_hash::FxBuildHasher;

use super::{Chosen, Printout, Verdict, options};
use crate::llvm::{Function, Host};

/// Longer names of functions are cut in the names of files.
const MAX_NAME_BYTES: usize = 160;

options! {
    pub struct Options {
        chosen: Chosen,
        /// where the files go (default: .)
        dir: PathBuf,
    }
}

/// A string that Graphviz shows as it is.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

/// Writes `PREFIX.FUNCTION.dot`, and says so as LLVM's own passes do. With `output=PATH`, the
/// graph goes there instead.
pub fn write<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    prefix: &str,
    lines: &[String],
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    let title = host.names(function).function();
    let is_plain =
        |character: &char| character.is_ascii_alphanumeric() || "_.-".contains(*character);
    let mut stem: String = title[1..].chars().filter(is_plain).take(MAX_NAME_BYTES).collect();
    if stem != title[1..] {
        stem += &format!(".{:016x}", FxBuildHasher.hash_one(&title));
    }
    let path = options.dir.join(format!("{prefix}.{stem}.dot"));
    let look = "[fontname=\"Helvetica\", fontsize=11]";
    let text = format!(
        "digraph {0} {{\n  label={0}; labelloc=t;\n  graph {look}; node {look}; edge {look};\n  {1}\n}}\n",
        quoted(&title),
        lines.join("\n  ")
    );
    if out.is_redirected {
        out.write(&text);
        return Ok(());
    }
    out.write(&format!("Writing '{}'...\n", path.display()));
    std::fs::write(&path, text)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    Ok(())
}
