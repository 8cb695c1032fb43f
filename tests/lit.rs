//! Runs `llvm-tests/` with lit. `LIT_FILTER=regex` picks tests.

mod common;

use std::path::Path;

#[test]
fn llvm_tests_pass() {
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lit");
    let status = std::process::Command::new(common::llvm_path("lit"))
        .arg("-sv")
        .arg(common::plugin_flag("-Dplugin"))
        .arg(format!("-Dtools={}", env!("SSA_LLVM_BINDIR")))
        .arg(format!("-Doutput={}", output.display()))
        .arg(common::project_path("llvm-tests"))
        .status()
        .unwrap();
    assert!(status.success(), "lit reports failures above");
}
