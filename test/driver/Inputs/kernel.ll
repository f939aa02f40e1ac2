; Needs value.ll.
declare i32 @value()
define ptx_kernel void @kernel(ptr %out) {
  %v = call i32 @value()
  store i32 %v, ptr %out
  ret void
}
