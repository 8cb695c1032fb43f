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
