//! Says what was promoted, and why the rest was not.

use index_vec::index_vec;

use crate::graph::ssa::Ssa;
use crate::llvm::{Function, Host, Opcode, Remark};
use crate::transform::promotion::{Obstacle, Slots, find_obstacle};

pub fn promoted<'ir>(host: Host<'ir>, function: Function<'ir>, slots: &Slots<'ir>, ssa: &Ssa) {
    let names = host.names(function);
    let mut phis = index_vec![0; slots.variables.len()];
    ssa.joins.iter().for_each(|join| phis[join.variable] += 1);
    for (slot, phis) in slots.variables.iter().zip(phis) {
        let (name, location) = names.of_variable(slot.alloca);
        let plural = if phis == 1 { "" } else { "s" };
        let message = format!("promoted {name}, placing {phis} phi{plural}");
        host.remark(Remark::passed("Promoted", slot.alloca, message).or_at(location));
    }
}

pub fn kept<'ir>(host: Host<'ir>, function: Function<'ir>, out_of_budget: bool) {
    let names = host.names(function);
    for alloca in function.instructions().filter(|each| each.opcode() == Opcode::Alloca) {
        let (culprit, reason) = match find_obstacle(alloca) {
            _ if alloca.block() != function.entry() => (alloca, "it is not in the entry block"),
            Some((user, obstacle)) => (user, explain(obstacle)),
            None if out_of_budget => (alloca, "too many levels of pointers lead to it"),
            None => unreachable!("an alloca without an obstacle is promoted"),
        };
        let (name, location) = names.of_variable(alloca);
        let message = format!("{name} is not promoted: {reason}");
        host.remark(Remark::missed("NotPromoted", culprit, message).or_at(location));
    }
}

fn explain(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Volatile => "an access is volatile",
        Obstacle::OtherType => "it is accessed as another type",
        Obstacle::AddressStored => "its address is stored",
        Obstacle::AddressPassed => "its address is passed to a call",
        Obstacle::AddressUsed => "its address is used for more than loads and stores",
    }
}
