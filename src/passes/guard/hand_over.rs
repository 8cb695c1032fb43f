//! Builds the loop in which runs of the fast copy take turns with single trips of the original.
//!
//! ```text
//! if (the loop is short) the loop as it was, and no more;
//! for (wait = warm-up, credit = a share of the trips;;) {
//!   if (wait > 0) wait--;
//!   else if (the guard passes for k trips) k trips of the fast copy, credit += k / 4;
//!   else if (wait = k, credit -= wait + the price of this miss, credit < 0) goto rest;
//!   one trip of the original;      // the stepper
//! }
//! rest: the loop as it was
//! ```
//!
//! Each round runs a trip, and each copy is entered at its header. Where only remainders end a run,
//! the next one needs no trip of the stepper before it.

use rustc_hash::FxHashMap;

use super::assumption::Counter;
use super::runs::Run;
use crate::analysis::loops::Nest;
use crate::analysis::{Dominance, Edge};
use crate::llvm::{Binary, Block, Builder, Phi, Sign, StackSlot, Value};
use crate::transform::guard::{Expander, Versions};
use crate::transform::{promotion, split_edge};

/// The tag of a fast copy that runs in runs.
pub const RUN: &str = "ssa.guard.run";
/// The most credit that a loop starts with: enough for a vector that starts empty to get room for a
/// run. The other is for a loop whose length nothing foretells.
const MAX_CREDIT: u64 = 256;
const BLIND_CREDIT: u64 = 64;
/// How much likelier it is said to be that a miss ends the runs. With the true odds, the loop that
/// goes on then would be left with too few registers.
const GIVE_UP_ODDS: u64 = 32;
/// How long a run is said to be. LLVM then interleaves bytes less, which leaves fewer to the remainder.
const LIKELY_TRIPS: u64 = 150;
/// A run earns a trip of the stepper with every 2^this of its own.
const EARNING_SHIFT: u64 = 2;

pub struct HandOver<'p, 'a, 'ir> {
    nest: &'p Nest<'a, 'ir>,
    run: &'p Run<'ir>,
    /// The block before the new loop.
    entry: Block<'ir>,
    /// The header of the new loop.
    head: Block<'ir>,
    /// For each phi of the old header, a slot and what that holds as a round starts. A phi would
    /// still lack an input while the guard is built, and be taken for its first value.
    state: Vec<(StackSlot<'ir>, Value<'ir>)>,
    /// Where the guard of a run is to go.
    pub ask: Block<'ir>,
    /// The header of the loop as it was.
    rest: Block<'ir>,
    wait: StackSlot<'ir>,
    /// How many more trips of the stepper the loop can afford. A guard that fails counts as several.
    credit: StackSlot<'ir>,
    flags: Vec<StackSlot<'ir>>,
}

impl<'p, 'a, 'ir> HandOver<'p, 'a, 'ir> {
    /// `gate` leads to the loop, and has the copy for the rest. `expander` has found that it is long.
    pub fn new(
        nest: &'p Nest<'a, 'ir>,
        run: &'p Run<'ir>,
        gate: &Versions<'ir>,
        expander: &mut Expander<'_, '_, 'ir>,
    ) -> Self {
        let (header, builder) = (nest.blocks[0], Builder { before: gate.fast.terminator() });
        expander.continue_in(gate.fast);
        let add_slot = |first: Value<'ir>| {
            let slot = StackSlot::prepend(header.function(), first.ty());
            slot.store_before(first, builder.before);
            slot
        };
        let credit = first_credit(run, expander);
        let [wait, credit] = [credit.ty().integer(run.pace.warm_up), credit].map(add_slot);
        wait.set_name(b"wait");
        credit.set_name(b"credit");
        let head = split_edge(Edge { from: gate.fast, to: header }, false);
        let ask = split_edge(Edge { from: head, to: header }, false);
        head.value().name_after(header.value(), ".round");
        ask.value().name_after(header.value(), ".ask");
        let carry = |phi: Phi<'ir>| {
            let input = phi.uses_by_block()[&ask];
            let slot = add_slot(input.value());
            slot.name_after(phi.value(), ".start");
            input.set(slot.load_before(head.terminator()).value());
            (slot, input.value())
        };
        let state = header.phis().map(carry).collect();
        Self {
            nest,
            run,
            entry: gate.fast,
            head,
            state,
            ask,
            rest: gate.copies[&header],
            wait,
            credit,
            flags: Vec::new(),
        }
    }

    /// After a guard has failed, the stepper runs up to the event that has cut the run short. If the
    /// cause is another, such as a border, it runs two trips.
    fn wait_for(&self, length: Value<'ir>) {
        let place = self.ask.terminator();
        self.wait.store_before(length.ty().integer(1u8), place);
        if let Some(builder) =
            length.as_instruction().map(|own| Builder { before: own.block().terminator() })
        {
            let is_long =
                builder.with_number(Binary::AtLeast, length, self.run.pace.least_trips.into());
            self.wait.store_before(
                builder.select(is_long, length.ty().integer(1u8), length),
                builder.before,
            );
        }
    }

    /// Joins the fast copy and the stepper, to one of which the guard of a run leads.
    pub fn connect(
        &mut self,
        versions: &Versions<'ir>,
        length: Value<'ir>,
        flags: FxHashMap<usize, StackSlot<'ir>>,
    ) -> Counter<'ir> {
        let (nest, stepper) = (self.nest, versions.copies[&self.nest.blocks[0]]);
        let latch = versions.copies[&nest.latch(nest.root)];
        redirect(latch, stepper, self.head);
        for (phi, (slot, _)) in stepper.phis().zip(&self.state) {
            slot.store_before(phi.input(latch), latch.terminator());
            phi.retain_incoming(|from| from != latch);
        }
        self.count_down(stepper);
        self.wait_for(length);
        self.back_off(versions.slow, stepper);
        let counter = self.count_trips(versions.fast, stepper, length);

        let mut flags = Vec::from_iter(flags);
        flags.sort_by_key(|&(place, _)| place);
        flags.iter().for_each(|&(place, flag)| self.keep_flag(flag, nest.blocks[place], versions));
        self.flags.extend(flags.into_iter().map(|(_, flag)| flag));
        counter
    }

    /// Turns its slots into phis, once nothing is built from what they hold any more.
    pub fn finish(self) {
        let state = self.state.into_iter().map(|(slot, _)| slot);
        let slots = Vec::from_iter(state.chain([self.wait, self.credit]).chain(self.flags));
        promotion::promote(self.nest.host, &Dominance::new(self.head.function()), &slots);
    }

    /// Goes straight to the stepper while there are trips to wait.
    fn count_down(&self, stepper: Block<'ir>) {
        let builder = Builder { before: self.head.terminator() };
        let wait = self.wait.load_before(builder.before).value();
        let left = builder.with_number(Binary::Subtract, wait, 1);
        self.wait.store_before(left, builder.before);
        self.head.set_branch(
            builder.with_number(Binary::AtLeastSigned, left, 0),
            stepper,
            self.ask,
        );
        self.head.set_branch_weights(1, 1);
        self.hand_over(self.head, stepper);
    }

    /// Pays for a guard that has failed and for the wait, or else gives up.
    fn back_off(&self, miss: Block<'ir>, stepper: Block<'ir>) {
        let builder = Builder { before: miss.terminator() };
        let [wait, credit] =
            [self.wait, self.credit].map(|slot| slot.load_before(builder.before).value());
        let price = builder.with_number(Binary::Add, wait, self.run.pace.price_of_miss.into());
        let left = builder.binary(Binary::Subtract, credit, price);
        self.credit.store_before(left, builder.before);
        miss.set_branch(builder.with_number(Binary::AtLeastSigned, left, 0), stepper, self.rest);
        miss.set_branch_weights(1, GIVE_UP_ODDS);
        self.hand_over(miss, self.rest);
    }

    /// Ends the fast copy after `length` trips. The old branch then says if the loop goes on.
    fn count_trips(
        &self,
        entry: Block<'ir>,
        stepper: Block<'ir>,
        length: Value<'ir>,
    ) -> Counter<'ir> {
        let (header, latch) = (self.nest.blocks[0], self.nest.latch(self.nest.root));
        let (old, stays_if) = (latch.terminator(), latch.successors().next() == Some(header));
        let done = old.start_block();
        done.value().name_after(header.value(), ".done");
        redirect(done, header, if self.run.needs_step { stepper } else { self.head });
        for ((phi, own), (slot, _)) in header.phis().zip(stepper.phis()).zip(&self.state) {
            match self.run.needs_step {
                true => own.add_incoming(phi.input(done), done),
                false => slot.store_before(phi.input(done), old),
            }
            phi.set_incoming_block(phi.uses_by_block()[&done].index(), latch);
        }
        let builder = Builder { before: old };
        let earned = builder.with_number(Binary::ShiftRight, length, EARNING_SHIFT);
        self.credit.store_before(
            builder.binary(Binary::Add, self.credit.load_before(old).value(), earned),
            old,
        );
        self.wait.store_before(length.ty().integer(0u8), old);

        let (builder, trip) =
            (Builder { before: latch.terminator() }, Phi::prepend(header, length.ty(), 2));
        trip.set_name(b"trip");
        let next = builder
            .plain(Binary::Add, trip.value(), length.ty().integer(1u8))
            .with_no_wrap(Sign::Signed);
        trip.add_incoming(length.ty().integer(0u8), entry);
        trip.add_incoming(next, latch);
        let goes_on = builder.plain(Binary::NotEqual, next, length);
        let stays =
            old.condition().map(|test| builder.with_number(Binary::Equal, test, stays_if.into()));
        latch.set_branch(
            stays.map_or(goes_on, |stays| builder.plain(Binary::And, stays, goes_on)),
            header,
            done,
        );
        latch.set_branch_weights(LIKELY_TRIPS, 1);
        done.move_loop_metadata_to(latch);
        latch.add_loop_tag(RUN);
        Counter { trip: trip.value(), goes_on, branch: latch.terminator(), end: old }
    }

    /// Sets a flag as the stepper gets to a block, and clears it where memory may be freed.
    fn keep_flag(&self, flag: StackSlot<'ir>, block: Block<'ir>, versions: &Versions<'ir>) {
        let set = |value: bool, block: Block<'ir>| {
            let place = block.first_insertion_point().expect("it ends in a branch or a call");
            flag.store_before(block.function().integer_type(1).integer(value), place);
        };
        flag.set_name(b"has.run");
        set(false, self.entry);
        set(true, versions.copies[&block]);
        self.run.freeing.iter().for_each(|block| set(false, versions.copies[block]));
    }

    /// Gives a header's phis the state of the round, on a new edge.
    fn hand_over(&self, from: Block<'ir>, header: Block<'ir>) {
        header.phis().zip(&self.state).for_each(|(phi, &(_, value))| phi.add_incoming(value, from));
    }
}

/// A longer loop can afford more.
fn first_credit<'ir>(run: &Run<'ir>, expander: &mut Expander<'_, '_, 'ir>) -> Value<'ir> {
    let (builder, lasts) = (expander.guard.builder(), run.lasts.as_ref());
    let number = |number: u64| builder.integer_type(64).integer(number);
    let Some((room, used)) = lasts.and_then(|lasts| lasts.room_and_use(expander.algebra)) else {
        return number(BLIND_CREDIT);
    };
    let unit = used.as_constant().unwrap_or(1) * i128::from(run.pace.trips_for_credit);
    let unit = u64::try_from(unit).unwrap_or(u64::MAX);
    let earned = builder.with_number(Binary::Divide, expander.wrapping(&room, 64), unit);
    builder.select(
        builder.with_number(Binary::Above, earned, MAX_CREDIT),
        number(MAX_CREDIT),
        earned,
    )
}

fn redirect<'ir>(from: Block<'ir>, old: Block<'ir>, new: Block<'ir>) {
    let index = from.successors().position(|to| to == old).expect("the edge exists");
    from.set_successor(index, new);
}
