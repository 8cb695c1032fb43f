; RUN: %opt -passes='ssa-sroa<check>' -S %s | FileCheck %s
target datalayout = "e-ni:1-n64"

; The phi merges both halves, and only one is read afterwards.
; CHECK-LABEL: @halves_of_a_double(
; CHECK:         freeze i32 %low
; CHECK:         freeze i32 %high
; CHECK:         phi i64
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

; One poison byte in %from must not spoil the other seven.
; CHECK-LABEL: @bytes_that_pass_through(
; CHECK-NEXT:    [[V:%.*]] = load <8 x i8>, ptr %from
; CHECK-NEXT:    store <8 x i8> [[V]], ptr %to
define void @bytes_that_pass_through(ptr %from, ptr %to) {
  %a = alloca double
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 8, i1 false)
  ret void
}

; Here it would spoil them in the original too.
; CHECK-LABEL: @only_read_whole(
; CHECK-NEXT:  entry:
; CHECK-NEXT:    load ptr, ptr %from
; CHECK-NOT:     freeze
; CHECK:         ret ptr
define ptr @only_read_whole(i1 %c, ptr %from) {
entry:
  %a = alloca ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  br i1 %c, label %other, label %join
other:
  store ptr null, ptr %a
  br label %join
join:
  %v = load ptr, ptr %a
  ret ptr %v
}

; CHECK-LABEL: @non_integral_passes_through(
; CHECK-NEXT:    %a = alloca ptr addrspace(1)
define ptr addrspace(1) @non_integral_passes_through(ptr %from, ptr %to) {
  %a = alloca ptr addrspace(1)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 8, i1 false)
  %v = load ptr addrspace(1), ptr %a
  ret ptr addrspace(1) %v
}

; The address is that of the bytes, and the provenance that of the pointer.
; CHECK-LABEL: @declared_pointer(
; CHECK-NEXT:    [[BYTES:%.*]] = load <8 x i8>, ptr %from
; CHECK-NEXT:    [[WHOLE:%.*]] = load ptr, ptr %from
; CHECK-NEXT:    freeze <8 x i8> [[BYTES]]
; CHECK-NEXT:    [[FROZEN:%.*]] = freeze ptr [[WHOLE]]
; CHECK:         [[V:%.*]] = getelementptr i8, ptr [[FROZEN]], i64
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

; A loaded aggregate has no padding, so the poison there does not travel with it.
; CHECK-LABEL: @padding_of_an_aggregate(
; CHECK-NOT:     store i8 %hidden
; CHECK:         ret void
define void @padding_of_an_aggregate(ptr %to, i8 %hidden) {
  %a = alloca { i8, i16 }
  store i8 1, ptr %a
  %a.1 = getelementptr i8, ptr %a, i64 1
  store i8 %hidden, ptr %a.1
  %v = load { i8, i16 }, ptr %a
  store { i8, i16 } %v, ptr %to
  ret void
}

; Folded to an x86_fp80, these bytes would become another NaN.
; CHECK-LABEL: @bytes_of_a_long_double(
; CHECK:         phi i80
define i16 @bytes_of_a_long_double(i1 %c, x86_fp80 %x) {
entry:
  %a = alloca x86_fp80
  store x86_fp80 %x, ptr %a
  br i1 %c, label %fill, label %join
fill:
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 10, i1 false)
  br label %join
join:
  %a.8 = getelementptr i8, ptr %a, i64 8
  %v = load i16, ptr %a.8
  ret i16 %v
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The upper half of what is copied in may be poison.
; CHECK-LABEL: @copied_in_and_read_in_part(
; CHECK:         [[BYTES:%.*]] = load <8 x i8>, ptr %from
; CHECK-NEXT:    freeze <8 x i8> [[BYTES]]
define i32 @copied_in_and_read_in_part(i1 %c, double %d, ptr %from) {
entry:
  %a = alloca double
  store double %d, ptr %a
  br i1 %c, label %copy, label %join
copy:
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}

; The vectors overlap and so are cut, but each lane has its own poison.
; CHECK-LABEL: @copied_in_under_lanes(
; CHECK:         freeze <4 x i8>
define <4 x i16> @copied_in_under_lanes(i1 %c, <4 x i16> %v, ptr %from) {
entry:
  %a = alloca [12 x i8]
  %a.4 = getelementptr i8, ptr %a, i64 4
  store <4 x i16> %v, ptr %a.4, align 1
  br i1 %c, label %copy, label %join
copy:
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 12, i1 false)
  br label %join
join:
  %w = load <4 x i16>, ptr %a, align 1
  ret <4 x i16> %w
}
