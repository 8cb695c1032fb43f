//! `dot-ssa-regions`: the CFG, with a cluster around each conditional and loop.

use rustc_hash::FxHashSet;

use super::description::Description;
use crate::analysis::Structure;
use crate::graph::Visit;
use crate::llvm::{Function, Host, Opcode};
use crate::passes::declare::dot::{self, Options, quoted};
use crate::passes::declare::{Printout, Verdict};

pub fn draw<'ir>(
    host: Host<'ir>,
    function: Function<'ir>,
    options: &Options,
    out: &mut Printout,
) -> Verdict {
    if !options.chosen.contains(function) {
        return Ok(());
    }
    let (structure, names) = (Structure::new(function), host.names(function));
    let (regions, dominance) = (structure.regions(), structure.dominance());
    let obstacles = FxHashSet::from_iter(regions.obstacles());
    let mut lines = vec![
        "newrank=true; ordering=out;".to_owned(),
        "node [shape=box, style=\"rounded,filled\", fillcolor=white];".to_owned(),
    ];
    for visit in regions.walk(regions.roots()) {
        let (Visit::Enter(region) | Visit::Leave(region)) = visit;
        let cluster = match Description::new(&structure, &names, region) {
            Description::Conditional { form, pad: Some(_), .. } => {
                Some((form, "#f3e3f7", "#8e44ad"))
            }
            Description::Conditional { form, .. } => Some((form, "#fff3d6", "#c99700")),
            Description::Loop { form, .. } => Some((form, "#dcebfa", "#3572b0")),
            Description::Block { .. } | Description::Sequence => None,
        };
        if let Visit::Leave(_) = visit {
            lines.extend(cluster.map(|_| "}".to_owned()));
            continue;
        }
        lines.extend(cluster.map(|(form, fill, border)| {
            let look =
                format!("style=\"rounded,filled\"; fillcolor=\"{fill}\"; color=\"{border}\"");
            format!(
                "subgraph cluster_{} {{ label=\"{form}\"; labeljust=l; labelloc=t; {look};",
                region.index()
            )
        }));
        lines.extend(regions.own_node(region).map(|node| {
            let label = quoted(&names.of(structure.block(node).value()));
            let look = if obstacles.contains(&node) { ", color=red, penwidth=2" } else { "" };
            format!("b{} [label={label}{look}];", node.index())
        }));
    }

    for (_, from) in dominance.tree().preorder() {
        let end = structure.block(from).terminator();
        let cases = end.cases();
        for (index, &to) in dominance.graph().successors(from).iter().enumerate() {
            let label = match end.opcode() {
                Opcode::Br if end.condition().is_some() => ["T", "F"][index].to_owned(),
                Opcode::Switch => {
                    index.checked_sub(1).map_or("default".to_owned(), |it| names.of(cases[it]))
                }
                Opcode::Invoke => ["", "unwind"][index].to_owned(),
                _ => String::new(),
            };
            let look = if dominance.tree().dominates(to, from) { ", style=dashed" } else { "" };
            lines.push(format!(
                "b{} -> b{} [label={}{look}];",
                from.index(),
                to.index(),
                quoted(&label)
            ));
        }
    }
    dot::write(host, function, "ssa-regions", &lines, options, out)
}
