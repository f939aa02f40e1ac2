; The device crate leaves these to ptxld. llvm-bitcode-linker finds C's in the
; compiler's builtins.

target triple = "nvptx64-nvidia-cuda"

declare float @expf(float)
declare float @logf(float)

define float @__ptxforge.math.exp.f32(float %x) {
  %y = call float @expf(float %x)
  ret float %y
}

define float @__ptxforge.math.log.f32(float %x) {
  %y = call float @logf(float %x)
  ret float %y
}
