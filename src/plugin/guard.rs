//! Keeps panics from unwinding into C++.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`. Its error, or its panic, becomes a message that starts with `place`.
pub fn run<T>(
    place: impl FnOnce() -> String,
    work: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    // No pass runs after an error, so none sees what a panic left half done.
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(format!("internal error, please report it: {}", cause.unwrap_or("a panic")))
    });
    outcome.map_err(|message| format!("{}: {message}", place()))
}

#[cfg(test)]
mod tests {
    use super::run;

    #[test]
    fn a_panic_becomes_an_error_that_names_its_place() {
        let index = 7;
        let outcome = run::<()>(|| "ssa-mem2reg on @f".into(), || panic!("no block {index}"));
        let expected = "ssa-mem2reg on @f: internal error, please report it: no block 7";
        assert_eq!(outcome.unwrap_err(), expected);
    }
}
