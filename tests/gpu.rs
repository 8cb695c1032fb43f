//! The GPU back ends gain from `ssa-structurize<flow>`, on a part of the benchmark's kernels.

mod common;

use common::{python, stdout};

/// For some kernels, what `measure` gives for the plain module and for the one after `flow`.
fn before_and_after(module: &str, measure: &str) -> Vec<(u32, u32)> {
    let script = format!(
        "from harness.gpu import *
for kernel in kernels():
    if kernel.name in ('resume_csv', 'stack_machine', 'path_trace', 'irreducible_14'):
        plain = {module}(kernel)
        print(*(int({measure}) for it in (plain, transformed(plain, 'ssa-structurize<flow>'))))"
    );
    let report = stdout(python().args(["-c", &script]).assert());
    let pairs = report.lines().map(|line| line.split_once(' ').unwrap());
    let pairs = Vec::from_iter(pairs.map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap())));
    assert_eq!(pairs.len(), 4);
    pairs
}

#[test]
fn amdgpu_emits_fewer_instructions() {
    let counts = before_and_after("amdgpu_module", "amdgpu_cost(it).instructions");
    assert!(counts.iter().all(|(plain, ours)| ours < plain), "{counts:?}");
}

#[test]
fn vulkan_modules_become_valid() {
    let verdicts = before_and_after("vulkan_module", "validated(it, '-O0').succeeded");
    assert!(verdicts.iter().all(|it| it.1 == 1) && verdicts.contains(&(0, 1)), "{verdicts:?}");
}
