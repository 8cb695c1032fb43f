//! The options and variables by which a user steers the default pipelines.

use std::env;

use crate::llvm::host::process;

/// An option of LLVM's, and the variable that stands in for it.
pub struct Switch {
    pub option: &'static str,
    pub variable: &'static str,
    /// What the help shows for its value.
    pub value: &'static str,
    pub help: &'static str,
}

pub const CHECK: Switch = Switch {
    option: "ssa-check",
    variable: "SSA_CHECK",
    value: "1",
    help: "With 1, the default passes trap on a false claim",
};
pub const TRACE: Switch = Switch {
    option: "ssa-trace",
    variable: "SSA_TRACE",
    value: "1",
    help: "With 1, the program counts its guards and trips, for ssa-report",
};
pub const SKIP: Switch = Switch {
    option: "ssa-skip",
    variable: "SSA_SKIP",
    value: "GLOB,...",
    help: "The functions that the default passes leave alone",
};
pub const LIMIT: Switch = Switch {
    option: "ssa-limit",
    variable: "SSA_LIMIT",
    value: "N",
    help: "Make only so many changes in each module, and name the last",
};

/// rustc drops the remarks of its ThinLTO. So `cargo ssa` names a folder for their records, and the
/// passes whose remarks are to be printed, as `-Cremark` does.
pub const RECORDS_VARIABLE: &str = "LIBSSA_RECORDS";
pub const REMARKS_VARIABLE: &str = "LIBSSA_REMARKS";

impl Switch {
    /// The value of the option or else of the variable, and the name of the one that gave it.
    pub fn setting(&self) -> Option<(String, String)> {
        let Self { option, variable, .. } = self;
        let from_option = process::option_value(option).map(|text| (text, format!("-{option}")));
        from_option
            .or_else(|| Some((env::var_os(variable)?.display().to_string(), variable.to_string())))
    }

    /// Nothing if it is not set, or empty. An error names the setting.
    pub fn parsed<T>(
        &self,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        let setting = self.setting().filter(|(text, _)| !text.trim().is_empty());
        let parse = |(text, source): (String, String)| {
            parse(text.trim()).map_err(|error| format!("{source}={text}: {error}"))
        };
        setting.map(parse).transpose()
    }

    pub fn is_on(&self) -> Result<bool, String> {
        let is_one = |text: &str| match text {
            "0" | "1" => Ok(text == "1"),
            _ => Err("the value must be 1 or 0".to_owned()),
        };
        Ok(self.parsed(is_one)?.unwrap_or_default())
    }
}
