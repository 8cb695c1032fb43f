//! Lists what the carried values of a loop rest on.

use super::body::Id;
use super::history::History;
use super::matching::Link;
use super::study::Study;
use crate::analysis::loops::claims::Claim;

/// There is a history for each chosen link.
pub fn of<'ir>(study: &Study<'_, 'ir>, histories: &[History<'ir>]) -> Vec<Claim<'ir>> {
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

/// Takes `undef` and poison out of the values that are compared, since two of those may differ.
pub fn make_comparable(study: &Study<'_, '_>) {
    let pairs = study.chosen().flat_map(|link| &link.proof.stand_ins);
    for id in pairs.flat_map(|&(source, consumer)| [source, consumer]) {
        let instruction = study.body.nodes[id].instruction;
        instruction.drop_poison_annotations();
        for operand in instruction.operand_uses().filter(|input| input.value().is_undef_or_poison())
        {
            operand.value().ty().zero().inspect(|&zero| operand.set(zero));
        }
    }
}
