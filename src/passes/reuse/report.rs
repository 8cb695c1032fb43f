//! Tells what was found in a loop, as remarks and for `print<ssa-reuse-chains>`.

use super::body::Id;
use super::numbering::delays;
use super::study::{Skipped, Study};
use crate::analysis::loops::LoopInfo;
use crate::analysis::loops::cost::UNIT;
use crate::analysis::source::functions::called_by;
use crate::analysis::source::variables::Variables;
use crate::llvm::{Call, Host, Names, Opcode, Remark};
use crate::transform::guard;

pub fn remark(study: &Study<'_, '_>) {
    let (nest, at) = (study.body.nest, |id: Id| study.body.nodes[id].instruction);
    for link in study.chosen() {
        let before = match link.distance {
            1 => "the trip before".to_owned(),
            distance => format!("{distance} trips before"),
        };
        let message =
            format!("reused {} from {before}; {}", what(study, link.consumer), costs(study));
        nest.remark(
            nest.host,
            Some(nest.root),
            Remark::passed("Reused", at(link.consumer), message),
        );
    }
    // The fast copy speaks for the loop that the user wrote.
    if study.body.latch.loop_tag(guard::SLOW).is_none()
        && let Some((id, message)) = missed(study)
    {
        nest.remark(nest.host, Some(nest.root), Remark::missed("NotReused", at(id), message));
    }
}

pub fn remark_on_skipped<'ir>(
    host: Host<'ir>,
    loops: &LoopInfo<'_, 'ir>,
    (header, why): Skipped<'ir>,
) {
    let remark =
        Remark::missed("NotStudied", header.terminator(), format!("loop not studied: {why}"));
    loops.remark(host, loops.headed_by(header), remark);
}

/// The dearest of the repeats that the loop still computes, and why it does.
pub fn missed(study: &Study<'_, '_>) -> Option<(Id, String)> {
    let refusal = match study.refusal {
        Some(why) => format!("{why}; {}", costs(study)),
        None => "carrying it too would not pay".to_owned(),
    };
    let unchosen = study.links.iter().map(|link| (link.consumer, None));
    let blocked = study.obstacles.iter().map(|&(id, why)| (id, Some(why)));
    let is_left = |id: Id| !study.acts() || study.choice.left[id.index()];
    let price = |id: Id| study.prices.to_compute[id];
    let is_address = |id: Id| study.body.nodes[id].instruction.opcode() == Opcode::GetElementPtr;
    let left =
        Vec::from_iter(unchosen.chain(blocked).filter(|&(id, _)| is_left(id) && !is_address(id)));

    let &(id, why) = left.iter().max_by_key(|&&(id, why)| (price(id), why.is_some(), id))?;
    let why = why.unwrap_or(&refusal);
    let rest = match left.len() - 1 {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    Some((id, format!("{} repeats, but is not reused: {why}{rest}", what(study, id))))
}

/// The operation, with the function that it calls or the variable that it loads.
fn what(study: &Study<'_, '_>, id: Id) -> String {
    let (nest, instruction) = (study.body.nest, study.body.nodes[id].instruction);
    let loaded = Variables { seen_from: nest.location(nest.root) }.accessed_by(instruction);
    let called = Call::new(instruction).and_then(called_by);
    called
        .or(loaded.map(|name| format!("load of {name}")))
        .unwrap_or_else(|| instruction.mnemonic())
}

fn costs(study: &Study<'_, '_>) -> String {
    let choice = &study.choice;
    let [before, after] =
        [choice.before, choice.after].map(|cost| f64::from(cost) / f64::from(UNIT));
    let lanes =
        if choice.lanes > 1 { format!(" in {} lanes", choice.lanes) } else { String::new() };
    let versioned = if choice.check_count > 0 { ", behind a run-time check" } else { "" };
    let warm_up = match choice.warm_up {
        Some(1) => ", after 1 peeled trip".to_owned(),
        Some(trips) => format!(", after {trips} peeled trips"),
        None => String::new(),
    };
    let verb = if study.acts() { "become" } else { "would become" };
    format!("about {before:.0} instructions a trip {verb} {after:.0}{lanes}{versioned}{warm_up}")
}

pub fn describe<'ir>(study: &Study<'_, 'ir>, names: &Names<'ir>) -> String {
    let body = &study.body;
    let name = |id: Id| names.of(body.value(id));
    let mut lines = Vec::new();

    let phis = delays(body, &study.memory, false);
    for start in phis.indices() {
        let chain =
            std::iter::successors(Some(start), |&id| phis[id].as_ref().map(|delay| delay.source));
        let chain: Vec<_> = chain.take(phis.len() + 1).collect();
        if let [_, .., end] = chain[..]
            && body.nodes[end].carried.is_none()
        {
            let members: Vec<_> = chain.iter().map(|&id| name(id)).collect();
            lines.push(format!("chain {}, distance {}", members.join(" <- "), chain.len() - 1));
        }
    }
    for link in &study.links {
        let is_stored = link.proof.forwarded.iter().any(|&(id, _, _)| id == link.consumer);
        let how = if is_stored { "reloads the stored" } else { "repeats" };
        let carried = if study.carries(link.consumer) { ": carried" } else { "" };
        lines.push(format!(
            "{} {how} {} at distance {}{carried}",
            name(link.consumer),
            name(link.source),
            link.distance
        ));
    }
    lines.extend(
        study.obstacles.iter().map(|&(id, why)| format!("{} cannot be carried: {why}", name(id))),
    );
    lines.push(match study.refusal {
        _ if study.links.is_empty() => "decision: nothing to reuse".to_owned(),
        Some(why) => format!("decision: no change, as {why}; {}", costs(study)),
        None => format!("decision: reuse; {}", costs(study)),
    });
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("  loop {}\n{lines}", names.of(body.entry.to.value()))
}
