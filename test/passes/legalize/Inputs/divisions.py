"""Writes kernels that divide each number by the first, in all four ways."""

print('target triple = "nvptx64-nvidia-cuda"')
for bits in 32, 64, 128:
    print(f"""
define ptx_kernel void @divide{bits}(ptr %in, ptr %out, i32 %count) {{
entry:
  %d = load i{bits}, ptr %in
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %at = getelementptr i{bits}, ptr %in, i32 %next
  %n = load i{bits}, ptr %at""")
    for place, way in enumerate(["udiv", "urem", "sdiv", "srem"]):
        print(f"""\
  %{way} = {way} i{bits} %n, %d
  %to{place} = getelementptr [4 x i{bits}], ptr %out, i32 %i, i32 {place}
  store i{bits} %{way}, ptr %to{place}""")
    print("""\
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}""")
