use crate::machine;
use core::marker::PhantomData;

/// Dynamic shared memory as one `T`, of any alignment. Statics have 48 KiB in all,
/// which a pipeline of tiles soon outgrows.
///
/// ```
/// use core::cell::Cell;
/// use ptxforge::{Dynamic, prelude::*};
///
/// type Table = [Cell<u32>; 20_000];
///
/// #[kernel]
/// fn last(to: Out<u32>) {
///     // SAFETY: there is one thread, and it writes before it reads.
///     let table = unsafe { Dynamic::<Table>::get() };
///     table[19_999].set(7);
///     *to.element().unwrap().1 = table[19_999].get();
/// }
///
/// let mut to = [0];
/// last::on_cpu(Launch::new(1, 1).shared_bytes(Dynamic::<Table>::BYTES), &mut to)?;
/// assert_eq!(to, [7]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
pub struct Dynamic<T>(PhantomData<T>);

impl<T> Dynamic<T> {
    /// What the launch must give: a `T`, and room to align it.
    pub const BYTES: usize = size_of::<T>() + align_of::<T>().saturating_sub(16);

    /// The `T` of this block. Panics if the launch has given less than
    /// [`BYTES`](Self::BYTES).
    ///
    /// # Safety
    ///
    /// As for [`shared::dynamic`](crate::shared::dynamic). All of `T` must be cells,
    /// atomics, barriers or tiles.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get() -> &'static T {
        const {
            assert!(
                align_of::<T>() <= 1024,
                "shared memory is aligned to at most 1024"
            )
        };
        let (start, bytes) = machine::dynamic_shared();
        assert!(
            bytes >= Self::BYTES,
            "the launch gives too little dynamic shared memory: {bytes} bytes of {}",
            Self::BYTES
        );
        let address =
            on_gpu!(=> crate::copy::machine::Address::of(start).0 as usize, else start.addr());
        let gap = address.wrapping_neg() & (align_of::<T>() - 1) & !15;
        unsafe { &*start.add(gap).cast() }
    }
}
