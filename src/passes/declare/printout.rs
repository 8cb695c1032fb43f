//! What a printer writes.

use super::{Parameter, ParameterKind, Verdict};

/// The text of one run. It is written in one piece when the run is over.
#[derive(Default)]
pub struct Printout {
    pub text: String,
    /// Whether `output=PATH` was given.
    pub is_redirected: bool,
}

impl Printout {
    pub const PARAMETER: &str = "output";

    pub(super) fn parameter() -> Parameter {
        let help = "where it prints, - for standard output (default: standard error)";
        Parameter::new(Self::PARAMETER, ParameterKind::Text("PATH"), help)
    }

    pub fn write(&mut self, text: &str) {
        self.text += text;
    }

    /// Writes a report as JSON, on a line of its own.
    pub fn json(&mut self, report: &impl serde::Serialize) -> Verdict {
        self.write(&serde_json::to_string(report).map_err(|error| error.to_string())?);
        self.write("\n");
        Ok(())
    }
}
