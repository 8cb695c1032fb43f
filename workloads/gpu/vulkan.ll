; What gpu.h leaves undefined for Vulkan. Each function is one block, so inlining
; it leaves a kernel's control flow as it is. All buffers are parts of one.
;
; The modules are validated, never run, and three functions are stand-ins. The two
; atomics are plain loads and stores, because LLVM 22 fails on the real ones even
; in straight-line code. gpu_first_lane takes the least value of the active lanes.

target triple = "spirv-unknown-vulkan1.3-compute"

@memory.name = private constant [7 x i8] c"memory\00"
@shared = internal addrspace(3) global [1024 x i32] undef
; Its first word is unused: see llvm-faults/first-element.ll.
@stack = internal addrspace(10) global [33 x i32] undef

define ptr addrspace(11) @word(i32 %i) alwaysinline {
  %memory = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @memory.name)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %memory, i32 %i)
  ret ptr addrspace(11) %place
}

define spir_func i32 @gpu_lane() alwaysinline {
  %id = call i32 @llvm.spv.thread.id.in.group.i32(i32 0)
  ret i32 %id
}

define spir_func i32 @gpu_group() alwaysinline {
  %id = call i32 @llvm.spv.group.id.i32(i32 0)
  ret i32 %id
}

define spir_func i32 @gpu_load(i32 %i) alwaysinline {
  %place = call ptr addrspace(11) @word(i32 %i)
  %value = load i32, ptr addrspace(11) %place
  ret i32 %value
}

define spir_func void @gpu_store(i32 %i, i32 %value) alwaysinline {
  %place = call ptr addrspace(11) @word(i32 %i)
  store i32 %value, ptr addrspace(11) %place
  ret void
}

define spir_func i32 @gpu_shared_load(i32 %i) alwaysinline {
  %place = getelementptr inbounds [1024 x i32], ptr addrspace(3) @shared, i32 0, i32 %i
  %value = load i32, ptr addrspace(3) %place
  ret i32 %value
}

define spir_func void @gpu_shared_store(i32 %i, i32 %value) alwaysinline {
  %place = getelementptr inbounds [1024 x i32], ptr addrspace(3) @shared, i32 0, i32 %i
  store i32 %value, ptr addrspace(3) %place
  ret void
}

define spir_func i32 @gpu_stack_load(i32 %i) alwaysinline {
  %slot = add i32 %i, 1
  %place = getelementptr inbounds [33 x i32], ptr addrspace(10) @stack, i32 0, i32 %slot
  %value = load i32, ptr addrspace(10) %place
  ret i32 %value
}

define spir_func void @gpu_stack_store(i32 %i, i32 %value) alwaysinline {
  %slot = add i32 %i, 1
  %place = getelementptr inbounds [33 x i32], ptr addrspace(10) @stack, i32 0, i32 %slot
  store i32 %value, ptr addrspace(10) %place
  ret void
}

define spir_func i32 @gpu_atomic_add(i32 %i, i32 %value) alwaysinline {
  %place = call ptr addrspace(11) @word(i32 %i)
  %old = load i32, ptr addrspace(11) %place
  %new = add i32 %old, %value
  store i32 %new, ptr addrspace(11) %place
  ret i32 %old
}

define spir_func i32 @gpu_compare_swap(i32 %i, i32 %expected, i32 %value) alwaysinline {
  %place = call ptr addrspace(11) @word(i32 %i)
  %old = load i32, ptr addrspace(11) %place
  %same = icmp eq i32 %old, %expected
  %new = select i1 %same, i32 %value, i32 %old
  store i32 %new, ptr addrspace(11) %place
  ret i32 %old
}

define spir_func void @gpu_barrier() alwaysinline convergent {
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  ret void
}

define spir_func zeroext i1 @gpu_any(i1 zeroext %condition) alwaysinline convergent {
  %any = call i1 @llvm.spv.wave.any(i1 %condition)
  ret i1 %any
}

define spir_func i32 @gpu_first_lane(i32 %value) alwaysinline convergent {
  %first = call i32 @llvm.spv.wave.reduce.min.i32(i32 %value)
  ret i32 %first
}
