"""What the generators of Rust share: the crate's head, and a kernel's frame."""

import textwrap

from ..kernel import FIELD, NAME, Kernel
from . import inputs

WORDS = 16
INTEGERS = [f"{sign}{bits}" for bits in (8, 16, 32, 64, 128) for sign in "iu"]
FIELDS = {"f32": "float", "f64": "double"} | {t: f"i{t[1:]}" for t in INTEGERS}

PRELUDE = f"""\
#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]
#![allow(warnings, dangerous_implicit_autorefs, unconditional_panic)]
use core::cell::Cell;
use core::sync::atomic::{{Ordering::*, *}};
use ptxforge::{{shared, thread::*, warp}};

#[repr(C, align(16))]
pub struct Row {{
    i8: [i8; {FIELD}], i16: [i16; {FIELD // 2}], i32: [i32; {FIELD // 4}], i64: [i64; {FIELD // 8}],
    i128: [i128; {FIELD // 16}], halves: [u8; {2 * FIELD}],
    float: [f32; {FIELD // 4}], double: [f64; {FIELD // 8}], noise: [u32; {FIELD // 4}],
}}
type Results = [u64; {WORDS}];

static RESULTS: AtomicPtr<Results> = AtomicPtr::new(core::ptr::null_mut());

/// Stores the column of the panic in the thread's first word, and ends the thread.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {{
    unsafe {{
        let column = info.location().map_or(1, |at| at.column());
        (*RESULTS.load(Relaxed).wrapping_add(thread_idx().x))[0] = column as u64;
        #[cfg(target_arch = "nvptx64")]
        core::arch::asm!("exit;", options(noreturn));
        #[cfg(not(target_arch = "nvptx64"))]
        ptxforge::exit()
    }}
}}
"""


def bits_of(t):
    return int(t[1:])


class Builder:
    """The body sees `t`, its thread; `row`, its inputs; and `out`, its results."""

    def __init__(self, rng, threads):
        self.rng, self.threads, self.reader = rng, threads, inputs.Reader()
        self.noises = 0
        self.reads = {"row.noise": (inputs.OFFSETS["noise"], FIELD)}

    def element(self, field, size):
        offset = self.reader.take(field, field, size)
        text = f"row.{field}[{(offset - inputs.OFFSETS[field]) // size}]"
        self.reads[text] = offset, size
        return text

    def load(self, t):
        x = self.element(FIELDS[t], bits_of(t) // 8)
        return f"({x} as {t})" if t[0] == "u" else x

    def noise(self):
        self.noises += 1
        return f"row.noise[{self.noises % (FIELD // 4)}]"

    def below(self, limit):
        return f"({self.noise()} as usize % {limit})"

    def constant(self, t):
        bits = inputs.pattern(self.rng, FIELDS[t])
        if t[0] == "f":
            return f"{t}::from_bits({bits:#x})"
        return f"({bits:#x}_u{t[1:]} as {t})"

    def operand(self, t):
        return self.constant(t) if self.rng.random() < 0.25 else self.load(t)

    def finish(self, steps, statements, **facts):
        body = textwrap.indent("\n".join(statements), "    ")
        text = (
            "#[unsafe(no_mangle)]\n"
            f'pub unsafe extern "ptx-kernel" fn {NAME}(input: &[Row; {self.threads}], results: *mut Results) {{\n'
            "    let t = thread_idx().x;\n"
            "    let (row, out) = (&input[t], &mut *results.wrapping_add(t));\n"
            f"{body}\n}}\n"
        )
        reads = [(name, *place) for name, place in self.reads.items() if name in body]
        return Kernel(text, steps, self.threads, 8 * WORDS, reads, **facts)
