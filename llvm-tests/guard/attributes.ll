; Cost alone keeps the pass from small and cold functions. Nothing overrides a sanitizer.
; DEFINE: %{attribute} = nounwind
; DEFINE: %{pass} = ssa-guard
; DEFINE: %{remarks} = sed 's/^attributes .*/attributes #0 = { %{attribute} }/' %s | %opt -passes='%{pass}' \
; DEFINE:   -pass-remarks=ssa-guard -pass-remarks-missed=ssa-guard -disable-output 2>&1
; RUN: %{remarks} | FileCheck %s --check-prefix=GUARDED

; REDEFINE: %{attribute} = optsize
; RUN: %{remarks} | FileCheck %s --check-prefix=SMALL --implicit-check-not=kept
; REDEFINE: %{attribute} = minsize
; RUN: %{remarks} | FileCheck %s --check-prefix=SMALL --implicit-check-not=kept
; REDEFINE: %{attribute} = cold
; RUN: %{remarks} | FileCheck %s --check-prefix=SMALL --implicit-check-not=kept
; REDEFINE: %{pass} = ssa-guard<force>
; RUN: %{remarks} | FileCheck %s --check-prefix=GUARDED

; REDEFINE: %{attribute} = sanitize_address
; RUN: %{remarks} | FileCheck %s --check-prefix=SANITIZED --implicit-check-not=kept
; REDEFINE: %{attribute} = sanitize_hwaddress
; RUN: %{remarks} | FileCheck %s --check-prefix=SANITIZED --implicit-check-not=kept
; REDEFINE: %{attribute} = sanitize_memory
; RUN: %{remarks} | FileCheck %s --check-prefix=SANITIZED --implicit-check-not=kept
; REDEFINE: %{attribute} = sanitize_memtag
; RUN: %{remarks} | FileCheck %s --check-prefix=SANITIZED --implicit-check-not=kept
; REDEFINE: %{attribute} = sanitize_thread
; RUN: %{remarks} | FileCheck %s --check-prefix=SANITIZED --implicit-check-not=kept

; GUARDED:   kept 1 value in a register
; SMALL:     loop not studied: its function is cold, or optimised for size
; SANITIZED: loop not studied: a sanitizer checks its accesses
define void @sum(ptr %total, ptr %a, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %total
  %new = add i32 %old, %x
  store i32 %new, ptr %total
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

attributes #0 = { nounwind }
