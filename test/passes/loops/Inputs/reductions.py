"""usage: reductions.py MODULE"""

import random
import sys

from gpu import Buffer, Module

rng = random.Random(1)
x = Buffer("I", [rng.randrange(16) for _ in range(200)])
wrong = Buffer("I", [1] * 32)
Module(sys.argv[1]).launch("reductions", 1, 32, x.slice(), wrong.slice())
assert not any(wrong.read()), [bin(bits) for bits in wrong.read()]
