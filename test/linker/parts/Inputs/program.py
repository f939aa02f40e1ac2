"""A seeded program that is large enough to be split, and random edits of it.

As a command, prints the program of the seed that it is given.
"""

import random
import sys

OPERATIONS = ["add", "add nsw", "mul", "xor", "or disjoint", "sub nuw"]
BARRIER = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"
# Each takes %in, and gives %out. {n} is a small number.
FEATURES = {
    "plain": "%out = add i32 %in, {n}",
    "inlined": "%out = call i32 @inlined{n}(i32 %in)",
    "called": "%out = call i32 @called{n}(i32 %in)",
    "table": "%at = getelementptr i32, ptr @table{n}, i32 %in\n%out = load i32, ptr %at",
    "folded": "%out = load i32, ptr @table{n}",
    "static": "%old = load i32, ptr @static{n}\n%out = add i32 %old, %in",
    "writes": "store i32 %in, ptr @static{n}\n%out = add i32 %in, 1",
    "text": "store volatile ptr @.str.{text}, ptr %p\n%out = add i32 %in, 2",
    "shared": "store i32 %in, ptr addrspace(3) @tile\n"
    + BARRIER
    + "\n%out = load i32, ptr addrspace(3) @tile",
    "locks": "call void @lock(ptr %p)\n%out = add i32 %in, 3",
    "atomic": "%out = atomicrmw add ptr %p, i32 %in acq_rel",
    "newer PTX": "%out = call i32 @llvm.nvvm.read.ptx.sreg.clusterid.x()\n"
    "call void @llvm.nvvm.fence.proxy.async()",
    "warns": "%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
    "%low = icmp ult i32 %tid, 9\nbr i1 %low, label %a, label %b\n"
    f"a:\nstore volatile i32 1, ptr %p\n{BARRIER}\nbr label %c\n"
    f"b:\n{BARRIER}\nstore volatile i32 2, ptr %p\nbr label %c\n"
    "c:\n%out = add i32 %in, 4",
}
FLAGS = [
    "-O1",
    "-O0",
    "-Os",
    "--ftz",
    "--fp-contract=fast",
    "--restrict",
    "--atomic-scope=device",
    "--target-cpu=sm_90a",
    "--target-feature=+ptx83",
    "--max-registers=k3=40",
    "--launch-bounds=128",
    "--disable-pass=instcombine",
    "--emit=llvm-ir",
    "-Wdivergent-barrier",
]
FIXED = f"""
@tile = internal addrspace(3) global i32 undef
define internal void @lock(ptr %p) noinline {{
  br label %spin
spin:
  %old = atomicrmw xchg ptr %p, i32 1 acquire
  %held = icmp ne i32 %old, 0
  br i1 %held, label %spin, label %done
done:
  store atomic i32 0, ptr %p release, align 4
  {BARRIER}
  ret void
}}
"""


class Program:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.names = 0
        features = [*FEATURES, *FEATURES]
        self.kernels = [self.kernel(feature) for feature in features]
        self.helpers = {
            f"{kind}{n}": self.steps(6)
            for kind in ("inlined", "called")
            for n in range(2)
        }
        self.data = {
            f"{kind}{n}": rng.randrange(99)
            for kind in ("table", "static")
            for n in range(2)
        }
        self.flags = []

    def steps(self, count):
        rng = self.rng
        return [(rng.choice(OPERATIONS), rng.randrange(3, 999)) for _ in range(count)]

    def kernel(self, feature):
        self.names += 1
        return {
            "name": f"k{self.names}",
            "feature": feature,
            "n": self.rng.randrange(2),
            "steps": self.steps(45),
        }

    def edit(self, kind):
        rng = self.rng
        at = rng.randrange(len(self.kernels))
        if kind in ("kernel", "helper"):
            helper = rng.choice(list(self.helpers.values()))
            steps = self.kernels[at]["steps"] if kind == "kernel" else helper
            start = rng.randrange(len(steps))
            steps[start : start + 1] = self.steps(rng.randrange(1, 4))
        elif kind == "feature":
            self.kernels[at]["feature"] = rng.choice(list(FEATURES))
        elif kind == "add":
            self.kernels.insert(at, self.kernel("text"))
        elif kind == "remove":
            del self.kernels[at]
        elif kind == "static":
            self.data[rng.choice(list(self.data))] += 1
        else:
            self.flags = [] if self.flags else rng.sample(FLAGS, 2)

    def __str__(self):
        def chain(steps):
            lines = [
                f"%m{i} = {operation} i32 %v{i}, {number}\n%s{i} = lshr i32 %m{i}, 7\n"
                f"%v{i + 1} = xor i32 %m{i}, %s{i}\n"
                for i, (operation, number) in enumerate(steps)
            ]
            return "".join(lines), f"%v{len(steps)}"

        text = [FIXED]
        for name, value in self.data.items():
            if name.startswith("table"):
                text.append(
                    f"@{name} = internal constant [2 x i32] [i32 {value}, i32 1]"
                )
            else:
                text.append(f"@{name} = internal global i32 {value}")
        for name, steps in self.helpers.items():
            body, result = chain(steps)
            how = "noinline" if name.startswith("called") else ""
            text.append(
                f"define internal i32 @{name}(i32 %v0) {how} {{\n{body}ret i32 {result}\n}}"
            )
        for index, kernel in enumerate(self.kernels):
            body, result = chain(kernel["steps"])
            feature = FEATURES[kernel["feature"]].format(n=kernel["n"], text=index)
            text.append(
                f'@.str.{index} = private constant [4 x i8] c"{kernel["name"]:4}"\n'
                f"define ptx_kernel void @{kernel['name']}(ptr %p, i32 %v0) {{\n{body}"
                f"%in = freeze i32 {result}\n{feature}\n"
                "%x = load float, ptr %p\n%y = uitofp i32 %out to float\n"
                "%xy = fmul float %x, %y\n%sum = fadd float %xy, %x\n"
                "store float %sum, ptr %p\nret void\n}"
            )
        return "\n".join(text)


if __name__ == "__main__":
    print(Program(int(sys.argv[1])))
