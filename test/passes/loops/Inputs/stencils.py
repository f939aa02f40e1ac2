"""Writes kernels that add up a window of an image, and the values that they give.

The input is x, y, the width and the length, of 64 bits each, and then the image.
The sum is zero unless all indices are below the length.
"""

IMAGE = [1 << (k % 28) for k in range(64)]
# x, y and the width: small; at an edge; and such that 32 bits would be in range.
CASES = [
    (2, 2, 6),
    (0, 0, 6),
    (14, 1, 6),
    (4, 4, 6),
    (2, 1 << 16, 1 << 16),
    (2, 2, (1 << 32) + 6),
    ((1 << 32) + 2, 2, 6),
    (2, (1 << 32) + 2, 6),
    (2, (1 << 29) + 1, 8),
    (2, (1 << 32) // 24 + 2, 24),
    (14, (1 << 64) - 1, 6),
    (3, 2, 0),
]


def words(number):
    return f"{number & 0xFFFFFFFF:x} {number >> 32:x}"


def kernel(name, reach, divides=False, prologue="", epilogue=""):
    window = [(dy, dx) for dy in reach for dx in reach]
    for x, y, width in CASES:
        if divides and not width:
            continue
        given = " ".join(
            [*map(words, [x, y, width, len(IMAGE)]), *(f"{v:x}" for v in IMAGE)]
        )
        row, column = divmod(x, width) if divides else (y, x)
        indices = [((row + dy) * width + column + dx) % (1 << 64) for dy, dx in window]
        total = sum(IMAGE[i] for i in indices) if max(indices) < len(IMAGE) else 0
        print(f"; VALUES: {name} {given} -> {total:x}")

    print(f"define ptx_kernel void @{name}(ptr %in, ptr %out) {{\nentry:\n{prologue}")
    for k, field in enumerate(["x", "y", "width", "length"]):
        print(f"  %{field}.at = getelementptr i64, ptr %in, i64 {k}")
        print(f"  %{field} = load i64, ptr %{field}.at")
    x, y = ("%column", "%row") if divides else ("%x", "%y")
    if divides:
        print("  %column = urem i64 %x, %width\n  %row = udiv i64 %x, %width")
    print("  %image = getelementptr i64, ptr %in, i64 4\n  %sum0 = add i32 0, 0")
    for k, (dy, dx) in enumerate(window):
        print(f"""  %y{k} = add i64 {y}, {dy}
  %x{k} = add i64 {x}, {dx}
  %start{k} = mul i64 %y{k}, %width
  %i{k} = add i64 %start{k}, %x{k}
  %inside{k} = icmp ult i64 %i{k}, %length
  br i1 %inside{k}, label %read{k}, label %outside
read{k}:
  %at{k} = getelementptr i32, ptr %image, i64 %i{k}
  %pixel{k} = load i32, ptr %at{k}
  %sum{k + 1} = add i32 %sum{k}, %pixel{k}""")
    print(f"{epilogue}\n  store i32 %sum{len(window)}, ptr %out\n  ret void")
    print("outside:\n  ret void\n}")


print('target triple = "nvptx64-nvidia-cuda"')
kernel("loaded", [-1, 0, 1])
kernel("divided", [-1, 0, 1], divides=True)
BARRIER = "  call void @llvm.nvvm.bar.warp.sync(i32 1)"
kernel("before_barrier", [-1, 0, 1], epilogue=BARRIER)
kernel("after_barrier", [-1, 0, 1], prologue=BARRIER)
kernel("short", [0])
