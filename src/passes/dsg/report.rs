//! A graph with everything spelled out, as text or as JSON.

use std::fmt;

use serde::Serialize;

use crate::analysis::dsg::{Cell, Graph, Kind, Node, Offset};
use crate::llvm::{Function, Host, Names, Value};

#[derive(Serialize)]
pub struct Report {
    pub function: String,
    pub nodes: Vec<NodeReport>,
    pub values: Vec<ValueReport>,
    pub calls: Vec<CallReport>,
    pub result: Vec<Target>,
}

#[derive(Serialize)]
pub struct NodeReport {
    pub flags: Vec<&'static str>,
    pub origins: Vec<String>,
    /// The names that the source has for the same.
    pub source_names: Vec<String>,
    pub call_site: Option<String>,
    pub fields: Vec<FieldReport>,
}

#[derive(Serialize)]
pub struct FieldReport {
    #[serde(flatten)]
    pub place: Place,
    /// None if it runs to the end.
    pub size: Option<u32>,
    pub targets: Vec<Target>,
}

#[derive(Serialize)]
pub struct ValueReport {
    pub name: String,
    pub source_name: Option<String>,
    pub targets: Vec<Target>,
    #[serde(skip)]
    pub is_argument: bool,
}

#[derive(Serialize)]
pub struct CallReport {
    pub callees: Vec<String>,
    pub arguments: Vec<ArgumentReport>,
    pub result: Vec<Target>,
}

#[derive(Serialize)]
pub struct ArgumentReport {
    pub index: usize,
    pub targets: Vec<Target>,
}

#[derive(Serialize)]
pub struct Target {
    pub node: usize,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Serialize)]
pub struct Place {
    offset: i32,
    stride: u32,
    #[serde(skip)]
    pub text: String,
}

impl From<Offset> for Place {
    fn from(offset: Offset) -> Self {
        Self { offset: offset.base(), stride: offset.stride(), text: offset.to_string() }
    }
}

fn targets(cells: &[Cell]) -> Vec<Target> {
    cells
        .iter()
        .map(|&(node, offset)| Target { node: node.index(), place: offset.into() })
        .collect()
}

/// The name of the variable that a value is or holds, if there is debug info.
fn source_name(value: Value<'_>) -> Option<String> {
    if value.is_constant() {
        return value.as_global()?.source_name();
    }
    // The first to be declared, since the order of the records is not fixed.
    let variables = value.debug_users().into_iter().map(|record| record.binding());
    let (_, name) =
        variables.map(|binding| (binding.variable_line(), binding.variable_name())).min()?;
    Some(name).filter(|name| !name.is_empty())
}

impl Report {
    pub fn new<'ir>(host: Host<'ir>, function: Function<'ir>, graph: &Graph<'ir>) -> Self {
        let names = host.names(function);
        let value = |(value, cells): &(Value<'ir>, Vec<Cell>)| ValueReport {
            name: names.of(*value),
            source_name: source_name(*value).filter(|_| {
                value.as_instruction().is_none_or(|source| source.allocated_type().is_none())
            }),
            targets: targets(cells),
            is_argument: value.as_instruction().is_none(),
        };
        let calls =
            graph.calls.iter().map(|call| CallReport {
                callees: call.callees.iter().map(|&callee| names.of(callee)).collect(),
                arguments: Vec::from_iter(call.arguments.iter().map(|(index, cells)| {
                    ArgumentReport { index: *index, targets: targets(cells) }
                })),
                result: targets(&call.result),
            });
        Self {
            function: names.function(),
            nodes: graph.nodes.iter().map(|node| NodeReport::new(node, function, &names)).collect(),
            values: graph.values.iter().filter(|(value, _)| value.is_local()).map(value).collect(),
            calls: calls.collect(),
            result: targets(&graph.result),
        }
    }
}

impl NodeReport {
    fn new<'ir>(node: &Node<'ir>, function: Function<'ir>, names: &Names<'ir>) -> Self {
        let kind = match node.kind {
            Kind::Stack => "stack",
            Kind::Heap => "heap",
            Kind::Global => "global",
            Kind::Shadow => "shadow",
        };
        let flags = [
            (true, kind),
            (node.is_escaped, "escaped"),
            (node.is_read, "read"),
            (node.is_written, "written"),
        ];
        let origin = |value: Value<'ir>| match value.function().filter(|&owner| owner != function) {
            Some(owner) => format!(
                "{} in {}",
                value.as_instruction().map_or("an argument".to_owned(), |source| source.mnemonic()),
                names.of(owner.value())
            ),
            None => names.of(value),
        };
        let fields = node.fields.iter().map(|(extent, cells)| FieldReport {
            place: extent.offset.into(),
            size: Some(extent.size).filter(|&size| size != u32::MAX && extent.offset.stride() != 1),
            targets: targets(cells),
        });
        let is_variable = matches!(node.kind, Kind::Stack | Kind::Global);
        Self {
            flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect(),
            origins: node.origins.iter().copied().map(origin).collect(),
            source_names: node
                .origins
                .iter()
                .filter(|_| is_variable)
                .filter_map(|&value| source_name(value))
                .collect(),
            call_site: node.call_site.map(|call| match call.line() {
                0 if !call.ty().is_void() => names.of(call.value()),
                0 => format!("a call in {}", names.of(call.block().value())),
                line => format!("line {line}"),
            }),
            fields: fields.collect(),
        }
    }
}

impl CallReport {
    pub fn title(&self) -> String {
        if self.callees.is_empty() {
            "call of unknown code".to_owned()
        } else {
            format!("call {}", self.callees.join(" or "))
        }
    }
}

fn arrow(targets: &[Target]) -> String {
    let spell = |Target { node, place }: &Target| match place.text.as_str() {
        "0" => format!("n{node}"),
        offset => format!("n{node}[{offset}]"),
    };
    if targets.is_empty() {
        String::new()
    } else {
        format!(" -> {}", Vec::from_iter(targets.iter().map(spell)).join(", "))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Graph of {}:", self.function)?;
        for (index, node) in self.nodes.iter().enumerate() {
            let origins =
                String::from_iter(node.origins.iter().map(|origin| format!(", for {origin}")));
            let site = node.call_site.as_ref().map_or(String::new(), |site| format!(", by {site}"));
            writeln!(out, "  n{index}: {}{origins}{site}", node.flags.join(" "))?;
            for FieldReport { place, size, targets } in &node.fields {
                let size = size.map_or("all".to_owned(), |size| size.to_string());
                writeln!(out, "    {}: {size} bytes{}", place.text, arrow(targets))?;
            }
        }
        for value in self.values.iter().filter(|value| !value.targets.is_empty()) {
            writeln!(out, "  {}{}", value.name, arrow(&value.targets))?;
        }
        for call in &self.calls {
            writeln!(out, "  {}{}", call.title(), arrow(&call.result))?;
            for argument in &call.arguments {
                writeln!(out, "    argument {}{}", argument.index, arrow(&argument.targets))?;
            }
        }
        if self.result.is_empty() {
            Ok(())
        } else {
            writeln!(out, "  result{}", arrow(&self.result))
        }
    }
}
