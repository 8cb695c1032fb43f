//! Keeps the example pass of `docs/architecture.md` compiling. It is in no build of the plugin.

mod forward_phis;

use crate::passes::declare;

#[test]
fn the_page_shows_a_pass_that_compiles() {
    let block = format!("```rust\n{}```", include_str!("forward_phis.rs"));
    assert!(include_str!("../../../docs/architecture.md").contains(&block));

    let [pass] = forward_phis::PASSES else { panic!("the page declares one pass") };
    assert_eq!(Vec::from_iter(pass.parameters().into_iter().map(|it| it.name)), ["keep-named"]);
}
