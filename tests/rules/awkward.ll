; Valid IR that front ends seldom write. Each function has a loop and a tested value, so that
; every pass finds something to do.

declare i32 @personality(...)
declare i32 @work(i32)
declare void @use(...)
declare void @together() convergent
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()

define i32 @phis_without_inputs(i1 %c) {
entry:
  %p = phi i32
  %v = phi <4 x i32>
  %q = phi ptr
  %slot = alloca i32
  br label %loop
loop:
  %w = phi <4 x i32> [ %v, %entry ], [ %w, %loop ]
  %i = phi i32 [ %p, %entry ], [ %next, %loop ]
  store i32 %p, ptr %slot
  %next = add i32 %i, 1
  %t = icmp slt i32 %next, %p
  br i1 %t, label %loop, label %done
done:
  %e = extractelement <4 x i32> %w, i32 0
  store i32 %e, ptr %q
  %r = load i32, ptr %slot
  ret i32 %r
dead:
  %d = phi i32
  %self = add i32 %self, %d
  store i32 %self, ptr %slot
  br label %dead.loop
dead.loop:
  %again = phi <2 x i8> [ %again, %dead.loop ], [ undef, %dead ]
  br i1 %c, label %dead.loop, label %dead.exit
dead.exit:
  ret i32 %p
}

define i32 @duplicate_edges_into_two_entries(i32 %x) {
  switch i32 %x, label %a [ i32 0, label %b  i32 1, label %b  i32 2, label %a ]
a:
  %i = phi i32 [ %x, %0 ], [ %x, %0 ], [ %k, %b ], [ %k, %b ]
  %small = icmp ult i32 %i, 9
  br i1 %small, label %b, label %b
b:
  %j = phi i32 [ 1, %0 ], [ 1, %0 ], [ %i, %a ], [ %i, %a ]
  %k = call i32 @work(i32 %j)
  switch i32 %k, label %done [ i32 0, label %a  i32 1, label %a ]
done:
  ret i32 %j
}

define i32 @jumps_of_all_kinds(i32 %x, ptr %to) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %asm, %jump ], [ %invoked, %call ], [ %asm, %pad ]
  %asm = callbr i32 asm "", "=r,!i"() to label %jump [label %call]
jump:
  indirectbr ptr %to, [label %loop, label %done, label %call]
call:
  %invoked = invoke i32 @work(i32 %i) to label %loop unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %small = icmp ult i32 %i, 9
  br i1 %small, label %loop, label %done
done:
  ret i32 %i
}

declare i32 @__CxxFrameHandler3(...)

define i32 @funclets(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %held, %catch ]
  %first = invoke i32 @work(i32 %i) to label %second unwind label %dispatch
second:
  %small = icmp ult i32 %first, 9
  invoke void (...) @use(i1 %small) to label %done unwind label %dispatch
dispatch:
  %held = phi i32 [ %i, %loop ], [ %first, %second ]
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %loop
done:
  ret i32 %first
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @statepoint(ptr addrspace(1) %p, ptr %f) gc "statepoint-example"
    personality ptr @personality {
entry:
  br label %loop
loop:
  %old = phi ptr addrspace(1) [ %p, %entry ], [ %new, %back ]
  %point = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) %f, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %old) ] to label %back unwind label %pad
back:
  %new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0)
  br label %loop
pad:
  %caught = landingpad token cleanup
  %last = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %caught, i32 0, i32 0)
  ret ptr addrspace(1) %last
}

define void @tokens(i32 %n) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  call void @together() [ "convergencectrl"(token %inner) ]
  ret void
}

define void @types(ptr addrspace(3) %p, target("spirv.Event") %event, i777 %n) {
entry:
  %slot = alloca <vscale x 4 x i32>
  br label %loop
loop:
  %i = phi i777 [ 0, %entry ], [ %next, %loop ]
  %scalable = phi <vscale x 4 x i32> [ zeroinitializer, %entry ], [ %loaded, %loop ]
  %opaque = phi target("spirv.Event") [ poison, %entry ], [ %event, %loop ]
  %empty = phi {} [ undef, %entry ], [ zeroinitializer, %loop ]
  %at = phi ptr addrspace(3) [ %p, %entry ], [ %after, %loop ]
  %after = getelementptr <vscale x 4 x i32>, ptr addrspace(3) %at, i32 1
  %loaded = load <vscale x 4 x i32>, ptr addrspace(3) %after
  store <vscale x 4 x i32> %scalable, ptr %slot
  %next = add i777 %i, 1
  %more = icmp ult i777 %next, %n
  br i1 %more, label %loop, label %done
done:
  %last = load <vscale x 4 x i32>, ptr %slot
  call void (...) @use(<vscale x 4 x i32> %last, target("spirv.Event") %opaque, {} %empty, i777 %i)
  ret void
}

define i32 @0(i32 %0) {
  br label %2
2:
  %3 = call i32 @work(i32 %0)
  %4 = icmp slt i32 %3, %0
  br i1 %4, label %2, label %5
5:
  %6 = icmp eq i32 %3, 0
  br i1 %6, label %7, label %9
7:
  %8 = musttail call i32 @work(i32 %3)
  ret i32 %8
9:
  ret i32 %3
}

define i32 @"\22];x[label=<b>/../\5C\0A\FF"(ptr %"\22}|{<\FE") {
"\22\0A}":
  %"a\22\5C" = alloca ptr
  store ptr %"\22}|{<\FE", ptr %"a\22\5C"
  call void (...) @use(ptr %"a\22\5C")
  br label %"&<\5Cl\01x"
"&<\5Cl\01x":
  %"\22\FF" = load i32, ptr %"\22}|{<\FE"
  %"\5C" = icmp slt i32 %"\22\FF", 0
  br i1 %"\5C", label %"&<\5Cl\01x", label %"\22;"
"\22;":
  ret i32 %"\22\FF"
}
