; Both arms of a conditional in a loop compute the same sum.
;   llc-22 -O2 -filetype=obj hoisted-past-merge.ll -o out.spv
;   spirv-val --target-env vulkan1.3 out.spv
; says "OpSelectionMerge must immediately precede either an OpBranchConditional or OpSwitch".
; The pass at fault is machine-cse, which hoists the sum to between the merge and its branch.
; With -O0 or -disable-machine-cse the output is valid.

target triple = "spirv-unknown-vulkan1.3-compute"

@out = internal addrspace(10) global i32 undef
@other = internal addrspace(10) global i32 undef

define void @main() #0 {
entry:
  %lane = call i32 @llvm.spv.thread.id.in.group.i32(i32 0)
  br label %loop
loop:
  %i = phi i32 [ %lane, %entry ], [ %next, %join ]
  %low = icmp ult i32 %i, 32
  br i1 %low, label %then, label %else
then:
  %a = add i32 %i, 1
  store i32 %a, ptr addrspace(10) @out
  br label %join
else:
  %b = add i32 %i, 1
  store i32 %b, ptr addrspace(10) @other
  br label %join
join:
  %next = mul i32 %i, 3
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
