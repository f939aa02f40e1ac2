"""Writes a seeded C program of loops over 64-bit indices, to test their ranges.

usage: generate_ranges.py SEED COUNT

The functions touch no memory, so their sizes can be huge. The program runs each
on numbers near the edges of 31, 32 and 64 bits, and prints a digest for each.
"""

import random
import sys

HEAD = """
typedef unsigned long Word;
int printf(const char *, ...);
static Word Digest, State;
static int Fuel;
__attribute__((noinline)) static void see(Word V) { Digest = Digest * 1000003 + V; }
__attribute__((noinline)) static void touch(char *At) { see((Word)At); }
__attribute__((noinline)) static int tired(void) { return --Fuel < 0; }
static Word least(Word A, Word B) { return A < B ? A : B; }
static Word most(Word A, Word B) { return A < B ? B : A; }
static Word below(Word Limit) {
  State = State * 6364136223846793005 + 1442695040888963407;
  return (State >> 33) % Limit;
}
__attribute__((noinline)) static Word number(void) {
  static const Word Edges[] = {0, 1UL << 16, 1UL << 31, 1UL << 31, 1UL << 32, 1UL << 63};
  return below(2) ? below(12) : Edges[below(6)] + below(12) - 9;
}
static Word size(void) { return below(8) ? number() & 0x7fffffff : number(); }
"""

MAIN = """
int main(void) {{
  static void (*volatile All[])(char *, Word, Word, Word, int, unsigned) = {{{}}};
  for (unsigned K = 0; K < sizeof All / sizeof *All; ++K) {{
    for (int Case = 0; Case < 2000; ++Case) {{
      Word N = size(), M = size(), S = size(), I = number(), U = number();
      Fuel = 60;
      All[K](0, N, M, S, I, U);
    }}
    printf("f%u %lx\\n", K, Digest);
    Digest = 0;
  }}
}}
"""

TERMS = ["n", "m", "s", "n", "m", "(Word)i", "(Word)u", "0UL", "1UL", "2UL", "5UL"]
FORMS = """\
({0} + {1})|({0} + {1})|({0} - {1})|({0} - {1})|({0} * {1})|({0} + 1)|({0} - 1)
({0} / most({1}, 1))|({0} % most({1}, 1))|({0} >> 1)|({0} << 1)|({0} & {1})
({0} ^ {1})|least({0}, {1})|most({0}, {1})|(most({0}, {1}) - {1})|(Word)(int){0}
(Word)(unsigned){0}|(Word)((long){0} >> 2)|({0} + ({2}))|({2} ? {0} : {1})
(Word)(unsigned)number()|(Word)(int)number()""".replace("\n", "|").split("|")
LOOPS = [
    "for (Word {k} = {0}; {k} < {1}; ++{k})",
    "for (Word {k} = {0}; {k} != {1}; ++{k})",
    "for (Word {k} = {0}; {k} <= {1}; {k} += {2})",
    "for (Word {k} = {0}; {k} < {1}; {k} += {2})",
    "for (Word {k} = {0}; {k} != 0; --{k})",
    "for (Word {k} = {0}; {k} > {1}; {k} -= 3)",
    "for (Word {k} = {0}; (long){k} >= 0; --{k})",
    "for (Word {k} = {0}; {k} > 1; {k} -= {k} / 2)",
    "for (Word {k} = {0}, e = least({1}, 9); e--; {k} += {2})",
]
STEPS = [
    "if ({v} >= {0}) return; touch(p + {v});",
    "{{ Word at = {0}; if (at >= n) return; touch(p + 4 * at); }}",
    "{{ Word at = {0}; if (at < m) touch(p + at), a = at; }}",
    "if ({c}) {a} = {0};",
    "if ({c}) ++{a};",
    "{a} += {0};",
    "{a} = {0};",
    "if ({a}) --{a};",
    "see({0});",
    "see((Word)(float)({0} >> 1));",
    "if ({c}) return;",
]


def condition(rng, names, depth=1):
    cast = rng.choice(["", "", "", "(long)"])
    relation = rng.choice(["<", "<", "<=", ">", ">=", "==", "!="])
    return relation.join(cast + value(rng, names, depth) for _ in range(2))


def value(rng, names, depth=2):
    if depth == 0 or rng.randrange(3) == 0:
        return rng.choice(rng.choice([TERMS, names]))
    operands = [value(rng, names, depth - 1) for _ in range(2)]
    return rng.choice(FORMS).format(*operands, condition(rng, names, 0))


def statement(rng, names, depth):
    if depth and rng.randrange(3) == 0:
        return loop(rng, names, depth)
    if depth and rng.randrange(6) == 0:
        return f"if ({condition(rng, names)}) {{ {block(rng, names, depth - 1)} }}"
    return rng.choice(STEPS).format(
        value(rng, names),
        v=rng.choice(names),
        a=rng.choice("ab"),
        c=condition(rng, names),
    )


def loop(rng, names, depth):
    counter = f"k{len(names)}"
    head = rng.choice(LOOPS).format(*(value(rng, names, 1) for _ in "abc"), k=counter)
    body = block(rng, [*names, counter], depth - 1)
    return f"{head} {{ if (tired()) goto end; touch(p + {counter}); {body} }}"


def block(rng, names, depth):
    return " ".join(statement(rng, names, depth) for _ in range(rng.randrange(1, 5)))


def main():
    seed, count = map(int, sys.argv[1:])
    rng, names = random.Random(seed), ["a", "b"]
    print(HEAD)
    for number in range(count):
        print(
            f"void f{number}(char *p, Word n, Word m, Word s, int i, unsigned u) {{",
            f"Word a = {value(rng, TERMS, 0)}, b = {value(rng, TERMS, 0)};",
            block(rng, names, 0),
            loop(rng, names, 3),
            "end: see(a); see(b); }",
        )
    print(MAIN.format(", ".join(f"f{number}" for number in range(count))))


main()
