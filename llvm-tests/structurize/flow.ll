; RUN: %opt -passes='ssa-structurize<flow>,verify<ssa-structured;do-while;no-switch>' -S %s -o %t
; RUN: FileCheck %s --check-prefixes=CHECK,ALL < %t
; RUN: %opt -passes='ssa-structurize<flow;skip-uniform>' -S %s | FileCheck %s --check-prefixes=CHECK,SKIP
; RUN: not %opt -passes='ssa-structurize<flow;while>' -S %s 2>&1 | FileCheck %s --check-prefix=WHILE
; WHILE: flow needs do-while loops

; LLVM's structurizer adds only empty blocks to that.
; RUN: %opt -passes=structurizecfg -S %t | grep -cE 'br i1| phi ' > %t.after
; RUN: grep -cE 'br i1| phi ' %t | diff - %t.after

target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @use(i32)

; CHECK-LABEL: @both_arms(
; CHECK:      br i1 %low, label %then, label %turn
; CHECK:      [[ELSE:%else.*]] = phi i1 [ true, %entry ], [ false, %then ]
; CHECK-NEXT: br i1 [[ELSE]], label %else, label %done
define amdgpu_kernel void @both_arms() {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %then, label %else
then:
  call void @use(i32 1)
  br label %done
else:
  call void @use(i32 2)
  br label %done
done:
  ret void
}

; The switch is uniform, and the loop's first exit is not.
; CHECK-LABEL: @search(
; ALL-NOT: switch
; SKIP:    switch i32 %mode, label %loop
; CHECK:   br i1 %found, label %step, label %latch
; CHECK:   br i1 %{{[0-9]+}}, label %{{join|done}}, label %loop
define amdgpu_kernel void @search(ptr addrspace(1) %table, i32 %mode) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  switch i32 %mode, label %loop [ i32 0, label %done
                                  i32 1, label %slow ]
slow:
  call void @use(i32 0)
  br label %start
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %start ], [ %next, %step ]
  %place = getelementptr i32, ptr addrspace(1) %table, i32 %i
  %entry.i = load i32, ptr addrspace(1) %place
  %found = icmp eq i32 %entry.i, %lane
  br i1 %found, label %done, label %step
step:
  %next = add i32 %i, 1
  store i32 %lane, ptr addrspace(1) %place
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
