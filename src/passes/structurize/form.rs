//! Asks [`crate::graph::structure`] what a function lacks to be nested.

use super::exits;
use super::options::Options;
use super::uniform::Screen;
use crate::analysis::{Dominance, can_test, only_tests, with_resumes_joined};
use crate::graph::Loops;
use crate::graph::structure::{self, Rerouting, Shape, Wishes};

pub fn has_form(dominance: &Dominance<'_>, options: Options) -> bool {
    let joined = with_resumes_joined(dominance);
    let dominance = joined.as_ref().unwrap_or(dominance);
    let (graph, tree) = (dominance.graph(), dominance.tree());
    exits::is_single(dominance)
        && structure::single_headers(graph, tree).is_none()
        && plan_nest(dominance, &Loops::new(graph, tree), options.shape, &Screen::default())
            .is_none()
}

pub fn plan_nest<'ir>(
    dominance: &Dominance<'ir>,
    loops: &Loops,
    shape: Option<Shape>,
    screen: &Screen<'ir>,
) -> Option<Rerouting> {
    let block = |node| dominance.cfg().block(node);
    let wishes = Wishes {
        shape,
        only_tests: &|node| only_tests(block(node)),
        can_test: &|node| can_test(block(node)),
        is_pinned: &|node| {
            block(node).has_convergent_call_or_token() || screen.hides_convergence(block(node))
        },
    };
    structure::nest(dominance.graph(), dominance.tree(), loops, &wishes)
}
