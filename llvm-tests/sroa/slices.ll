; Bytes are sliced whatever the allocated type, in both byte orders.
; RUN: %opt -passes='ssa-sroa<check>' -data-layout=e-n64 -S %s | FileCheck %s --check-prefixes=CHECK,LITTLE --implicit-check-not=alloca
; RUN: %opt -passes='ssa-sroa<check>' -data-layout=E-n64 -S %s | FileCheck %s --check-prefixes=CHECK,BIG --implicit-check-not=alloca

; CHECK-LABEL: @split_integer(
; LITTLE-NEXT:   ret i8 2
; BIG-NEXT:      ret i8 3
define i8 @split_integer() {
  %a = alloca [4 x i8]
  store i32 u0x04030201, ptr %a
  %second = getelementptr i8, ptr %a, i64 1
  %v = load i8, ptr %second
  ret i8 %v
}

; The unwritten byte becomes zero.
; CHECK-LABEL: @span_fields(
; LITTLE-NEXT:   ret i32 131073
; BIG-NEXT:      ret i32 16777218
define i32 @span_fields() {
  %a = alloca { i8, i16 }
  store i8 1, ptr %a
  %b = getelementptr { i8, i16 }, ptr %a, i64 0, i32 1
  store i16 2, ptr %b
  %v = load i32, ptr %a, align 2
  ret i32 %v
}

; CHECK-LABEL: @chain_of_copies(
; CHECK-NEXT:    ret ptr %p
define ptr @chain_of_copies(ptr %p, i32 %x) {
  %a = alloca [100 x i8]
  %b = alloca [100 x i8]
  %c = alloca [200 x i8]
  store i32 %x, ptr %a
  %a.8 = getelementptr i8, ptr %a, i64 8
  store ptr %p, ptr %a.8
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 100, i1 false)
  %c.16 = getelementptr i8, ptr %c, i64 16
  call void @llvm.memcpy.p0.p0.i64(ptr %c.16, ptr %b, i64 100, i1 false)
  %c.24 = getelementptr i8, ptr %c.16, i64 8
  %v = load ptr, ptr %c.24
  ret ptr %v
}

; CHECK-LABEL: @only_what_is_read_is_loaded(
; CHECK-NEXT:    [[AT:%.*]] = getelementptr inbounds i8, ptr %from, i64 40
; CHECK-NEXT:    [[V:%.*]] = load double, ptr [[AT]], align 8
; CHECK-NEXT:    store i64 0, ptr %from
; CHECK-NEXT:    ret double [[V]]
define double @only_what_is_read_is_loaded(ptr %from) {
  %a = alloca [10 x double]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 16 %from, i64 80, i1 false)
  store i64 0, ptr %from
  %fifth = getelementptr double, ptr %a, i64 5
  %v = load double, ptr %fifth
  ret double %v
}

; CHECK-LABEL: @overlapping_move(
; CHECK-NEXT:    ret i32 %y
define i32 @overlapping_move(i32 %x, i32 %y) {
  %a = alloca [3 x i32]
  %a.4 = getelementptr i8, ptr %a, i64 4
  %a.8 = getelementptr i8, ptr %a, i64 8
  store i32 %x, ptr %a
  store i32 %y, ptr %a.4
  call void @llvm.memmove.p0.p0.i64(ptr %a.4, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %a, i64 12, i1 false)
  %v = load i32, ptr %a.8
  ret i32 %v
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT:    [[V:%.*]] = insertelement <4 x float> %v, float %x, i64 2
; CHECK-NEXT:    ret <4 x float> [[V]]
define <4 x float> @lanes(<4 x float> %v, float %x) {
  %a = alloca [16 x i8]
  store <4 x float> %v, ptr %a, align 1
  %lane = getelementptr float, ptr %a, i64 2
  store float %x, ptr %lane, align 1
  %w = load <4 x float>, ptr %a, align 1
  ret <4 x float> %w
}

; CHECK-LABEL: @each_lane_is_inserted_once(
; CHECK-COUNT-2: insertelement
; CHECK-NOT:     insertelement
; CHECK:         ret
define <4 x i8> @each_lane_is_inserted_once(<4 x i8> %v, i8 %x, i8 %y) {
  %a = alloca <4 x i8>
  store <4 x i8> %v, ptr %a
  store i8 %x, ptr %a
  %first = load <4 x i8>, ptr %a
  %a.1 = getelementptr i8, ptr %a, i64 1
  store i8 %y, ptr %a.1
  %second = load <4 x i8>, ptr %a
  %sum = add <4 x i8> %first, %second
  ret <4 x i8> %sum
}

; CHECK-LABEL: @aggregate_and_fill(
; CHECK-NEXT:    [[V:%.*]] = insertvalue { i16, ptr } { i16 257, ptr poison }, ptr %p, 1
; CHECK-NEXT:    ret { i16, ptr } [[V]]
define { i16, ptr } @aggregate_and_fill(ptr %p) {
  %a = alloca { i16, ptr }
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %a.8 = getelementptr i8, ptr %a, i64 8
  store ptr %p, ptr %a.8
  %v = load { i16, ptr }, ptr %a
  ret { i16, ptr } %v
}

; The struct waits for its copy, whose address a later round frees. No load or store is left.
; CHECK-LABEL: @through_a_pointer(
; CHECK-NEXT:    ret i32 %x
define i32 @through_a_pointer(i32 %x) {
  %a = alloca [40 x i8]
  %b = alloca [40 x i8]
  %this = alloca ptr
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 40, i1 false)
  store ptr %b, ptr %this
  %p = load ptr, ptr %this
  %v = load i32, ptr %p
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
