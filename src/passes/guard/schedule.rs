//! Orders a guard's tests and loads. A load may have to wait for the tests that make it safe, and a
//! test for the loads of what it names.

use rustc_hash::FxHashMap;

use crate::analysis::loops::runtime_checks::RuntimeCheckId;
use crate::analysis::loops::values::LocationId;

/// What a guard does next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Test(RuntimeCheckId),
    /// Leaves unless all tests so far have passed.
    Stage,
    Load(LocationId),
    /// Chooses the length of a run, and leaves if that is short.
    ChooseLength,
}

/// Some tests, which have to pass before anything else is done.
pub fn stage(tests: &[RuntimeCheckId]) -> impl Iterator<Item = Step> {
    tests.iter().copied().map(Step::Test).chain(tests.first().map(|_| Step::Stage))
}

/// Puts before each step those that it needs. Fails with a location that needs itself.
pub fn order(
    wanted: Vec<Step>,
    mut needs: impl FnMut(Step) -> Vec<Step>,
) -> Result<Vec<Step>, LocationId> {
    let (mut steps, mut is_done) = (Vec::new(), FxHashMap::default());
    let mut pending = Vec::from_iter(wanted.into_iter().rev().map(|step| (step, false)));
    while let Some((step, is_ready)) = pending.pop() {
        match is_done.get(&step) {
            _ if is_ready || step == Step::Stage => {
                is_done.insert(step, true);
                steps.push(step);
            }
            Some(true) => {}
            Some(false) => {
                let open_load = pending.iter().rev().find_map(|&entry| match entry {
                    (Step::Load(id), true) => Some(id),
                    _ => None,
                });
                return Err(open_load.expect("a cycle has a load"));
            }
            None => {
                is_done.insert(step, false);
                pending.push((step, true));
                pending.extend(needs(step).into_iter().rev().map(|step| (step, false)));
            }
        }
    }
    Ok(steps)
}
