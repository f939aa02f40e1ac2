"""Writes modules that are large in one direction, and the values that they give."""

from functools import reduce
from pathlib import Path


def repeat(count, text):
    return "".join(text.format(i=i, j=i + 1) for i in range(count))


def write(name, values, *parts):
    Path(name + ".ll").write_text(f"; VALUES: {values}\n" + "".join(parts))


def write_unrun(name, *parts):
    """Apart from those that test/gpu runs."""
    Path("unrun").mkdir(exist_ok=True)
    Path("unrun", name + ".ll").write_text("".join(parts))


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

tests = repeat(
    300,
    "%c{i} = icmp ult i32 %x0, {i}\n%b{i} = zext i1 %c{i} to i32\n"
    "%n{j} = add i32 %n{i}, %b{i}\n",
)
counted = "%n0 = add i32 0, 0\n{}store i32 %n{}, ptr %out\n"
write(
    "tests",
    f"many 5 -> {294:x}",
    kernel("many", counted.format(tests, 300)),
    kernel("few", counted.format(tests[: tests.index("%c256 ")], 256)),
)

reloaded = "%{0}{{i}} = load ptr, ptr %{0}, !nonnull !0\n"
write_unrun(
    "slots",
    kernel(
        "slots",
        "%one = alloca ptr\n%other = alloca ptr\n"
        + "".join(
            repeat(count, reloaded.format(name))
            for name, count in [("one", 300), ("other", 256), ("in", 300)]
        ),
    ),
    "!0 = !{}\n",
)


def loops(count):
    step = (
        "br label %l{i}\nl{i}:\n%i{i} = phi i32 [0, %e{i}], [%n{i}, %l{i}]\n"
        "store volatile i32 {i}, ptr %out\n%n{i} = add i32 %i{i}, 1\n"
        "%c{i} = icmp ult i32 %n{i}, %x0\nbr i1 %c{i}, label %l{i}, label %e{j}\ne{j}:\n"
    )
    return kernel("loops", "br label %e0\ne0:\n" + repeat(count, step))


write_unrun("loops", loops(258))


def exits(count):
    """Only indvars can tell that the second counter is the first."""
    step = "%y{i} = load volatile i1, ptr %in\nbr i1 %y{i}, label %end, label %b{i}\nb{i}:\n"
    return kernel(
        "exits",
        "br label %loop\nloop:\n%i = phi i32 [0, %0], [%i.next, %latch]\n"
        f"%j = phi i32 [0, %0], [%j.next, %latch]\n{repeat(count - 1, step)}"
        "br label %latch\nlatch:\nstore volatile i32 %j, ptr %out\n"
        "%i.next = add i32 %i, 1\n%j.next = add i32 %j, 1\n"
        "%more = icmp ult i32 %i.next, %x0\nbr i1 %more, label %loop, label %end\nend:\n",
    )


def with_facts(name, count, use):
    step = "%y{i} = load volatile i32, ptr %in\n%d{i} = icmp ult i32 %y{i}, 9\n"
    return (
        loops(1)
        .replace("@loops", "@" + name)
        .replace("ret void", repeat(count, step + use) + "ret void")
    )


ASSUME, STORE = (
    "call void @llvm.assume(i1 %d{i})\n",
    "store volatile i1 %d{i}, ptr %out\n",
)
write_unrun("exits128", exits(128))
write_unrun("exits129", exits(129))
write_unrun(
    "sizes",
    with_facts("few_assumptions", 128, ASSUME),
    with_facts("many_assumptions", 129, ASSUME),
    with_facts("few_comparisons", 2047, STORE),
    with_facts("many_comparisons", 2048, STORE),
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

rows = repeat(300, "{{ptr, i32}} {{ptr @s{i}, i32 {i}}},")[:-1]
write(
    "table",
    "table 12b -> 12b 12b",
    repeat(300, "@s{i} = internal constant i32 {i}\n"),
    f"@rows = internal constant [300 x {{ptr, i32}}] [{rows}], align 8\n",
    kernel(
        "table",
        "%row = getelementptr {ptr, i32}, ptr @rows, i32 %x0\n"
        "%both = load {ptr, i32}, ptr %row\n%at = extractvalue {ptr, i32} %both, 0\n"
        "%one = load i32, ptr %at\nstore i32 %one, ptr %out\n"
        "%other = extractvalue {ptr, i32} %both, 1\n"
        "%next = getelementptr i32, ptr %out, i32 1\nstore i32 %other, ptr %next\n",
    ),
)

variables = repeat(3000, "@v{i} = internal constant ptr @v{j}\n")
write_unrun(
    "variables",
    variables + "@v3000 = internal constant ptr null\n",
    kernel("variables", "store ptr @v0, ptr %out\n"),
)


def arms(name, count):
    """Two blocks for each arm. They stay, since they store at different places."""
    arm = (
        "a{i}:\n%y{i} = load volatile i32, ptr %in\n%c{i} = icmp ult i32 %y{i}, 9{i}\n"
        "br i1 %c{i}, label %b{i}, label %end\nb{i}:\n"
        'call void asm sideeffect "st.u32 [$0], {j};", "l"(ptr %out)\nbr label %end\n'
    )
    cases = repeat(count, "i32 {i}, label %a{i}\n")
    return kernel(
        name, f"switch i32 %x0, label %end [{cases}]\n{repeat(count, arm)}end:\n"
    )


write("arms", "arms 800 -> 801", arms("arms", 2049))
write_unrun("fewer-arms", arms("arms", 2040))


def top_tested(name, count):
    step = (
        "br label %l{i}\nl{i}:\n%i{i} = phi i32 [0, %e{i}], [%n{i}, %b{i}]\n"
        "%s{j} = phi i32 [%s{i}, %e{i}], [%t{i}, %b{i}]\n%c{i} = icmp ult i32 %i{i}, %x0\n"
        "br i1 %c{i}, label %b{i}, label %e{j}\nb{i}:\n%y{i} = mul i32 %s{j}, 3\n"
        "%t{i} = xor i32 %y{i}, %i{i}\n%n{i} = add i32 %i{i}, 1\nbr label %l{i}\ne{j}:\n"
    )
    return kernel(
        name,
        f"%s0 = add i32 %x0, 0\nbr label %e0\ne0:\n{repeat(count, step)}"
        f"store i32 %s{count}, ptr %out\n",
    )


after_loops = reduce(lambda x, _: stepped(x, 5), range(129), 5)
write("rotated", f"rotated 5 -> {after_loops:x}", top_tested("rotated", 129))
write_unrun("unrotated", top_tested("unrotated", 128))


def fetch(slot):
    return f"%{slot}.is = load ptr, ptr %{slot}, !nonnull !{{}}, !noundef !{{}}\n"


def chosen(count):
    """Three blocks for each slot. One more is set only where the first is odd."""
    step = (
        "call void @llvm.lifetime.start.p0(ptr %s{i})\n%c{i} = trunc i32 %x{i} to i1\n"
        "br i1 %c{i}, label %a{i}, label %b{i}\na{i}:\n%y{i} = mul i32 %x{i}, 3\n"
        "store i32 %y{i}, ptr %s{i}\nbr label %e{i}\nb{i}:\n%z{i} = lshr i32 %x{i}, 1\n"
        "store i32 %z{i}, ptr %s{i}\nbr label %e{i}\ne{i}:\n%w{i} = load i32, ptr %s{i}\n"
        "call void @llvm.lifetime.end.p0(ptr %s{i})\n%x{j} = add i32 %w{i}, {i}\n"
    )
    return kernel(
        "chosen",
        repeat(count, "%s{i} = alloca i32\n")
        + "%odd = alloca i32\n%place = alloca ptr\n%far = alloca ptr\n"
        + "store ptr %out, ptr %place\nstore ptr %out, ptr %far\n"
        + repeat(count, step)
        .replace("\na0:\n", "\na0:\nstore i32 %x0, ptr %odd\n")
        .replace("\ne0:\n", "\ne0:\n%first = load i32, ptr %odd\n" + fetch("place"))
        + fetch("far")
        + f"%sum = add i32 %x{count}, %first\nstore volatile i32 0, ptr %far.is\n"
        + "store i32 %sum, ptr %place.is\n",
    )


last = reduce(lambda x, i: ((x * 3 if x % 2 else x // 2) + i) % 2**32, range(683), 5)
write("chosen", f"chosen 5 -> {(last + 5) % 2**32:x}", chosen(683))


def branching(count):
    """A loop, one assumption, and then two blocks for each count."""
    step = (
        "%z{i} = load volatile i1, ptr %in\nbr i1 %z{i}, label %a{i}, label %b{i}\n"
        "a{i}:\nstore volatile i32 {i}, ptr %out\nbr label %b{i}\nb{i}:\n"
    )
    return with_facts(f"branching{count}", 1, ASSUME).replace(
        "ret void", repeat(count, step) + "ret void"
    )


write_unrun("assumed", branching(10), branching(1030))
write_unrun("fewer-chosen", chosen(682))

unread = (
    "%{0}{{i}} = getelementptr i32, ptr %{0}, i64 {{j}}\nstore i32 %x0, ptr %{0}{{i}}\n"
)
write_unrun(
    "unread",
    kernel(
        "unread",
        "%short = alloca [300 x i32]\n%long = alloca [300 x i32]\n"
        + repeat(256, unread.format("short"))
        + repeat(257, unread.format("long")),
    ),
)


def scopes(count):
    """Scope N is on line N, and holds the variable vN."""
    step = (
        "%v{j} = alloca i32\n#dbg_declare(ptr %v{j}, !2{j:04}, !DIExpression(), !3{j:04})\n"
        "store volatile i32 {j}, ptr %v{j}, !dbg !3{j:04}\n"
    )
    nodes = (
        "!1{j:04} = distinct !DILexicalBlock(scope: !1{i:04}, file: !2, line: {j})\n"
        '!2{j:04} = !DILocalVariable(name: "v{j}", scope: !1{j:04}, type: !3)\n'
        "!3{j:04} = !DILocation(line: {j}, scope: !1{j:04})\n"
    )
    return (
        f"define ptx_kernel void @k() !dbg !10000 {{\n{repeat(count, step)}ret void\n}}\n"
        "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!1}\n"
        "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)\n"
        '!1 = !{i32 2, !"Debug Info Version", i32 3}\n'
        '!2 = !DIFile(filename: "k.c", directory: "/")\n'
        '!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)\n'
        '!10000 = distinct !DISubprogram(name: "k", file: !2, unit: !0,'
        " type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)\n"
    ) + repeat(count, nodes)


write_unrun("scopes", scopes(131))

for length in 100, 101:
    write_unrun(
        f"aliases{length}",
        repeat(length, "@a{i} = internal alias i32, ptr @a{j}\n").replace(
            "ptr @a50", "getelementptr (i32, ptr @a50, i64 1)"
        ),
        f"@a{length} = internal global [2 x i32] zeroinitializer\n",
        kernel("k", "store ptr @a0, ptr %out\n"),
    )
