; shared-join.ll, with a join for each conditional.
;   llc-22 -O2 -filetype=obj own-joins-removed.ll -o out.spv
;   spirv-val --target-env vulkan1.3 out.spv
; says "block ... exits the selection headed by ..., but not via a structured exit".
; CodeGenPrepare removes the empty joins before the back end's structurizer runs.
; With -O0 or -disable-cgp the output is valid.

target triple = "spirv-unknown-vulkan1.3-compute"

@out = internal addrspace(10) global i32 undef

define void @main() #0 {
entry:
  %lane = call i32 @llvm.spv.thread.id.in.group.i32(i32 0)
  %entry.test = icmp ult i32 %lane, 32
  br i1 %entry.test, label %outer, label %join
outer:
  %outer.test = icmp ult i32 %lane, 16
  br i1 %outer.test, label %own.outer, label %middle
middle:
  %middle.test = icmp ult i32 %lane, 8
  br i1 %middle.test, label %inner, label %own.middle
inner:
  store i32 3, ptr addrspace(10) @out
  br label %own.middle
own.middle:
  br label %own.outer
own.outer:
  br label %join
join:
  ret void
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
