"""Writes modules that are large in one direction, and the values that they give."""

from pathlib import Path


def repeat(count, text):
    return "".join(text.format(i=i, j=i + 1) for i in range(count))


def write(name, values, *parts):
    Path(name + ".ll").write_text(f"; VALUES: {values}\n" + "".join(parts))


def kernel(name, body):
    return (
        f"define ptx_kernel void @{name}(ptr %in, ptr %out) {{\n"
        f"%x0 = load i32, ptr %in\n{body}ret void\n}}\n"
    )


def stepped(x, count):
    for i in range(count):
        x = (x * 3 ^ i) & 0xFFFFFFFF
    return x


links = repeat(
    200,
    "define internal i32 @f{i}(i32 %x) {{\n%y = mul i32 %x, 3\n%z = xor i32 %y, {i}\n"
    "%r = call i32 @f{j}(i32 %z)\nret i32 %r\n}}\n",
)
write(
    "chain",
    f"chain 5 -> {stepped(5, 200):x}",
    "@second_user = global ptr @f130\n",
    links.replace("@f60(i32 %x)", "@f60(i32 %x) noinline"),
    "define internal i32 @f200(i32 %x) { ret i32 %x }\n",
    kernel("chain", "%r = call i32 @f0(i32 %x0)\nstore i32 %r, ptr %out\n"),
)


def block(count, slot_at):
    step = "%y{i} = mul i32 %x{i}, 3\n%x{j} = xor i32 %y{i}, {i}\n"
    slot = f"%y{slot_at} = "
    return (
        repeat(count, step).replace(slot, "%slot = alloca i32\n" + slot)
        + f"store i32 %x{count}, ptr %out\n"
    )


write(
    "block",
    f"long 5 -> {stepped(5, 4200):x}",
    kernel("long", block(4200, 2100)),
    kernel("short", block(2000, 0)),
)

assumed = (
    "%many{i} = icmp ne i32 %x0, -{j}\ncall void @llvm.assume(i1 %many{i})\n"
    'call void @llvm.assume(i1 true) ["align"(ptr %out, i64 4)]\n'
)
tested = (
    "b{i}:\n%c{i} = icmp eq i32 %x0, {i}000\nbr i1 %c{i}, label %end, label %b{j}\n"
)
shown = (
    "%{0}.is = icmp ult i32 %x0, {1}\nbr i1 %{0}.is, label %{0}.then, label %end\n"
    "{0}.then:\nstore volatile i32 0, ptr %in\nbr label %{0}.deeper\n{0}.deeper:\n"
    "%{0}.too = icmp ult i32 %x0, {2}\n%{0} = zext i1 %{0}.too to i8\n"
    "store volatile i8 %{0}, ptr %out\n"
)
write(
    "facts",
    "branches 5 -> 1",
    kernel(
        "assumptions",
        repeat(300, assumed)
        + "%one = icmp ne ptr %in, null\ncall void @llvm.assume(i1 %one)\n",
    ),
    kernel(
        "branches",
        shown.format("early", 900000, 900009)
        + f"br label %b0\n{repeat(300, tested)}b300:\n"
        + shown.format("late", 700, 709)
        + "br label %end\nend:\n",
    ),
)
