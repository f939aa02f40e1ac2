"""What the generators of LLVM IR share: a kernel's frame, its loads and stores."""

from generate import Function, Type

from ..kernel import NAME, ROW, Kernel
from . import inputs

PRELUDE = 'target triple = "nvptx64-nvidia-cuda"\n'
# For the loops that only set a test up: ptxas would spend most of its time on them.
ROLLED = "!llvm.loop !0"
PRELUDE += '!0 = distinct !{!0, !1}\n!1 = !{!"llvm.loop.unroll.disable"}\n'
I1, I8, I32, I64 = (Type(f"i{bits}") for bits in (1, 8, 32, 64))
SPACES = {"global": 1, "shared": 3, "constant": 4, "local": 5}


def power_of_two_from(n):
    return 1 << (n - 1).bit_length()


class Builder(Function):
    """The body sees %t, its thread; %row, its inputs; and %out, its results."""

    def __init__(self, rng, threads, is_reference=False):
        super().__init__(rng, NAME, {}, is_reference)
        self.threads, self.reader, self.allocas = threads, inputs.Reader(), []

    def pattern(self, t):
        return inputs.pattern(self.rng, t.element)

    def at(self, pointer, offset, kind="ptr"):
        if offset == 0:
            return pointer
        inbounds = self.rng.choice(("", "inbounds "))
        return self.emit(f"getelementptr {inbounds}i8, {kind} {pointer}, i64 {offset}")

    def load(self, t, field=None):
        if t.element not in inputs.BITS and t.bits < 128:
            whole = t.of(f"i{max(8, power_of_two_from(t.bits))}")
            return self.resize(self.load(whole), whole, t)
        size = t.bits // 8 * (t.lanes or 1)
        field = field or (t.element if t.element in inputs.BITS else "i128")
        offset = self.reader.take(str(t), field, size)
        align = min(16, power_of_two_from(size))
        return self.emit(f"load {t}, ptr {self.at('%row', offset)}, align {align}")

    def up_to(self, limit):
        """An i64 from 0 to `limit`, which varies by thread."""
        return self.emit(
            f"urem i64 {self.resize(self.load(I32, 'noise'), I32, I64)}, {limit + 1}"
        )

    def coin(self):
        return self.emit(f"icmp slt i8 {self.load(I8, 'noise')}, 0")

    def label(self, name):
        self.lines.append(f"{name}:")
        self.block = name

    def alloca(self, kind, align):
        name = self.fresh("%slot")
        self.allocas.append(f"  {name} = alloca {kind}, align {align}")
        return name

    def variable(self, definition):
        name = self.fresh(f"@{NAME}_data")
        self.top[name] = f"{name} = internal {definition}"
        return name

    def function(self, result, parameters, body, attributes="noinline"):
        name = self.fresh(f"@{NAME}_function")
        lines = "\n".join(
            line if line[-1] == ":" else f"  {line.strip()}" for line in body
        )
        self.top[name] = (
            f"define internal {result} {name}({parameters}) {attributes} {{\n{lines}\n}}"
        )
        return name

    def own_part(self, space, size, align=16):
        """A generic pointer to `size` bytes that no other thread uses."""
        if space == "local":
            return self.alloca(f"[{size} x i8]", align)
        kind = f"addrspace({SPACES[space]})"
        start = "undef" if space == "shared" else "zeroinitializer"
        name = self.variable(
            f"{kind} global [{self.threads} x [{size} x i8]] {start}, align {align}"
        )
        whole = f"addrspacecast (ptr {kind} {name} to ptr)"
        return self.emit(f"getelementptr inbounds [{size} x i8], ptr {whole}, i32 %t")

    def hidden(self, pointer):
        """The same pointer, of which the compiler knows nothing."""
        slot = self.alloca("ptr", 8)
        self.do(f"store volatile ptr {pointer}, ptr {slot}")
        return self.emit(f"load volatile ptr, ptr {slot}")

    def store(self, t, x, offset=0):
        """Stores a result, and returns the room that it takes."""
        if not t.is_float and t.bits != max(8, power_of_two_from(t.bits)):
            whole = t.of(f"i{max(8, power_of_two_from(t.bits))}")
            t, x = (
                whole,
                self.emit(f"{self.rng.choice(('zext', 'sext'))} {t} {x} to {whole}"),
            )
        room = power_of_two_from(t.bits // 8 * (t.lanes or 1))
        self.do(f"store {t} {x}, ptr {self.at('%out', offset)}, align {min(room, 16)}")
        return room

    def finish(self, steps, stride, **facts):
        lines = [
            *self.top.values(),
            f"define ptx_kernel void @{NAME}(ptr %input, ptr %results) {{",
            "entry:",
            *self.allocas,
            "  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()",
            f"  %row = getelementptr inbounds [{ROW} x i8], ptr %input, i32 %t",
            f"  %out = getelementptr inbounds [{stride} x i8], ptr %results, i32 %t",
            *self.lines,
            "  ret void",
            "}\n",
        ]
        return Kernel(
            "\n".join(lines), steps, self.threads, stride, self.reader.reads, **facts
        )
