//! The checker of `ssa-sroa`, on rewrites that are right and on the same with a planted fault.

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use ssa::llvm::{Function, Module, Opcode, Value};

const PARAMETERS: &str = "i1 %c, i8 %b, i16 %x, i16 %y, ptr %p, ptr %q";

/// An instruction stays if its name does. Those without a result stay in their order, but for the
/// stores and intrinsics, which are taken to be new.
fn check(layout: &str, before: &str, after: &str) -> Result<(), String> {
    let source = format!(
        "target datalayout = \"{layout}\"
         declare void @use(...)
         define void @before({PARAMETERS}) {{ entry: {before} \n ret void }}
         define void @after({PARAMETERS}) {{ entry: {after} \n ret void }}
         !0 = !{{}}\0"
    );
    let context = Context::create();
    let buffer = MemoryBuffer::create_from_memory_range_copy(source.as_bytes(), "test");
    let mut module = context.create_module_from_ir(buffer).unwrap();
    module.verify().unwrap();
    let [before, after] = Vec::from_iter(Module::new(&mut module).functions())[..] else {
        panic!()
    };

    let mut candidates = staying(after);
    let pair = |old: Value<'_>| {
        let index = candidates.iter().position(|new| new.name() == old.name())?;
        Some(candidates.remove(index))
    };
    let olds = staying(before);
    let kept = olds.iter().zip(olds.iter().copied().map(pair));
    let kept = Vec::from_iter(kept.filter_map(|(&old, new)| Some((old, new?))));
    ssa::verify_rewrite(before, after, &kept)
}

fn staying(function: Function<'_>) -> Vec<Value<'_>> {
    let instructions = function
        .instructions()
        .filter(|it| it.opcode() != Opcode::Store && !it.spell().contains("@llvm."));
    function.arguments().chain(instructions.map(|it| it.value())).collect()
}

/// `after` must pass. Each fault replaces a text in it, and must then fail with the given words.
#[track_caller]
fn case(layout: &str, before: &str, after: &str, faults: &[(&str, &str, &str)]) {
    assert_eq!(check(layout, before, after), Ok(()));
    for (right, wrong, words) in faults {
        assert!(after.contains(right), "{right}");
        let message = check(layout, before, &after.replace(right, wrong)).expect_err(wrong);
        assert!(message.contains(words), "{wrong}: {message}");
    }
}

#[test]
fn offsets_and_byte_order() {
    let before = "%a = alloca i16
        store i16 %x, ptr %a
        %at = getelementptr i8, ptr %a, i64 1
        %v = load i8, ptr %at
        call void (...) @use(i8 %v)";
    let after = "%s = lshr i16 %x, 8
        %t = trunc i16 %s to i8
        call void (...) @use(i8 %t)";
    let words = "operand 0 of 'call void (...) @use(i8 %t)' is 0x";
    case("e", before, after, &[("%x, 8", "%x, 7", words), ("%x, 8", "%x, 0", words)]);
    case("E", before, &after.replace("%x, 8", "%x, 0"), &[("%x, 0", "%x, 8", words)]);

    let lanes = "%s = bitcast i16 %x to <2 x i8>
        %t = extractelement <2 x i8> %s, i32 1
        call void (...) @use(i8 %t)";
    for layout in ["e", "E"] {
        case(layout, before, lanes, &[("i32 1", "i32 0", words)]);
    }
}

#[test]
fn poison_must_not_spoil_its_neighbours() {
    let before = "%a = alloca i32
        %at = getelementptr i8, ptr %a, i64 2
        store i16 %x, ptr %a
        store i16 %y, ptr %at
        %v = load i16, ptr %a
        call void (...) @use(i16 %v)";
    let after = "%fx = freeze i16 %x
        %fy = freeze i16 %y
        %low = zext i16 %fx to i32
        %wide = zext i16 %fy to i32
        %high = shl i32 %wide, 16
        %both = or i32 %low, %high
        %t = trunc i32 %both to i16
        call void (...) @use(i16 %t)";
    case("e", before, after, &[("zext i16 %fy", "zext i16 %y", "is 0xpppp")]);
}

#[test]
fn unwritten_memory_is_undef() {
    let before = "%a = alloca i8
        %v = load i8, ptr %a
        call void (...) @use(i8 %v)";
    let faults = [("undef", "poison", "is 0xpp, but was 0xuu")];
    case("e", before, "call void (...) @use(i8 undef)", &faults);

    let failure = "store i1 true, ptr poison\n call void (...) @use(i8 poison)";
    assert_eq!(check("e", &before.replace("ptr %a", "ptr %a, !noundef !0"), failure), Ok(()));
    assert!(check("e", before, failure).unwrap_err().contains("has undefined behaviour"));
}

#[test]
fn copies_out_need_all_but_undef_bytes() {
    let before = "%a = alloca [8 x i8]
        call void @llvm.memset.p0.i64(ptr %a, i8 %b, i64 4, i1 false)
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 8, i1 false)";
    let after = "%z = zext i8 %b to i32
        %splat = mul i32 %z, 16843009
        store i32 %splat, ptr %p";
    let words = "at 'ret void', a byte outside the allocas is";
    let faults = [
        ("store i32 %splat, ptr %p", "", words),
        ("16843009", "65793", words),
        ("ptr %p", "ptr %p\n store i8 0, ptr %q", words),
    ];
    case("e", before, after, &faults);
}

#[test]
fn an_alloca_that_escapes_is_seen_and_changed() {
    let body = "%a = alloca i16
        store i16 %x, ptr %a
        call void (...) @use(ptr %a)
        %v = load i16, ptr %a
        call void (...) @use(i16 %v)";
    let faults = [
        ("store i16 %x, ptr %a", "", "byte 0 of '%a = alloca"),
        ("@use(i16 %v)", "@use(i16 %x)", "operand 0"),
    ];
    case("e", body, body, &faults);
}

#[test]
fn phi_inputs() {
    let before = "%a = alloca i16
        store i16 %x, ptr %a
        br label %loop
      loop:
        %v = load i16, ptr %a
        %next = add i16 %v, 1
        store i16 %next, ptr %a
        br i1 %c, label %loop, label %exit
      exit:";
    let after = "br label %loop
      loop:
        %phi = phi i16 [ %x, %entry ], [ %next, %loop ]
        %next = add i16 %phi, 1
        br i1 %c, label %loop, label %exit
      exit:";
    let words = "operand 0 of '%next = add";
    case("e", before, after, &[("[ %next,", "[ %phi,", words), ("[ %x,", "[ %y,", words)]);
}

#[test]
fn stores_through_a_select() {
    let before = "%a = alloca i16
        %other = alloca i16
        store i16 %x, ptr %a
        %chosen = select i1 %c, ptr %a, ptr %other
        store i16 %y, ptr %chosen
        %v = load i16, ptr %a
        call void (...) @use(i16 %v)";
    let after = "%s = select i1 %c, i16 %y, i16 %x\n call void (...) @use(i16 %s)";
    case("e", before, after, &[("%y, i16 %x", "%x, i16 %y", "operand 0")]);
}

#[test]
fn pointers_keep_their_provenance() {
    let before = "%a = alloca ptr
        store ptr %p, ptr %a
        %v = load ptr, ptr %a
        %read = load i8, ptr %v
        call void (...) @use(ptr %v)";
    let after = "%number = ptrtoint ptr %p to i64
        %bare = inttoptr i64 %number to ptr
        %read = load i8, ptr %p
        call void (...) @use(ptr %p)";
    let faults = [
        ("i8, ptr %p", "i8, ptr %bare", "the address of '%read = load"),
        ("@use(ptr %p)", "@use(ptr %bare)", "has lost its provenance"),
    ];
    case("e", before, after, &faults);
}

#[test]
fn a_move_reads_before_it_writes() {
    let before = "%a = alloca [3 x i8]
        %one = getelementptr i8, ptr %a, i64 1
        %two = getelementptr i8, ptr %a, i64 2
        store i8 10, ptr %a
        store i8 11, ptr %one
        call void @llvm.memmove.p0.p0.i64(ptr %one, ptr %a, i64 2, i1 false)
        %v = load i8, ptr %two
        call void (...) @use(i8 %v)";
    case("e", before, "call void (...) @use(i8 11)", &[("11", "10", "is 0x0a, but was 0x0b")]);
}

#[test]
fn a_copy_in_cannot_wait_past_a_call() {
    let before = "%a = alloca i16
        call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 2, i1 false)
        call void (...) @use()
        %v = load i16, ptr %a
        call void (...) @use(i16 %v)";
    let after = "%early = load i16, ptr %p
        call void (...) @use()
        %late = load i16, ptr %p
        call void (...) @use(i16 %early)";
    case("e", before, after, &[("i16 %early", "i16 %late", "operand 0")]);
}

#[test]
fn loads_through_a_phi() {
    let before = "%a = alloca i16
        store i16 %x, ptr %a
        br i1 %c, label %then, label %join
      then:
        br label %join
      join:
        %chosen = phi ptr [ %a, %then ], [ %p, %entry ]
        %v = load i16, ptr %chosen
        call void (...) @use(i16 %v)";
    let after = "br i1 %c, label %then, label %join
      then:
        br label %join
      join:
        %tag = phi i8 [ 1, %then ], [ 0, %entry ]
        %is_local = icmp eq i8 %tag, 1
        %other = load i16, ptr %p
        %s = select i1 %is_local, i16 %x, i16 %other
        call void (...) @use(i16 %s)";
    case("e", before, after, &[("[ 0,", "[ 1,", "operand 0"), ("ptr %p", "ptr %q", "operand 0")]);
}

#[test]
fn types_without_a_fixed_size() {
    let pair = "{ <vscale x 2 x i32>, <vscale x 2 x i1> }";
    let body = format!(
        "%a = alloca <vscale x 2 x i32>
         %v = load <vscale x 2 x i32>, ptr %p
         %pair = insertvalue {pair} poison, <vscale x 2 x i32> %v, 0
         %first = extractvalue {pair} %pair, 0
         store <vscale x 2 x i32> %first, ptr %a
         call void (...) @use(ptr %a)"
    );
    case("e", &body, &body, &[("%first, ptr", "%v, ptr", "of '%a = alloca")]);
}
