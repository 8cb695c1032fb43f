//! Lets copies of one build act as one, and keeps different builds apart.

use std::fs;
use std::path::Path;

use super::lineage::Arguments;
use crate::llvm::host::process::{self, EntryPoint};
use crate::plugin::switches::Switch;

/// The entry point of an identical copy that has registered the option of `switch` already.
pub fn first(switch: &Switch, arguments: &Arguments) -> Result<Option<EntryPoint>, String> {
    let own = process::own_file();
    let conflict = |first: &Path, second: &Path| {
        let (first, second) = (first.display(), second.display());
        Err(format!("{first} and {second} are different builds of the plugin; load only one"))
    };
    if let Some(first) = process::owner_of_option(switch.option) {
        return match process::entry_point_of(&first) {
            Some(entry_point) if are_alike(&first, &own) => Ok(Some(entry_point)),
            _ => conflict(&first, &own),
        };
    }
    // A build that comes later may be one that makes no such check, and crashes the host.
    match named_plugins(arguments).find(|file| !are_alike(file, &own) && is_libssa(file, switch)) {
        Some(later) => conflict(&own, later),
        None => Ok(None),
    }
}

/// Whether two files have the same bytes.
fn are_alike(a: &Path, b: &Path) -> bool {
    let size = |file| fs::metadata(file).map(|metadata| metadata.len()).ok();
    a == b || size(a) == size(b) && fs::read(a).is_ok_and(|a| fs::read(b).is_ok_and(|b| a == b))
}

fn named_plugins(arguments: &Arguments) -> impl Iterator<Item = &Path> {
    let of_llvm = arguments.values("fpass-plugin").chain(arguments.values("load-pass-plugin"));
    let of_rustc = arguments.rustc_values("llvm-plugins").flat_map(str::split_whitespace);
    of_llvm.map(Path::new).chain(of_rustc.map(Path::new))
}

fn is_libssa(file: &Path, switch: &Switch) -> bool {
    let has = |bytes: &[u8], text: &str| {
        bytes.windows(text.len()).any(|window| window == text.as_bytes())
    };
    fs::read(file).is_ok_and(|bytes| has(&bytes, switch.variable) && has(&bytes, switch.option))
}
