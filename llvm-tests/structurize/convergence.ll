; RUN: %opt -passes='ssa-structurize<strict>,verify<ssa-structured>' -S %s | FileCheck %s
; RUN: %opt -passes='ssa-structurize<flow;strict>,verify<ssa-structured>' -disable-output %s
; RUN: %opt -passes='ssa-structurize<skip-uniform;strict>' -S %s | FileCheck %s --check-prefix=SKIP

target triple = "amdgcn-amd-amdhsa"

declare i1 @test()
declare void @meet() convergent
declare void @abort() noreturn

; Lanes that leave on different trips meet at the call, so it stays outside the loop.
; CHECK-LABEL: @without_tokens(
; CHECK: br i1 %stay, label %head, label %dispatch
; CHECK: dispatch:
; CHECK: br i1 %{{.*}}, label %found, label %done
define void @without_tokens(i1 %a, i1 %b) convergent {
entry:
  br label %head
head:
  br i1 %a, label %body, label %done
body:
  br i1 %b, label %head, label %found
found:
  call void @meet()
  br label %done
done:
  ret void
}

; Here only the lanes of one trip meet, so the call moves into the loop.
; CHECK-LABEL: @with_tokens(
; CHECK:      call void @meet()
; CHECK-NEXT: br label %latch
define void @with_tokens(i1 %a, i1 %b) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  br i1 %a, label %body, label %done
body:
  br i1 %b, label %head, label %found
found:
  call void @meet() [ "convergencectrl"(token %trip) ]
  br label %done
done:
  ret void
}

; What moves into the loop defines a token too, which an endless loop uses.
; CHECK-LABEL: @chain(
define void @chain(i1 %a, i1 %b) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  br i1 %a, label %head, label %left
left:
  %some = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %trip) ]
  br i1 %b, label %left, label %forever
forever:
  %turn = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %some) ]
  br label %forever
}

; If %fail went on to %step, %after would become part of the loop.
; CHECK-LABEL: @shared_dead_end(
; CHECK:      call void @abort()
; CHECK-NEXT: br label %exit
define void @shared_dead_end(i1 %a, i1 %b, i1 %c, i1 %d) convergent {
entry:
  br label %head
head:
  br i1 %a, label %check, label %step
check:
  br i1 %b, label %fail, label %test
test:
  br i1 %c, label %step, label %after
step:
  br label %head
after:
  call void @meet()
  br i1 %d, label %fail, label %done
fail:
  call void @abort()
  unreachable
done:
  ret void
}

; Only one of the back edges is divergent, and the loop stays one loop.
; SKIP-LABEL: @two_back_edges(
; SKIP:      head: {{.*}}preds = %{{latch, %entry|entry, %latch}}{{$}}
define void @two_back_edges(i1 inreg %a, i1 %b, i1 inreg %c) convergent {
entry:
  br i1 %a, label %head, label %done
head:
  call void @meet()
  br i1 %b, label %head, label %again
again:
  br i1 %c, label %head, label %done
done:
  ret void
}

; Only the first call belongs to the loop.
; CHECK-LABEL: @two_tokens(
; CHECK:      call void @meet() [ "convergencectrl"(token %trip) ]
; CHECK:      br i1 %stay, label %head
; CHECK:      call void @meet() [ "convergencectrl"(token %all) ]
define void @two_tokens(i1 %a, i1 %b) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  br i1 %a, label %out, label %again
again:
  br i1 %b, label %head, label %done
out:
  call void @meet() [ "convergencectrl"(token %trip) ]
  call void @meet() [ "convergencectrl"(token %all) ]
  br label %done
done:
  ret void
}

; What -O2 leaves of `do { ... } while (false)`. Neither arm could follow the other with that token.
; CHECK-LABEL: @idle_token(
; CHECK-NOT: convergence.loop
; CHECK: ret void
define void @idle_token(i1 %a) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %body
body:
  %once = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  br i1 %a, label %left, label %right
left:
  call void @meet() [ "convergencectrl"(token %once) ]
  call void @meet() [ "convergencectrl"(token %all) ]
  ret void
right:
  call void @meet() [ "convergencectrl"(token %once) ]
  call void @meet() [ "convergencectrl"(token %all) ]
  ret void
}
