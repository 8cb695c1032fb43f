//! Names a region by its kind and its blocks.

use serde::Serialize;

use crate::analysis::Structure;
use crate::graph::{Construct, Node, RegionId};
use crate::llvm::{Names, Opcode};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Description {
    Block {
        block: String,
    },
    Sequence,
    Conditional {
        form: &'static str,
        head: String,
        join: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pad: Option<String>,
    },
    Loop {
        form: &'static str,
        preheader: Option<String>,
        header: String,
        latch: String,
        exit: String,
    },
}

impl Description {
    pub fn new<'ir>(structure: &Structure<'ir>, names: &Names<'ir>, region: RegionId) -> Self {
        let name = |node: Node| names.of(structure.block(node).value());
        match structure.regions().constructs()[region] {
            Construct::Block(node) => Self::Block { block: name(node) },
            Construct::Sequence(_) => Self::Sequence,
            Construct::Conditional { head, ref arms, join } => {
                let form = match structure.block(head).terminator().opcode() {
                    Opcode::Br if arms.len() == 2 => "if-else",
                    Opcode::Br => "if",
                    Opcode::Switch => "switch",
                    Opcode::Invoke => "invoke",
                    Opcode::CallBr => "callbr",
                    _ => "branch",
                };
                let pad = (form == "invoke")
                    .then(|| name(structure.dominance().graph().successors(head)[1]));
                Self::Conditional { form, head: name(head), join: name(join), pad }
            }
            Construct::Loop { header, latch, exiting, exit, .. } => Self::Loop {
                form: if exiting == latch { "do-while" } else { "while" },
                preheader: structure.preheader(header).map(name),
                header: name(header),
                latch: name(latch),
                exit: name(exit),
            },
        }
    }

    pub fn line(&self) -> String {
        match self {
            Self::Block { block } => format!("block {block}"),
            Self::Sequence => "sequence".to_owned(),
            Self::Conditional { form, head, join, pad } => {
                let pad = pad.as_ref().map_or(String::new(), |pad| format!(", pad {pad}"));
                format!("{form}: head {head}{pad}, join {join}")
            }
            Self::Loop { form, preheader, header, latch, exit } => {
                let preheader = preheader.as_deref().unwrap_or("none");
                format!(
                    "{form} loop: preheader {preheader}, header {header}, latch {latch}, exit {exit}"
                )
            }
        }
    }
}
