//! Tells what was found in a loop, as remarks and for `print<ssa-reuse-chains>`.

use super::body::Id;
use super::numbering::delays;
use super::study::Study;
use crate::analysis::loops::cost::UNIT;
use crate::llvm::{Block, Host, Names, Opcode, Remark};
use crate::transform::guard;

pub fn remark<'ir>(host: Host<'ir>, study: &Study<'_, 'ir>) {
    let at = |id: Id| study.body.nodes[id].instruction;
    for link in study.chosen() {
        let (what, distance) = (what(study, link.consumer), link.distance);
        let message = format!("reused {what} at distance {distance}; {}", costs(study));
        host.remark(Remark::passed("Reused", at(link.consumer), message));
    }
    // The fast copy speaks for the loop that the user wrote.
    if study.body.latch.loop_tag(guard::SLOW).is_none()
        && let Some((id, message)) = missed(study)
    {
        let end = study.body.latch.terminator().location();
        host.remark(Remark::missed("NotReused", at(id), message).or_at(end));
    }
}

pub fn remark_on_skipped<'ir>(host: Host<'ir>, header: Block<'ir>, reason: &str) {
    let message = format!("loop not studied: {reason}");
    host.remark(Remark::missed("NotStudied", header.terminator(), message));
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

/// The operation, or the function that it calls.
fn what(study: &Study<'_, '_>, id: Id) -> String {
    let instruction = study.body.nodes[id].instruction;
    let callee = instruction
        .operands()
        .last()
        .filter(|value| instruction.opcode() == Opcode::Call && !value.is_local());
    callee.map_or_else(
        || instruction.mnemonic(),
        |value| String::from_utf8_lossy(&value.name()).into(),
    )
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
    format!("cost {before} -> {after}{lanes}{versioned}{warm_up}")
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
