//! Lists what the carried values of a loop rest on.

use super::Study;
use super::body::Id;
use super::matching::Link;
use super::rewrite::History;
use crate::analysis::claims::Claim;

/// There is a history for each chosen link.
pub fn of<'ir>(study: &Study<'ir>, histories: &[History<'ir>]) -> Vec<Claim<'ir>> {
    let instruction = |id: Id| study.body.nodes[id].instruction;
    // Under fast-math flags, two results of one expression may differ and both be right.
    let is_exact = |link: &Link| !link.proof.copied().any(|id| instruction(id).may_round_freely());
    let exact = study.chosen().zip(histories).filter(|(link, _)| is_exact(link));
    let repeats = exact.map(|(link, history)| Claim::Repeats {
        consumer: instruction(link.consumer),
        carried: history.oldest(),
        distance: link.distance,
    });
    let calls = study.chosen_calls().map(|link| Claim::KeepsErrno(instruction(link.consumer)));
    repeats.chain(calls).collect()
}
