//! Writes remarks as LLVM's optimization records, for rustc: it keeps none of its ThinLTO.

use std::cell::RefCell;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde_json::Value;

use crate::llvm::Remark;

/// Those of one module.
pub struct Records {
    pub(super) folder: PathBuf,
    /// The name of the module, and the text so far.
    pending: RefCell<Option<(String, String)>>,
}

impl Records {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, pending: RefCell::default() }
    }

    pub(super) fn add(&self, pass: &str, remark: &Remark<'_>) {
        // A string of JSON is one of YAML.
        let quoted = |text: &str| Value::from(text).to_string();
        let (function, mut pending) = (remark.block.function(), self.pending.borrow_mut());
        let (_, text) = pending.get_or_insert_with(|| (function.module().name(), String::new()));
        *text += &format!("--- !{:?}\nPass: {pass}\nName: {}\n", remark.kind, remark.name);
        if let Some(frame) = remark.location.map(|location| location.frame()) {
            let (file, line, column) = (quoted(&frame.file()), frame.line, frame.column);
            *text += &format!("DebugLoc: {{ File: {file}, Line: {line}, Column: {column} }}\n");
        }
        let name = quoted(&String::from_utf8_lossy(&function.value().name()));
        *text += &format!("Function: {name}\nArgs:\n");
        for (key, value) in remark.arguments.iter().chain(&remark.details) {
            *text += &format!("  - {key}: {}\n", quoted(value));
        }
        *text += "...\n";
    }

    /// Replaces what an earlier pipeline has written for the same module.
    pub fn write(&self) -> Result<(), String> {
        let Some((module, text)) = self.pending.take() else { return Ok(()) };
        let mut hasher = DefaultHasher::new();
        module.hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}.opt.yaml", hasher.finish()));
        fs::write(&path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
