"""usage: same_opcodes.py OURS.cubin NVCC.cubin NVCC_FAST.cubin

Requires of each kernel the instructions of its twin, but for those that only
work out addresses and conditions, or scale a float.
"""

import re
import subprocess
import sys

ROUTINE = re.compile(
    r"U?(I[MA]|ISETP|LEA|LOP|PLOP|SHF\b|SEL|MOV|LDC|S2|CS2R|R2UR|PRMT|SGXT|VIADD|P2R)"
    r"|BRA|BPT|BS|EXIT|NOP|WARPSYNC|FADD|FMUL|VIMNMX|FSEL|FSETP|FMNMX|HFMA2.MMA R\d+, -RZ"
)

# Where the linker has seen that nothing writes; and a sum has no sign.
IMMATERIAL = re.compile(r"\.CONSTANT|(?<=SUM)\.S32")
# CUDA's header hides that the address is global, so nvcc tests for shared memory.
BETTER = {
    "add_halves": {"LDG.E", "REDG.E.ADD.F16x2.RN.STRONG.GPU"},
    "add_bfloats": {"LDG.E", "REDG.E.ADD.BF16x2.RN.STRONG.GPU"},
}


def opcodes(cubin):
    text = subprocess.check_output(["cuobjdump", "-sass", cubin], text=True)
    kernels = {}
    for body in text.split("Function : ")[1:]:
        lines = re.findall(r"^\s+/\*\w{4}\*/\s+(?:@\S+ )?(.*?);", body, re.M)
        kept = {line.split()[0] for line in lines if not ROUTINE.match(line)}
        name = body.split()[0]
        kernels[name] = {
            word if name == "read_only" else IMMATERIAL.sub("", word) for word in kept
        }
    return kernels


ours, plain, fast = map(opcodes, sys.argv[1:])
assert ours.keys() == plain.keys(), ours.keys() ^ plain.keys()
differ = False
for name, got in ours.items():
    wanted = BETTER.get(name) or (fast if name.startswith("fast_") else plain)[name]
    if got != wanted:
        differ = True
        print(name, "has", got - wanted, "in place of", wanted - got)
sys.exit(differ)
