; What cannot be promoted stays, in one alloca, and a remark says why.
; RUN: %opt -passes='ssa-sroa<check>' -pass-remarks=ssa-sroa -pass-remarks-missed=ssa-sroa -S %s 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t
target datalayout = "e-n64"

; REMARK: promoted %a, as 1 slice
; REMARK: 96 bytes of %a stay in memory: they are only copied
; CHECK-LABEL: @header_and_payload(
; CHECK-NEXT:    %a = alloca [96 x i8], align 4
; CHECK-NEXT:    call void @llvm.lifetime.start.p0({{(i64 96, )?}}ptr %a)
; CHECK:         call void @llvm.memcpy{{.*}}(ptr align 4 %a, ptr align 4 %{{.*}}, i64 96,
; CHECK-NEXT:    store i32 7, ptr %to
; CHECK:         call void @llvm.memcpy{{.*}}(ptr align 1 %{{.*}}, ptr align 4 %a, i64 96,
define void @header_and_payload(ptr %from, ptr %to) {
  %a = alloca [100 x i8], align 8
  call void @llvm.lifetime.start.p0(i64 100, ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 8 %from, i64 100, i1 false)
  store i32 7, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 100, i1 false)
  ret void
}

; REMARK: 4 bytes of %a stay in memory: an access is volatile
; CHECK-LABEL: @one_volatile_field(
; CHECK-NEXT:    %a = alloca [4 x i8], align 4
; CHECK-NEXT:    store volatile i32 %x, ptr %a, align 4
; CHECK-NEXT:    ret i32 %x
define i32 @one_volatile_field(i32 %x) {
  %a = alloca { i32, i32 }, align 4
  store i32 %x, ptr %a
  %a.4 = getelementptr i8, ptr %a, i64 4
  store volatile i32 %x, ptr %a.4
  %v = load i32, ptr %a
  ret i32 %v
}

; REMARK: %passed is not promoted: its address is passed to a call
; REMARK: %indexed is not promoted: it is indexed by a variable
; REMARK: %overrun is not promoted: an access is out of its bounds
; REMARK: %dynamic is not promoted: it is not in the entry block, or its size varies
; CHECK-LABEL: @obstacles(
; CHECK-COUNT-4: alloca
define void @obstacles(i64 %n) {
  %passed = alloca i32
  %indexed = alloca [4 x i32]
  %overrun = alloca i32
  %dynamic = alloca i8, i64 %n
  call void @use(ptr %passed)
  %element = getelementptr i32, ptr %indexed, i64 %n
  store i32 0, ptr %element
  store i64 0, ptr %overrun
  ret void
}

; The copy may be longer than the least size of its source.
; CHECK-LABEL: @scalable_source(
; CHECK-NEXT:    alloca <vscale x 4 x i32>
; CHECK-NEXT:    alloca [64 x i8]
; CHECK:         load i32
define i32 @scalable_source(i64 %n) {
  %vector = alloca <vscale x 4 x i32>
  %bytes = alloca [64 x i8]
  call void @use(ptr %vector)
  %field = getelementptr i8, ptr %bytes, i64 20
  store i32 0, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %vector, i64 %n, i1 false)
  %v = load i32, ptr %field
  ret i32 %v
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
