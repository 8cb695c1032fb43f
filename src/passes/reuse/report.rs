//! Tells what was found in a loop, as remarks and for `print<ssa-reuse-chains>`.

use super::Study;
use super::body::Id;
use super::cost::UNIT;
use super::numbering::delays;
use crate::llvm::{Host, Names, Opcode, Remark};

pub fn remark<'ir>(host: Host<'ir>, study: &Study<'ir>) {
    let at = |id: Id| study.body.nodes[id].instruction;
    for link in study.chosen() {
        let (what, distance) = (what(study, link.consumer), link.distance);
        let message = format!("reused {what} at distance {distance}; {}", costs(study));
        host.remark(Remark::passed("Reused", at(link.consumer), message));
    }
    let refused = study
        .refusal
        .zip(study.links.last())
        .map(|(why, link)| (link.consumer, format!("{why}; {}", costs(study))));
    let blocked = study.obstacles.last().map(|&(id, why)| (id, why.to_owned()));
    for (id, why) in refused.into_iter().chain(blocked) {
        let message = format!("{} repeats, but is not reused: {why}", what(study, id));
        host.remark(Remark::missed("NotReused", at(id), message));
    }
}

/// The operation, or the function that it calls.
fn what(study: &Study<'_>, id: Id) -> String {
    let instruction = study.body.nodes[id].instruction;
    let callee = instruction
        .operands()
        .last()
        .filter(|it| instruction.opcode() == Opcode::Call && !it.is_local());
    callee.map_or_else(|| instruction.mnemonic(), |it| String::from_utf8_lossy(&it.name()).into())
}

fn costs(study: &Study<'_>) -> String {
    let choice = &study.choice;
    let [before, after] = [choice.before, choice.after].map(|it| f64::from(it) / f64::from(UNIT));
    let lanes =
        if choice.lanes > 1 { format!(" in {} lanes", choice.lanes) } else { String::new() };
    let versioned = if choice.is_versioned { ", behind a run-time check" } else { "" };
    format!("cost {before} -> {after}{lanes}{versioned}")
}

pub fn describe<'ir>(study: &Study<'ir>, names: &Names<'ir>) -> String {
    let body = &study.body;
    let name = |id: Id| names.of(body.value(id));
    let mut lines = Vec::new();

    let phis = delays(body, &study.memory, false);
    for start in phis.indices() {
        let chain = std::iter::successors(Some(start), |&id| phis[id].as_ref().map(|it| it.source));
        let chain: Vec<_> = chain.take(phis.len() + 1).collect();
        if let [_, .., end] = chain[..]
            && body.nodes[end].carried.is_none()
        {
            let members: Vec<_> = chain.iter().map(|&id| name(id)).collect();
            lines.push(format!("chain {}, distance {}", members.join(" <- "), chain.len() - 1));
        }
    }
    for link in &study.links {
        let is_stored = link.proof.forwarded.iter().any(|it| it.0 == link.consumer);
        let how = if is_stored { "reloads the stored" } else { "repeats" };
        let carried =
            if study.chosen().any(|it| it.consumer == link.consumer) { ": carried" } else { "" };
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
