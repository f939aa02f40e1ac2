define ptx_kernel void @spare() {
  ret void
}
