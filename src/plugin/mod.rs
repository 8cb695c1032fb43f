//! The plugin: its entry point, and what stands between a host and the passes.
//!
//! [`loading`] admits the plugin, and [`hooks`] adds its passes to a default pipeline, as
//! the user's [`switches`] say. A [`session`] finds each in the [`catalog`] and runs it behind the panic [`guard`]. Printers write
//! to an [`output`], and alias queries go to [`aliases`]. [`pipeline`] does the same for programs
//! without a host.

mod aliases;
mod catalog;
#[cfg(test)]
mod example;
mod guard;
mod hooks;
mod loading;
mod output;
mod pipeline;
mod session;
mod switches;

use std::ffi::CStr;

pub use pipeline::{Captured, Error, Pipeline};
use session::Session;

use crate::llvm::host::plugin::{self, PluginInfo};

/// The function that hosts look up. It is exported from here because a cdylib hides C++ symbols.
#[cfg_attr(not(test), unsafe(export_name = "llvmGetPassPluginInfo"))]
#[cfg_attr(test, allow(dead_code, reason = "unit tests run without LLVM"))]
extern "C" fn entry_point() -> PluginInfo {
    const VERSION: &[u8] = concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes();
    let (built, host) = (plugin::built_version(), plugin::host_version());
    if built.split('.').next() != host.split('.').next() {
        // Even the layout of the answer depends on the version, so there is no safe way to return.
        let host = if host.is_empty() { "of an unknown version" } else { &host };
        eprintln!("libssa: error: built for LLVM {built}, but loaded into LLVM {host}");
        std::process::exit(1);
    }
    if let Some(first_copy) = loading::enter() {
        return first_copy();
    }
    plugin::info::<Session>(CStr::from_bytes_with_nul(VERSION).unwrap_or_default())
}
