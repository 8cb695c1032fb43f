; A store to an array's first element, with no getelementptr. Control flow plays no part.
;   llc-22 -O0 -filetype=obj first-element.ll -o out.spv
; crashes with SIGSEGV in "SPIRV legalize bitcast pass".

target triple = "spirv-unknown-vulkan1.3-compute"

@array = internal addrspace(10) global [2 x i32] undef

define void @main() #0 {
  store i32 0, ptr addrspace(10) @array
  ret void
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
