//! Where a printer's text goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::loading::{self, Occasion};
use crate::llvm::host::process::Turn;

pub enum Output {
    Error,
    Standard,
    File(String, File),
}

impl Output {
    /// A host may name one file in many pipelines, one for each module and thread. So only the
    /// first mention in a process empties it, unless `is_own` says that nothing else is writing.
    pub fn open(path: Option<&str>, is_own: bool) -> Result<Self, String> {
        let path = match path {
            None => return Ok(Self::Error),
            Some("-") => return Ok(Self::Standard),
            Some(path) => path,
        };
        loading::review(Occasion::NamingFile);
        let turn = Turn::wait();
        let file = File::options().create(true).append(true).open(path).and_then(|file| {
            if (is_own || turn.is_first_mention(Path::new(path))) && file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            Ok(file)
        });
        file.map(|file| Self::File(path.into(), file))
            .map_err(|error| format!("cannot write {path}: {error}"))
    }

    pub fn write(&self, text: &str) -> Result<(), String> {
        let turn = Turn::wait();
        match self {
            // There is nowhere to report that standard error is gone.
            Self::Error => _ = io::stderr().write_all(text.as_bytes()),
            Self::Standard => turn.write_output(text),
            Self::File(path, file) => {
                let mut file: &File = file;
                file.write_all(text.as_bytes())
                    .map_err(|error| format!("cannot write {path}: {error}"))?;
            }
        }
        Ok(())
    }
}
