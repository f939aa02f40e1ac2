"""usage: same_work.py OURS.cubin NVCC.cubin

Requires of each kernel the copies, barriers, fences and products of its twin.
"""

import re
import subprocess
import sys

WORK = re.compile(
    r"LDGSTS|LDGDEPBAR|DEPBAR|ARRIVES|SYNCS|UBLK|UTMA|UCGABAR|FENCE|MEMBAR|CCTL|[HI]MMA"
)
# Their twins are plain loops.
PLAIN = re.compile(r"wgmma|mma_e")
# wmma takes two instructions where one will do.
BETTER = {
    "mma_i8": {"IMMA.16832.S8.S8"},
    "mma_u8": {"IMMA.16832.U8.U8"},
    "mma_tf32": {"HMMA.1688.F32.TF32"},
}


def work(cubin):
    text = subprocess.check_output(["cuobjdump", "-sass", cubin], text=True)
    kernels = {}
    for body in text.split("Function : ")[1:]:
        name = body.split()[0]
        opcodes = re.findall(r"^\s+/\*\w{4}\*/\s+(?:@\S+ )?([\w.]+)", body, re.M)
        # The twins of the products read global memory, and need no fence.
        wanted = re.compile(r"[HI]MMA") if name.startswith("mma") else WORK
        if not PLAIN.match(name):
            kernels[name] = {opcode for opcode in opcodes if wanted.match(opcode)}
    return kernels


ours, theirs = map(work, sys.argv[1:])
assert ours.keys() == theirs.keys(), ours.keys() ^ theirs.keys()
theirs |= BETTER
assert sum(map(bool, ours.values())) >= 24
differ = [name for name in ours if ours[name] != theirs[name]]
for name in differ:
    print(
        name, "has", ours[name] - theirs[name], "in place of", theirs[name] - ours[name]
    )
sys.exit(bool(differ))
