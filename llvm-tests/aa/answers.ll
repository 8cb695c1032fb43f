; In each function the last two accesses are %a and %b.
; RUN: %opt -aa-pipeline=ssa-aa -passes='require<ssa-dsg>,function(aa-eval)' -print-all-alias-modref-info \
; RUN:   -disable-output %s 2>&1 | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare ptr @strchr(ptr, i32)
declare i64 @strlen(ptr)
declare void @unknown(...)
declare void @llvm.masked.scatter.v1p0.v1p0(<1 x ptr>, <1 x ptr>, i32, <1 x i1>)
declare ptr @give()
declare i32 @personality(...)

define ptr @make() {
  %new = call ptr @malloc(i64 16)
  ret ptr %new
}

define void @put(ptr %to, ptr %value) {
  store ptr %value, ptr %to
  ret void
}

; CHECK-LABEL: Function: one_helper:
; CHECK: NoAlias: i8* %a, i8* %b
; CHECK: NoModRef: Ptr: i8* %b <-> call void @free(ptr %a)
; CHECK: NoModRef: Ptr: i8* %b <-> call void (...) @unknown()
define void @one_helper() {
  %a = call ptr @make()
  %b = call ptr @make()
  store i8 0, ptr %a
  store i8 0, ptr %b
  call void @free(ptr %a)
  call void (...) @unknown()
  ret void
}

; CHECK-LABEL: Function: fields:
; CHECK: NoAlias: i8* %a, i8* %b
define void @fields(ptr %outside) {
  %pair = alloca [2 x ptr]
  %copy = alloca [2 x ptr]
  %x = alloca i8
  %second = getelementptr ptr, ptr %pair, i64 1
  call void @put(ptr %pair, ptr %x)
  call void @put(ptr %second, ptr %outside)
  call i64 @strlen(ptr %x)
  call void @llvm.memcpy(ptr %copy, ptr %pair, i64 16, i1 false)
  %a = load ptr, ptr %copy
  %copy.second = getelementptr ptr, ptr %copy, i64 1
  %b = load ptr, ptr %copy.second
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: known_callers:
; CHECK: NoAlias: i8* %a, i8* %b
define internal void @known_callers(ptr %a, ptr %b) {
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

define void @caller(ptr %outside) {
  %local = alloca i8
  call void @known_callers(ptr %local, ptr %outside)
  call void @also_called_back(ptr %local, ptr %outside)
  call void (...) @unknown(ptr @also_called_back)
  ret void
}

; CHECK-LABEL: Function: also_called_back:
; CHECK: MayAlias: i8* %a, i8* %b
define internal void @also_called_back(ptr %a, ptr %b) {
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: two_shadows:
; CHECK: MayAlias: i8* %a, i8* %b
define void @two_shadows(ptr %p, ptr %q) {
  %a = alloca i8
  store ptr %a, ptr %p
  %b = load ptr, ptr %q
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

define ptr @through(ptr %p, ptr %q, ptr %value) {
  %box = alloca ptr
  store ptr %box, ptr %p
  %maybe.box = load ptr, ptr %q
  store ptr %value, ptr %maybe.box
  %result = load ptr, ptr %box
  ret ptr %result
}

; CHECK-LABEL: Function: shadows_that_meet_in_the_caller:
; CHECK: MayAlias: i8* %a, i8* %b
define void @shadows_that_meet_in_the_caller() {
  %a = alloca i8
  %slot = alloca ptr
  %b = call ptr @through(ptr %slot, ptr %slot, ptr %a)
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: as_integer:
; CHECK: MayAlias: i8* %a, i8* %b
define void @as_integer() {
  %a = alloca i8
  %number = ptrtoint ptr %a to i64
  %b = inttoptr i64 %number to ptr
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: as_bytes:
; CHECK: MayAlias: i8* %a, i8* %b
define void @as_bytes() {
  %a = alloca i8
  %from = alloca ptr
  %to = alloca ptr
  store ptr %a, ptr %from
  %bytes = load double, ptr %from
  store double %bytes, ptr %to
  %b = load ptr, ptr %to
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: in_aggregates:
; CHECK: MayAlias: i8* %a, i8* %b
define void @in_aggregates(i1 %c) {
  %a = alloca i8
  %other = alloca i8
  %slot = alloca ptr
  %slots = insertelement <1 x ptr> poison, ptr %slot, i32 0
  %lanes = insertelement <1 x ptr> poison, ptr %a, i32 0
  call void @llvm.masked.scatter.v1p0.v1p0(<1 x ptr> %lanes, <1 x ptr> %slots, i32 8, <1 x i1> splat (i1 true))
  %pair = cmpxchg ptr %slot, ptr null, ptr %other seq_cst seq_cst
  %b = extractvalue { ptr, i1 } %pair, 0
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

define internal ptr @first_extra(i32 %count, ...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, ptr
  ret ptr %first
}

; CHECK-LABEL: Function: as_vararg:
; CHECK: MayAlias: i8* %a, i8* %b
define void @as_vararg() {
  %a = alloca i8
  %b = call ptr (i32, ...) @first_extra(i32 1, ptr %a)
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: reallocated:
; CHECK: MayAlias: i8* %a, i8* %b
define void @reallocated() {
  %a = alloca i8
  %old = call ptr @malloc(i64 8)
  store ptr %a, ptr %old
  %new = call ptr @realloc(ptr %old, i64 16)
  %b = load ptr, ptr %new
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: returned_by_library:
; CHECK: MayAlias: i8* %a, i8* %b
define void @returned_by_library() {
  %text = alloca [8 x i8]
  %a = getelementptr i8, ptr %text, i64 5
  %b = call ptr @strchr(ptr %text, i32 0)
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

define weak ptr @replaceable(ptr %p) {
  ret ptr @hidden
}

; CHECK-LABEL: Function: interposed:
; CHECK: MayAlias: i8* %a, i8* %b
define void @interposed() {
  %a = alloca i8
  %b = call ptr @replaceable(ptr %a)
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

; CHECK-LABEL: Function: thrown_by_assembly:
; CHECK: MayAlias: i8* %a, i8* %b
define void @thrown_by_assembly() personality ptr @personality {
  %a = alloca i8
  invoke void asm sideeffect unwind "", "r"(ptr %a) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %b = extractvalue { ptr, i32 } %caught, 0
  store i8 0, ptr %a
  store i8 0, ptr %b
  br label %done
done:
  ret void
}

@hidden = internal global i8 0
@aliased = internal global i8 0
@name = alias i8, ptr @aliased
@counter = internal global i8 0

define void @bump() {
  store i8 1, ptr @counter
  ret void
}

; CHECK-LABEL: Function: globals:
; CHECK: MayAlias: i8* %b, i8* @aliased
; CHECK: NoAlias: i8* %b, i8* @counter
; CHECK: Both ModRef: Ptr: i8* @counter <-> %b = call ptr @give()
; CHECK: NoModRef: Ptr: i8* @aliased <-> call void @bump()
; CHECK: Just Mod: Ptr: i8* @counter <-> call void @bump()
define void @globals() {
  %b = call ptr @give()
  store i8 0, ptr %b
  store i8 0, ptr @aliased
  store i8 0, ptr @counter
  call void @bump()
  ret void
}

declare void @qsort(ptr, i64, i64, ptr)
declare ptr @ctermid(ptr)

@sorted = internal global [2 x i8] zeroinitializer

; `qsort` keeps neither its array nor its callback, but shows the one to the other.
; CHECK-LABEL: Function: compare:
; CHECK: MayAlias: i8* %a, i8* @sorted
define internal i32 @compare(ptr %a, ptr %b) {
  store i8 0, ptr %a
  store i8 0, ptr @sorted
  ret i32 0
}

define void @sort() {
  call i32 @compare(ptr @hidden, ptr @hidden)
  call void @qsort(ptr @sorted, i64 2, i64 1, ptr @compare)
  ret void
}

; CHECK-LABEL: Function: returned_though_not_captured:
; CHECK: MayAlias: i8* %a, i8* %b
define void @returned_though_not_captured() {
  %a = alloca [16 x i8]
  %b = call ptr @ctermid(ptr %a)
  store i8 0, ptr %a
  store i8 0, ptr %b
  ret void
}

define void @may_deoptimize() {
  call void @bump() [ "deopt"() ]
  ret void
}

; CHECK-LABEL: Function: bundles:
; CHECK: Both ModRef: Ptr: i8* @aliased <-> call void @may_deoptimize()
define void @bundles() {
  store i8 0, ptr @aliased
  call void @may_deoptimize()
  ret void
}

; CHECK-LABEL: Function: null_is_valid:
; CHECK: MayAlias: i8* %a, i8* null
define void @null_is_valid() null_pointer_is_valid {
  %object = alloca i8
  %slot = alloca ptr
  store ptr %object, ptr %slot
  store i64 0, ptr %slot
  %a = load ptr, ptr %slot
  store i8 0, ptr %a
  store i8 0, ptr null
  ret void
}

@prefixed = internal global i8 0

define internal void @with_prefix() prefix ptr @prefixed {
  ret void
}

; CHECK-LABEL: Function: prefix:
; CHECK: MayAlias: i8* %b, i8* @prefixed
define void @prefix(i1 %c) {
  %data = load ptr, ptr getelementptr (i8, ptr @with_prefix, i64 -8)
  %b = select i1 %c, ptr %data, ptr @hidden
  store i8 0, ptr %b
  store i8 0, ptr @prefixed
  ret void
}
