; Two cases of a switch share an arm, and another arm holds a loop.
;   llc-22 -O0 -filetype=obj switch-with-loop.ll -o out.spv
;   spirv-val --target-env vulkan1.3 out.spv
; says "Back-edges (...) can only be formed between a block and a loop header".
; Without the second case for %shared the output is valid.

target triple = "spirv-unknown-vulkan1.3-compute"

@out = internal addrspace(10) global i32 undef

define void @main() #0 {
entry:
  %lane = call i32 @llvm.spv.thread.id.in.group.i32(i32 0)
  switch i32 %lane, label %join [
    i32 0, label %shared
    i32 1, label %shared
    i32 2, label %preheader
  ]
shared:
  store i32 1, ptr addrspace(10) @out
  br label %join
preheader:
  store i32 2, ptr addrspace(10) @out
  br label %loop
loop:
  %loop.test = icmp ult i32 %lane, 4
  br i1 %loop.test, label %loop, label %exit
exit:
  store i32 4, ptr addrspace(10) @out
  br label %join
join:
  ret void
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
