; RUN: %opt -passes='print<ssa-regions>' -disable-output %s 2>&1 | FileCheck %s --strict-whitespace
; RUN: %opt -passes='print<ssa-regions;json>' -disable-output %s 2> %t.json
; RUN: %python -m json.tool --json-lines --compact %t.json | FileCheck %s --check-prefix=JSON
; RUN: rm -rf %t && mkdir %t && cd %t && %opt -passes=dot-ssa-regions -disable-output %s
; RUN: cat %t/ssa-regions.nested.dot %t/ssa-regions.odd*.dot | FileCheck %s --check-prefix=DOT

;      CHECK:Regions of @nested:
; CHECK-NEXT:  sequence
; CHECK-NEXT:    block %entry
; CHECK-NEXT:    while loop: preheader %entry, header %head, latch %join, exit %done
; CHECK-NEXT:      block %head
; CHECK-NEXT:      if: head %body, join %join
; CHECK-NEXT:        block %then
; CHECK-NEXT:      block %join
; CHECK-NEXT:    block %done
; JSON: "structured":true{{.*}}{"kind":"loop","form":"while","preheader":"%entry","header":"%head","latch":"%join","exit":"%done"
; DOT:      subgraph cluster_{{.*}} label="while"
; DOT-NEXT:   label="%head"
; DOT-NEXT:   subgraph cluster_{{.*}} label="if"
define void @nested(i1 %c) {
entry:
  br label %head
head:
  br i1 %c, label %body, label %done
body:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  br label %head
done:
  ret void
}

; CHECK:    do-while loop: preheader none, header %"a\22b"
; CHECK:  unstructured: %entry, %test{{$}}
; JSON: "structured":false{{.*}}"unstructured":["%entry","%test"]
; DOT: label="%entry", color=red
; DOT: label="%\"a\\22b\""
define void @"odd/../name"(i1 %c) {
entry:
  br i1 %c, label %"a\22b", label %test
test:
  br i1 %c, label %"a\22b", label %done
"a\22b":
  br i1 %c, label %"a\22b", label %then
then:
  br label %done
done:
  ret void
}
