//! Keeps the example pass of `docs/architecture.md` compiling. It is in no build of the plugin.

mod forward_phis;

use crate::passes::declare;

// Code that reached the pass could not be linked, since the unit tests have no LLVM.
const _: () = assert!(forward_phis::PASSES.len() == 1);

#[test]
fn the_page_shows_a_pass_that_compiles() {
    let block = format!("```rust\n{}```", include_str!("forward_phis.rs"));
    assert!(include_str!("../../../docs/architecture.md").contains(&block));
}
