//! Accesses with a hint, for a value of any type, in the widest pieces that its
//! alignment allows. The pieces are `MaybeUninit`, since it may have padding.

use core::mem::MaybeUninit;

unsafe extern "unadjusted" {
    /// Only global memory has caches to give a hint to. The linker knows the
    /// answer for what a kernel's parameters point to.
    #[link_name = "llvm.nvvm.isspacep.global"]
    safe fn is_global(place: *const u8) -> bool;
}

type Short = MaybeUninit<u16>;
type Word = MaybeUninit<u32>;

/// Calls `access` with the offset of each piece, and its size.
#[inline(always)]
fn pieces<T>(mut access: impl FnMut(usize, usize)) {
    let size = const {
        if align_of::<T>() < 16 {
            align_of::<T>()
        } else {
            16
        }
    };
    for piece in 0..size_of::<T>() / size {
        access(piece * size, size);
    }
}

macro_rules! loads {
    ($($name:ident = $ld:literal;)*) => {$(
        #[inline(always)]
        pub fn $name<T: Copy>(place: &T) -> T {
            if !is_global((&raw const *place).cast()) {
                return *place;
            }
            let place = &raw const *place;
            let mut value = MaybeUninit::<T>::uninit();
            pieces::<T>(#[inline(always)] |offset, size| unsafe {
                let (from, to) = (place.byte_add(offset), value.as_mut_ptr().byte_add(offset));
                let (short, a, b, c, d): (Short, Word, Word, Word, Word);
                match size {
                    1 => {
                        lone_asm!(concat!($ld, ".u8 {}, [{}];"), lateout(reg16) short, in(reg64) from,
                            options(pure, readonly));
                        to.cast::<u8>().copy_from_nonoverlapping(short.as_ptr().cast(), 1);
                    }
                    2 => {
                        lone_asm!(concat!($ld, ".b16 {}, [{}];"), lateout(reg16) short, in(reg64) from,
                            options(pure, readonly));
                        *to.cast() = short;
                    }
                    4 => {
                        lone_asm!(concat!($ld, ".b32 {}, [{}];"), lateout(reg32) a, in(reg64) from,
                            options(pure, readonly));
                        *to.cast() = a;
                    }
                    8 => {
                        lone_asm!(concat!($ld, ".v2.b32 {{{}, {}}}, [{}];"), lateout(reg32) a,
                            lateout(reg32) b, in(reg64) from, options(pure, readonly));
                        *to.cast() = [a, b];
                    }
                    _ => {
                        lone_asm!(concat!($ld, ".v4.b32 {{{}, {}, {}, {}}}, [{}];"), lateout(reg32) a,
                            lateout(reg32) b, lateout(reg32) c, lateout(reg32) d, in(reg64) from,
                            options(pure, readonly));
                        *to.cast() = [a, b, c, d];
                    }
                }
            });
            unsafe { value.assume_init() }
        }
    )*};
}

loads! {
    streaming = "ld.global.cs";
    read_only = "ld.global.nc";
}

#[inline(always)]
pub fn store<T: Copy>(place: &mut T, value: T) {
    if !is_global((&raw const *place).cast()) {
        return *place = value;
    }
    let place = &raw mut *place;
    pieces::<T>(
        #[inline(always)]
        |offset, size| unsafe {
            let (from, to) = ((&raw const value).byte_add(offset), place.byte_add(offset));
            let word = |index: usize| *from.cast::<Word>().add(index);
            match size {
                1 | 2 => {
                    let mut short = Short::zeroed();
                    short
                        .as_mut_ptr()
                        .cast::<u8>()
                        .copy_from_nonoverlapping(from.cast(), size);
                    if size == 1 {
                        lone_asm!("st.global.cs.u8 [{}], {};", in(reg64) to, in(reg16) short);
                    } else {
                        lone_asm!("st.global.cs.b16 [{}], {};", in(reg64) to, in(reg16) short);
                    }
                }
                4 => lone_asm!("st.global.cs.b32 [{}], {};", in(reg64) to, in(reg32) word(0)),
                8 => lone_asm!("st.global.cs.v2.b32 [{}], {{{}, {}}};", in(reg64) to,
                in(reg32) word(0), in(reg32) word(1)),
                _ => lone_asm!("st.global.cs.v4.b32 [{}], {{{}, {}, {}, {}}};", in(reg64) to,
                in(reg32) word(0), in(reg32) word(1), in(reg32) word(2), in(reg32) word(3)),
            }
        },
    );
}
