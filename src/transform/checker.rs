//! Turns [claims](Claim) into assertions, which trap with the claim and its source line.
//!
//! It asks no analysis, and knows nothing of how a claim was found: it compares what the program
//! really computes and touches. Its own state is in stack slots, and it reads the program's memory
//! by volatile loads, so that no later pass can answer for it from the same wrong belief.

use rustc_hash::FxHashMap;

use crate::analysis::loops::claims::{Claim, Deferral, MemoryOperand, Separation};
use crate::llvm::{Binary, Builder, Function, Host, Instruction, Remark, StackSlot, Type, Value};

/// How many instructions above one without a line are asked for theirs.
const MAX_NEIGHBOURS: usize = 64;

/// The first and the last address of some bytes. There are none if the first is the greater.
#[derive(Clone, Copy)]
struct Bytes<T> {
    first: T,
    last: T,
}

/// Some accesses, and the instruction with which their loop is entered.
type Group<'ir> = (Instruction<'ir>, Vec<MemoryOperand<'ir>>);

struct Checker<'ir> {
    function: Function<'ir>,
    pass: &'static str,
    address_type: Type<'ir>,
    /// All that each group has touched since its loop was entered.
    hulls: FxHashMap<Group<'ir>, Bytes<StackSlot<'ir>>>,
}

/// Splits the blocks that hold the claims' instructions. The remark that counts them is at `place`.
pub fn assert_all<'ir>(host: Host<'ir>, place: Instruction<'ir>, claims: &[Claim<'ir>]) {
    let function = place.block().function();
    if host.wants_remarks(function) {
        let plural = if claims.len() == 1 { "" } else { "s" };
        let message = format!("checks {} claim{plural} at run time", claims.len());
        host.remark(Remark::passed("Checked", place, message));
    }
    let mut checker = Checker {
        function,
        pass: host.pass_name(),
        address_type: function.integer_type(8 * function.module().pointer_size()),
        hulls: FxHashMap::default(),
    };
    claims.iter().for_each(|claim| checker.assert_claim(claim));
}

impl<'ir> Checker<'ir> {
    fn assert_claim(&mut self, claim: &Claim<'ir>) {
        match *claim {
            Claim::Condition { branch, condition, value, premise } => {
                let builder = Builder { before: branch };
                let has = |condition: Value<'ir>, value: bool| {
                    builder.plain(Binary::Equal, builder.freeze(condition), self.truth(value))
                };
                let premise = premise.map_or(self.truth(true), |(test, value)| has(test, value));
                let test = implies(builder, premise, has(condition, value));
                self.assert(branch, branch, test, "this check passes");
            }
            Claim::SafeToLoad(load) => load.set_volatile(),
            Claim::Address { access, address } => {
                let own = access.address().expect("it is a load or a store");
                let test = Builder { before: access }.same_value(own, address);
                self.assert(access, access, test, "this access has one address on all trips");
            }
            Claim::Holds { load, value } => {
                let builder = Builder { before: load };
                let test = builder.same_value(read(builder, load.ty(), load.operand(0)), value);
                self.assert(load, load, test, "this load gives the value that is in a register");
            }
            Claim::Deferred(ref deferral) => self.assert_deferral(deferral),
            Claim::Apart(ref separation) => self.assert_separation(separation),
            Claim::Repeats { consumer, carried, distance } => {
                let before =
                    consumer.first_place_after().expect("a value that repeats ends no block");
                let test = Builder { before }.same_value(consumer.value(), carried);
                let claim = format!("this value repeats another at distance {distance}");
                self.assert(before, consumer, test, &claim);
            }
            Claim::Usual { instruction, value } => {
                let before = instruction.next().expect("a clamp ends no block");
                let test = Builder { before }.same_value(instruction.value(), value);
                self.assert(before, instruction, test, "this neither clamps nor wraps in a run");
            }
            Claim::Overwritten { entry, store, overwriter } => {
                let has_run = self.slot("has.run", self.truth(false), entry);
                let address = self.slot("address", store.operand(1).ty().poison(), entry);
                has_run.store_before(self.truth(true), store);
                address.store_before(store.operand(1), store);
                let builder = Builder { before: overwriter };
                let [has_run, address] =
                    [has_run, address].map(|slot| slot.load_before(overwriter).value());
                let is_same = builder.freeze(builder.same_value(address, overwriter.operand(1)));
                self.assert(
                    overwriter,
                    store,
                    implies(builder, has_run, is_same),
                    "the next trip overwrites this store",
                );
            }
            Claim::KeepsErrno(call) => self.assert_errno_is_kept(call),
        }
    }

    /// The write-backs go to a slot, which has to end up as the location does.
    fn assert_deferral(&self, deferral: &Deferral<'ir>) {
        let &Deferral { entry, first, address, .. } = deferral;
        let (is_written, written_back) = (
            self.slot("is.written", self.truth(false), entry),
            self.slot("written.back", first, entry),
        );
        deferral.stores.iter().for_each(|&store| is_written.store_before(self.truth(true), store));

        let is_comparable = |pointer: Value<'ir>| !pointer.ty().is_in_other_address_space();
        for &reader in &deferral.readers {
            if is_comparable(address) && is_comparable(reader.pointer()) {
                let (load, builder) = (reader.instruction, Builder { before: reader.instruction });
                let size = self.address_type.integer(deferral.stores[0].access_size());
                let (own, read) = (self.bytes_at(builder, address, size), self.bytes_of(reader));
                let is_dirty = is_written.load_before(load).value();
                let test = implies(builder, is_dirty, are_apart(builder, own, read));
                self.assert(load, load, test, "this reads no location that is kept in a register");
            }
        }
        for &(store, end) in &deferral.write_backs {
            written_back.store_before(store.operand(0), store);
            let test = is_written.load_before(store).value();
            self.assert(
                store,
                deferral.stores[0],
                test,
                "this store has run if the exit repeats it",
            );
            store.erase();

            // Memory that the loop has not written may not be there to read.
            let builder = Builder { before: end };
            let then = builder.branch_if(is_written.load_before(end).value());
            let left = read(then, first.ty(), address);
            let test = then.same_value(left, written_back.load_before(then.before).value());
            self.assert(
                then.before,
                deferral.stores[0],
                test,
                "the exit stores the last value of this store",
            );
        }
    }

    fn assert_separation(&mut self, separation: &Separation<'ir>) {
        let &Separation { entry, other, distances: [least, most], has_distances, .. } = separation;
        let hulls = [separation.own.clone(), vec![other]].map(|group| self.hull((entry, group)));
        for operand in separation.own.iter().chain([&other]) {
            let (access, builder) = (operand.instruction, Builder { before: operand.instruction });
            let [own, theirs] = hulls.map(|hull| hull.load_before(access));
            let is_allowed = |from, to| {
                let above_least = [from, least]
                    .iter()
                    .fold(to, |rest, &part| builder.plain(Binary::Subtract, rest, part));
                builder.plain(
                    Binary::AtLeast,
                    builder.plain(Binary::Subtract, most, least),
                    above_least,
                )
            };
            let premises = [has_distances, own.exist(builder), theirs.exist(builder)];
            let ends = [is_allowed(own.last, theirs.first), is_allowed(own.first, theirs.last)];
            let test = implies(builder, all(builder, premises), builder.freeze(all(builder, ends)));
            self.assert(
                access,
                other.instruction,
                test,
                "this access stays in the range that was tested",
            );
            let test = are_apart(builder, own, theirs);
            self.assert(
                access,
                other.instruction,
                test,
                "this access overlaps no other that was tested",
            );
        }
    }

    /// Clears `errno` for the call, and puts it back.
    fn assert_errno_is_kept(&self, call: Instruction<'ir>) {
        let (before, int) = (Builder { before: call }, self.function.integer_type(32));
        let Some(errno) = before.errno_address() else { return };
        let old = read(before, int, errno);
        before.store(int.integer(0u8), errno, 1);
        let after = Builder { before: call.next().expect("a call ends no block") };
        let is_clear = after.plain(Binary::Equal, read(after, int, errno), int.integer(0u8));
        after.store(old, errno, 1);
        self.assert(after.before, call, is_clear, "this call does not set errno");
    }

    /// Makes each access of a group widen the hull, just before it runs.
    fn hull(&mut self, group: Group<'ir>) -> Bytes<StackSlot<'ir>> {
        if let Some(&known) = self.hulls.get(&group) {
            return known;
        }
        let [first, last] =
            [u64::MAX, 0].map(|end| self.slot("hull", self.address_type.integer(end), group.0));
        let hull = Bytes { first, last };
        for &operand in &group.1 {
            let (access, builder) = (operand.instruction, Builder { before: operand.instruction });
            let (old, new) = (hull.load_before(access), self.bytes_of(operand));
            let lesser = |a, b| builder.plain_select(builder.plain(Binary::Above, a, b), b, a);
            let greater = |a, b| builder.plain_select(builder.plain(Binary::Above, a, b), a, b);
            first.store_before(lesser(old.first, new.first), access);
            last.store_before(greater(old.last, new.last), access);
        }
        *self.hulls.entry(group).or_insert(hull)
    }

    fn bytes_of(&self, operand: MemoryOperand<'ir>) -> Bytes<Value<'ir>> {
        let (access, builder) = (operand.instruction, Builder { before: operand.instruction });
        let size = match access.address() {
            Some(_) => self.address_type.integer(access.access_size()),
            None => builder.resize(access.operand(2), self.address_type),
        };
        self.bytes_at(builder, operand.pointer(), size)
    }

    fn bytes_at(
        &self,
        builder: Builder<'ir>,
        pointer: Value<'ir>,
        size: Value<'ir>,
    ) -> Bytes<Value<'ir>> {
        let number = |number: u64| self.address_type.integer(number);
        let first = builder.freeze(builder.resize(pointer, self.address_type));
        let last =
            builder.plain(Binary::Add, first, builder.plain(Binary::Subtract, size, number(1)));
        let is_empty = builder.plain(Binary::Equal, size, number(0));
        Bytes {
            first: builder.select(is_empty, number(u64::MAX), first),
            last: builder.select(is_empty, number(0), last),
        }
    }

    /// A slot that is set to `first` each time that `entry` runs.
    fn slot(&self, name: &str, first: Value<'ir>, entry: Instruction<'ir>) -> StackSlot<'ir> {
        let slot = StackSlot::prepend(self.function, first.ty());
        slot.set_name(name.as_bytes());
        slot.store_before(first, entry);
        slot
    }

    fn truth(&self, value: bool) -> Value<'ir> {
        self.function.integer_type(1).integer(value)
    }

    /// The claim is about `subject`, and is tested just before another instruction.
    fn assert(
        &self,
        before: Instruction<'ir>,
        subject: Instruction<'ir>,
        test: Value<'ir>,
        claim: &str,
    ) {
        let located = subject
            .and_those_before()
            .take(MAX_NEIGHBOURS)
            .find(|instruction| instruction.line() > 0);
        let line = located.map_or(String::new(), |instruction| {
            format!("{}:{}: ", instruction.file_name(), instruction.line())
        });
        let function = String::from_utf8_lossy(&self.function.value().name()).into_owned();
        let message =
            format!("{line}libssa: {} wrongly claims, in {function}, that {claim}\n", self.pass);
        Builder { before }.trap_unless(test, &message);
    }
}

impl<'ir> Bytes<StackSlot<'ir>> {
    fn load_before(self, place: Instruction<'ir>) -> Bytes<Value<'ir>> {
        let [first, last] = [self.first, self.last].map(|slot| slot.load_before(place).value());
        Bytes { first, last }
    }
}

impl<'ir> Bytes<Value<'ir>> {
    fn exist(self, builder: Builder<'ir>) -> Value<'ir> {
        builder.plain(Binary::AtLeast, self.last, self.first)
    }
}

fn are_apart<'ir>(builder: Builder<'ir>, a: Bytes<Value<'ir>>, b: Bytes<Value<'ir>>) -> Value<'ir> {
    let [above, below] = [(a, b), (b, a)]
        .map(|(upper, lower)| builder.plain(Binary::Above, upper.first, lower.last));
    builder.plain(Binary::Or, above, below)
}

fn read<'ir>(builder: Builder<'ir>, ty: Type<'ir>, address: Value<'ir>) -> Value<'ir> {
    let load = builder.load(ty, address, 1);
    load.set_volatile();
    load.value()
}

fn all<'ir>(builder: Builder<'ir>, tests: impl IntoIterator<Item = Value<'ir>>) -> Value<'ir> {
    let both = |a, b| builder.plain(Binary::And, a, b);
    tests.into_iter().reduce(both).expect("there is a test")
}

fn implies<'ir>(builder: Builder<'ir>, premise: Value<'ir>, test: Value<'ir>) -> Value<'ir> {
    match premise.as_integer() {
        Some(1) => test,
        _ => builder.plain(Binary::AtLeast, test, premise),
    }
}
