; RUN: %opt -passes='ssa-reuse<force>' -S %s | FileCheck %s
; RUN: %opt -passes='print<ssa-reuse-chains;force>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=CHAINS

; The source moves above the first user, and later code gets the value of whichever version ran.
; CHECK-LABEL: @versioned(
; CHECK:         br i1 {{%.*}}, label %loop.entry, label %loop.copy.entry
; CHECK:       loop.entry:
; CHECK:         %old.square.first = mul
; CHECK:       loop:
; CHECK-NEXT:    %old.square.carried = phi i32 [ %old.square.first, %loop.entry ], [ %new.square, %loop ]
; CHECK-NOT:     %old = load
; CHECK:         %new.square = mul
; CHECK-NEXT:    %early = xor i32 %old.square.carried, 5
; CHECK:       exit:
; CHECK-NEXT:    phi i32 [ %old.square.carried, %loop ], [ %old.square.copy, %loop.copy ]

; CHAINS:      Reuse chains for @versioned:
; CHAINS-NEXT:   loop %loop
; CHAINS-NEXT:     chain %i <- %next, distance 1
; CHAINS:          %old repeats %new at distance 1{{$}}
; CHAINS-NEXT:     %old.square repeats %new.square at distance 1: carried
; CHAINS-NEXT:     decision: reuse; about {{.*}}, behind a run-time check
define i32 @versioned(ptr %out, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %a, i64 %i
  %old = load i32, ptr %here
  %old.square = mul i32 %old, %old
  %early = xor i32 %old.square, 5
  %next = add i64 %i, 1
  %ahead = getelementptr i32, ptr %a, i64 %next
  %new = load i32, ptr %ahead
  %new.square = mul i32 %new, %new
  %sum = add i32 %early, %new.square
  %slot = getelementptr i32, ptr %out, i64 %i
  store i32 %sum, ptr %slot
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %old.square
}

; Phis in a cycle end in no instruction, and a constant on the back edge repeats nothing.
; CHAINS:      Reuse chains for @odd_phis:
; CHAINS-NOT:    chain %
; CHAINS:        decision:
define void @odd_phis(ptr %out) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %y = phi i32 [ 2, %entry ], [ %x, %loop ]
  %first = phi i32 [ 1, %entry ], [ 0, %loop ]
  %sum = add i32 %x, %first
  store volatile i32 %sum, ptr %out
  br label %loop
}
