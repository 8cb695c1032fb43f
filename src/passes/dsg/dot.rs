//! A graph for Graphviz: nodes as records of their fields.

use std::collections::BTreeSet;

use super::report::{NodeReport, Report, Target};
use crate::passes::declare::dot::quoted;

pub fn lines(report: &Report) -> Vec<String> {
    let mut lines = vec!["rankdir=LR;".to_owned(), "node [shape=record, style=filled];".to_owned()];
    let mut edges = BTreeSet::new();
    let mut connect = |from: &str, targets: &[Target], look: &str| {
        for Target { node, place } in targets {
            let label = if place.text == "0" { "" } else { &place.text };
            // A loop on the left would cross the edges that arrive there.
            let side = if from.starts_with(&format!("n{node}:")) { ":e" } else { "" };
            edges.insert(format!(
                "{from}{side} -> n{node}:top{side} [label={}{look}];",
                quoted(label)
            ));
        }
    };
    for (index, node) in report.nodes.iter().enumerate() {
        let mut cells = vec![format!("<top> {}", title(node))];
        for (port, field) in node.fields.iter().enumerate() {
            let size = field.size.map_or(String::new(), |size| format!(" ({size} B)"));
            cells.push(format!("<f{port}> {}{size}", field.place.text));
            connect(&format!("n{index}:f{port}"), &field.targets, "");
        }
        let look = match node.flags[0] {
            "stack" => "fillcolor=\"#fff3d6\"",
            "heap" => "fillcolor=\"#dcebfa\"",
            "global" => "fillcolor=\"#dff2dc\"",
            _ => "fillcolor=\"#f2f2f2\", style=\"filled,dashed\"",
        };
        lines.push(format!("n{index} [label=\"{}\", {look}];", cells.join("|")));
    }

    // With debug info the variables are shown, and otherwise the arguments.
    let mut variables = BTreeSet::new();
    let named = report.values.iter().filter_map(|value| {
        let name = value.source_name.as_ref().or(value.is_argument.then_some(&value.name))?;
        Some((name.as_str(), &value.targets))
    });
    for (name, targets) in
        named.chain([("return", &report.result)]).filter(|(_, cells)| !cells.is_empty())
    {
        let id = quoted(&format!("v {name}"));
        variables.insert(format!("{id} [label={}, shape=plaintext, style=\"\"];", quoted(name)));
        connect(&id, targets, ", color=gray40");
    }
    for (index, call) in report.calls.iter().enumerate() {
        let mut cells = vec![escaped(&call.title())];
        let arguments = call.arguments.iter().map(|argument| {
            (format!("a{}", argument.index), format!("arg {}", argument.index), &argument.targets)
        });
        let result = ("r".to_owned(), "result".to_owned(), &call.result);
        for (port, text, targets) in
            arguments.chain([result]).filter(|(.., targets)| !targets.is_empty())
        {
            cells.push(format!("<{port}> {text}"));
            connect(&format!("c{index}:{port}"), targets, ", color=gray60, style=dotted");
        }
        lines.push(format!(
            "c{index} [label=\"{}\", shape=Mrecord, fillcolor=white, color=gray60];",
            cells.join("|")
        ));
    }
    lines.into_iter().chain(variables).chain(edges).collect()
}

fn title(node: &NodeReport) -> String {
    let names = if node.source_names.is_empty() { &node.origins } else { &node.source_names };
    let parts = [
        names.join(", "),
        node.call_site.as_ref().map_or(String::new(), |text| format!("by {text}")),
        node.flags.join(" "),
    ];
    Vec::from_iter(parts.iter().filter(|part| !part.is_empty()).map(|part| escaped(part)))
        .join("\\n")
}

/// Text for a cell of a record.
fn escaped(text: &str) -> String {
    let text = quoted(text);
    let escape = |character: char| {
        "{}|<>".contains(character).then_some('\\').into_iter().chain([character])
    };
    text[1..text.len() - 1].chars().flat_map(escape).collect()
}
