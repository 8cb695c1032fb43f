; RUN: %opt -passes='print<ssa-ranges>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='ssa-essa,print<ssa-ranges>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,SIGMA
; RUN: %opt -passes='print<ssa-ranges;json>' -disable-output %s 2> %t.json
; RUN: %python -m json.tool --json-lines --compact %t.json | FileCheck %s --check-prefix=JSON

; CHECK-LABEL: Ranges of @counted:
; CHECK:   %i: i32 [0, 100], 7 bits
; SIGMA:   %i.sigma{{.*}}: i32 [0, 99], 7 bits
; CHECK:   %down: i32 signed [-49, 50] unsigned [0, 4294967295], 7 bits
; CHECK:   %next: i32 [1, 100], 7 bits
; JSON: {"function":"@counted","values":[{"name":"%i","width":32,"signed":[0,100],"unsigned":[0,100],"bits":7}
define i32 @counted() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 100
  br i1 %more, label %body, label %exit
body:
  %down = sub i32 50, %i
  %next = add i32 %i, 1
  br label %head
exit:
  ret i32 %i
}

; A bound that is another variable, and a loop that ends on inequality.
; CHECK-LABEL: Ranges of @nest:
; CHECK:   %i: i8 [0, 19]
; CHECK:   %j: i8 [0, 19]
; CHECK:   %j.next: i8 [1, 19]
define void @nest() {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i8 [ 0, %outer ], [ %j.next, %body ]
  %more = icmp ult i8 %j, %i
  br i1 %more, label %body, label %latch
body:
  %j.next = add i8 %j, 1
  br label %inner
latch:
  %i.next = add i8 %i, 1
  %done = icmp eq i8 %i.next, 20
  br i1 %done, label %exit, label %outer
exit:
  ret void
}

; CHECK-LABEL: Ranges of @wrapping:
; CHECK:   %wraps: i8 full
; CHECK:   %exact: i8 [0, 127]
; CHECK:   %maybe: i8 full
define void @wrapping(i1 %c) {
entry:
  br label %head
head:
  %wraps = phi i8 [ 0, %entry ], [ %a, %head ]
  %exact = phi i8 [ 0, %entry ], [ %b, %head ]
  %maybe = phi i8 [ undef, %entry ], [ 3, %head ]
  %a = add i8 %wraps, 1
  %b = add nsw i8 %exact, 1
  br label %head
}

; CHECK-LABEL: Ranges of @declared:
; CHECK:   %x: i128 [1, 4], 3 bits
; CHECK:   %loaded: i8 signed [-2, 1]
; CHECK:   %frozen: i8 full
; CHECK-NOT: %huge
; CHECK:   %cut: i8 full
define void @declared(i128 range(i128 1, 5) %x, ptr %p) {
  %loaded = load i8, ptr %p, !range !{i8 -2, i8 2}
  %frozen = freeze i8 %loaded
  %huge = load i256, ptr %p
  %cut = trunc i256 %huge to i8
  ret void
}
