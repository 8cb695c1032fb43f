; RUN: %opt -passes='ssa-sroa<check>' -S %s | FileCheck %s
target datalayout = "e-ni:1-n64"

; The phi merges both halves, and only one is read afterwards.
; CHECK-LABEL: @halves_of_a_double(
; CHECK:         freeze i32 %low
; CHECK:         freeze i32 %high
; CHECK:         phi double
define i32 @halves_of_a_double(i1 %c, double %d, i32 %low, i32 %high) {
entry:
  %a = alloca double
  store double %d, ptr %a
  br i1 %c, label %halves, label %join
halves:
  store i32 %low, ptr %a
  %a.4 = getelementptr i8, ptr %a, i64 4
  store i32 %high, ptr %a.4
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}

; What the target held may be poison, and must not show through.
; CHECK-LABEL: @copied_out_field_by_field(
; CHECK-NEXT:    store i32 %x, ptr %to
; CHECK-NEXT:    getelementptr inbounds i8, ptr %to, i64 4
; CHECK-NEXT:    store i32 undef
; CHECK-NEXT:    ret void
define void @copied_out_field_by_field(ptr %to, i32 %x) {
  %a = alloca i64
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @pointer_through_integers(
; CHECK-NOT:     ptrtoint
; CHECK:         [[V:%.*]] = phi ptr [ %p, %entry ], [ %q, %other ]
; CHECK-NEXT:    store ptr [[V]], ptr %to
define void @pointer_through_integers(i1 %c, ptr %p, ptr %q, ptr %to) {
entry:
  %a = alloca ptr
  %b = alloca i64
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  br i1 %c, label %other, label %join
other:
  store ptr %q, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  br label %join
join:
  %bits = load i64, ptr %b
  store i64 %bits, ptr %to
  ret void
}

; CHECK-LABEL: @declared_pointer(
; CHECK-NEXT:    [[V:%.*]] = load ptr, ptr %from
; CHECK-NEXT:    store ptr [[V]], ptr %to
define void @declared_pointer(ptr %from, ptr %to) {
  %a = alloca { ptr }
  %b = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %b, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @non_integral(
; CHECK-NEXT:    %a = alloca ptr addrspace(1)
define i64 @non_integral(ptr addrspace(1) %p) {
  %a = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %a
  %v = load i64, ptr %a
  ret i64 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
