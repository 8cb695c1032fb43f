; RUN: %opt -passes='ssa-structurize<flow>' -S %s | FileCheck %s

declare i32 @get()

; The lanes that wait for %skip keep %old in the phi that has %new, so %done needs none.
; CHECK:      dispatch:
; CHECK:      [[BOTH:%carried[0-9]*]] = phi i32 {{.*}}%old
; CHECK:      done:
; CHECK-NEXT:   ret i32 [[BOTH]]
define i32 @one_register(i1 %a, i1 %b, i1 %c, i32 %old) {
entry:
  br i1 %a, label %skip, label %test
test:
  br i1 %b, label %skip, label %change
change:
  br i1 %c, label %fetch, label %done
fetch:
  %new = call i32 @get()
  br label %done
skip:
  call i32 @get()
  br label %done
done:
  %value = phi i32 [ %old, %skip ], [ %old, %change ], [ %new, %fetch ]
  ret i32 %value
}

; The program's own phi would turn a NaN into poison.
; CHECK-LABEL: @promise(
; CHECK: %result = phi float [ %x, %yes ]
define float @promise(float %x, i1 %a, i1 %b) {
entry:
  br i1 %a, label %check, label %gate
check:
  br i1 %b, label %gate, label %dead
dead:
  call i32 @get()
  unreachable
gate:
  %go = phi i1 [ true, %check ], [ false, %entry ]
  %number = phi nnan float [ %x, %check ], [ 1.0, %entry ]
  br i1 %go, label %yes, label %done
yes:
  call i32 @get()
  br label %done
done:
  %result = phi float [ %x, %yes ], [ %number, %gate ]
  ret float %result
}

; CHECK-LABEL: @unsized(
define target("handle") @unsized(i1 %c, target("handle") %a, target("handle") %b) {
entry:
  br i1 %c, label %arm, label %done
arm:
  br label %done
done:
  %result = phi target("handle") [ %a, %entry ], [ %b, %arm ]
  ret target("handle") %result
}
