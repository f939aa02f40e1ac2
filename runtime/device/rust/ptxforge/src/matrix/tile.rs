use super::{A, B, Factor, machine};
use crate::copy::machine::{self as copies, Address};
use crate::copy::{Boxes, Buffer};
use crate::gpu::{Sm80, Sm90, Target};
use crate::warp;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// The widest swizzle, and all the banks of shared memory.
pub(crate) const PANEL_BYTES: usize = 128;

/// A matrix in shared memory, in the order that the copy engine and the tensor cores
/// agree on, and in which a warp reads a column without bank conflicts.
///
/// A row has 32 or 64 bytes, or a multiple of 128, and `ROWS` is a multiple of 8. Wider
/// rows are cut into panels of 128 bytes, which follow each other. Within a panel, the
/// pieces of 16 bytes are swizzled: their number in the row is XORed with as many bits
/// of their offset, from bit 7 up.
///
/// It is declared with [`shared!`](crate::shared!) or [`Dynamic`](crate::Dynamic). That
/// promise counts a product as a read, which lasts until it has been waited for. Each
/// method panics if its indices are outside the tile, or not the multiples that it asks
/// for.
#[repr(C, align(1024))]
pub struct Tile<T, const ROWS: usize, const COLUMNS: usize>(
    UnsafeCell<MaybeUninit<[[T; COLUMNS]; ROWS]>>,
);

/// A part of a [`Tile`], or the transpose of one, as a matrix of `ROWS` × `COLUMNS`.
#[derive(Clone, Copy)]
pub struct View<'t, T, const ROWS: usize, const COLUMNS: usize, const TRANSPOSED: bool = false> {
    pub(super) panels: Panels,
    tile: PhantomData<&'t UnsafeCell<T>>,
}

/// Where the rows of a view are. All but `start` is known when compiling.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub start: Address,
    /// The bytes of a row in one panel.
    pub width: u32,
    /// From one panel to the next.
    pub step: u32,
}

impl Panels {
    /// Of a row's byte, before the swizzle.
    #[inline(always)]
    pub fn offset(self, row: u32, byte: u32) -> u32 {
        byte / self.width * self.step + row * self.width + byte % self.width
    }

    #[inline(always)]
    fn swizzled(self, row: u32, byte: u32) -> u32 {
        let in_row = (byte % self.width) ^ ((row * self.width / 8) & (self.width - 16));
        byte / self.width * self.step + row * self.width + in_row
    }

    /// What a lane names to `ldmatrix`, for the 16 rows of 32 bytes from `row` and `byte`
    /// on. The swizzle repeats every eight rows, so only the last XOR joins the lane with
    /// the place, and the rest of that becomes the instruction's offset.
    #[inline(always)]
    #[track_caller]
    fn for_lane(self, row: u32, byte: u32, down_first: bool) -> Address {
        let lane = warp::lane() as u32 % 32;
        let (second, upper) = (lane / 8 % 2, lane / 16);
        let (down, across) = if down_first {
            (second, upper)
        } else {
            (upper, second)
        };
        let own = self.swizzled(lane % 8 + down * 8, across * 16) ^ (byte % self.width);
        let place = self.offset(row, byte - byte % self.width);
        self.start.plus(own).plus(place)
    }
}

impl<T: Copy, const ROWS: usize, const COLUMNS: usize> Tile<T, ROWS, COLUMNS> {
    /// What a barrier expects of a copy that fills it.
    pub const BYTES: usize = ROWS * COLUMNS * size_of::<T>();

    const WIDTH: usize = {
        let row = COLUMNS * size_of::<T>();
        assert!(
            matches!(size_of::<T>(), 1 | 2 | 4 | 8),
            "a tile's elements must have 1, 2, 4 or 8 bytes"
        );
        assert!(
            matches!(row, 32 | 64) || row > 0 && row.is_multiple_of(PANEL_BYTES),
            "a tile's rows must have 32 or 64 bytes, or a multiple of 128"
        );
        assert!(
            ROWS.is_multiple_of(8),
            "a tile must have a multiple of 8 rows"
        );
        if row < PANEL_BYTES { row } else { PANEL_BYTES }
    };

    /// All of it.
    #[inline(always)]
    pub fn view(&self) -> View<'_, T, ROWS, COLUMNS> {
        View::new(Panels {
            start: Address::of(self.0.get()),
            width: Self::WIDTH as u32,
            step: (ROWS * Self::WIDTH) as u32,
        })
    }

    /// Its transpose, which moves nothing.
    #[inline(always)]
    pub fn transposed(&self) -> View<'_, T, COLUMNS, ROWS, true> {
        self.view().transposed()
    }

    #[inline(always)]
    #[track_caller]
    fn offset(&self, row: usize, column: usize) -> u32 {
        assert!(row < ROWS && column < COLUMNS, "this is outside the tile");
        let byte = column * size_of::<T>();
        self.view().panels.swizzled(row as u32, byte as u32)
    }

    /// Reads one element.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, row: usize, column: usize) -> T {
        let offset = self.offset(row, column) as usize;
        // SAFETY: it is inside, and the declaration's promise holds.
        unsafe { self.0.get().byte_add(offset).cast::<T>().read() }
    }

    /// Writes one element. Before a copy or a [`Sum`](super::Sum) reads it, this thread
    /// needs a [`fence`](crate::copy::bulk::fence).
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, row: usize, column: usize, value: T) {
        let offset = self.offset(row, column);
        #[cfg(not(target_arch = "nvptx64"))]
        copies::note_unfenced(self.view().panels.start.plus(offset));
        // SAFETY: it is inside, and the declaration's promise holds.
        unsafe {
            self.0
                .get()
                .byte_add(offset as usize)
                .cast::<T>()
                .write(value)
        }
    }

    /// [Starts to copy](crate::copy::start_or_zero) the 16 bytes at `from`, or zeros if not
    /// `present`, to `row` from `column` on, which must be a multiple of 16 bytes.
    ///
    /// # Safety
    ///
    /// As for that function. `from` must be aligned to 16.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn start_copy(&self, row: usize, column: usize, from: *const T, present: bool)
    where
        for<'a> Target: Sm80,
    {
        assert!(
            column.is_multiple_of(16 / size_of::<T>()),
            "a copy must start at a multiple of 16 bytes"
        );
        let to = self.view().panels.start.plus(self.offset(row, column));
        unsafe { copies::start(to, from.cast(), 16, present) }
    }
}

impl<'t, T: Copy, const ROWS: usize, const COLUMNS: usize> View<'t, T, ROWS, COLUMNS> {
    /// `N` rows from `first` on. Both are multiples of 8.
    #[inline(always)]
    #[track_caller]
    pub fn rows<const N: usize>(self, first: usize) -> View<'t, T, N, COLUMNS> {
        const {
            assert!(
                N <= ROWS && N.is_multiple_of(8),
                "a view has a multiple of 8 of the tile's rows"
            )
        };
        assert!(
            first <= ROWS - N && first.is_multiple_of(8),
            "a view starts at a multiple of 8 rows, and ends inside the tile"
        );
        self.starting_at(first, 0)
    }

    /// `N` columns from `first` on. Both are multiples of 128 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn columns<const N: usize>(self, first: usize) -> View<'t, T, ROWS, N> {
        const {
            let is_whole = (N * size_of::<T>()).is_multiple_of(PANEL_BYTES);
            assert!(
                N > 0 && N <= COLUMNS && is_whole,
                "a view has whole panels of 128 bytes"
            );
        }
        assert!(
            first <= COLUMNS - N && first.is_multiple_of(PANEL_BYTES / size_of::<T>()),
            "a view starts at a multiple of 128 bytes, and ends inside the tile"
        );
        self.starting_at(0, first)
    }

    #[inline(always)]
    fn starting_at<const R: usize, const C: usize>(
        self,
        row: usize,
        column: usize,
    ) -> View<'t, T, R, C> {
        let offset = self
            .panels
            .offset(row as u32, (column * size_of::<T>()) as u32);
        let start = self.panels.start.plus(offset);
        View::new(Panels {
            start,
            ..self.panels
        })
    }

    /// Its transpose, which moves nothing.
    #[inline(always)]
    pub fn transposed(self) -> View<'t, T, COLUMNS, ROWS, true> {
        View::new(self.panels)
    }

    /// Writes what [`load_a`](Self::load_a) would read, by the whole warp: `stmatrix`.
    /// It needs a fence as [`Tile::set`] does.
    #[inline(always)]
    #[track_caller]
    pub fn store_a(self, row: usize, column: usize, a: A<T>)
    where
        T: Factor,
        for<'a> Target: Sm90,
    {
        machine::store(self.for_lane(row, column), a.0)
    }
}

impl<T: Copy, const ROWS: usize, const COLUMNS: usize, const TRANSPOSED: bool>
    View<'_, T, ROWS, COLUMNS, TRANSPOSED>
{
    #[inline(always)]
    fn new(panels: Panels) -> Self {
        Self {
            panels,
            tile: PhantomData,
        }
    }

    #[inline(always)]
    #[track_caller]
    fn for_lane(self, row: usize, column: usize) -> Address {
        let (row, column, rows, columns) = match TRANSPOSED {
            false => (row, column, ROWS, COLUMNS),
            true => (column, row, COLUMNS, ROWS),
        };
        assert!(
            row < rows.saturating_sub(15) && column < columns,
            "this is outside the tile"
        );
        let byte = column * size_of::<T>();
        assert!(
            row.is_multiple_of(8) && byte.is_multiple_of(32),
            "a fragment starts at a multiple of 8 rows and of 32 bytes of its tile"
        );
        self.panels.for_lane(row as u32, byte as u32, !TRANSPOSED)
    }

    /// The 16 × [`K`](Factor::K) from `row` and `column` on, by the whole warp: `ldmatrix`.
    /// In the tile they must start at a multiple of 8 rows and of 32 bytes. Only factors of
    /// 16 bits can come from a transposed view.
    #[inline(always)]
    #[track_caller]
    pub fn load_a(self, row: usize, column: usize) -> A<T>
    where
        T: Factor,
    {
        const { along_k::<T>(!TRANSPOSED) };
        A::from_words(machine::load(self.for_lane(row, column), TRANSPOSED))
    }

    /// The `K` × 16 from `row` and `column` on, as two right factors side by side. This
    /// is as [`load_a`](Self::load_a), but here all but those of 16 bits *must* come from a
    /// transposed view.
    #[inline(always)]
    #[track_caller]
    pub fn load_b(self, row: usize, column: usize) -> [B<T>; 2]
    where
        T: Factor,
    {
        const { along_k::<T>(TRANSPOSED) };
        let [a, b, c, d] = machine::load(self.for_lane(row, column), !TRANSPOSED);
        [B::from_words([a, b]), B::from_words([c, d])]
    }
}

pub(super) const fn along_k<T>(rows_run_along_k: bool) {
    assert!(
        rows_run_along_k || size_of::<T>() == 2,
        "unless a factor has 16 bits, the rows of its tile must run along K: \
         the left is a plain view, and the right a transposed one"
    );
}

impl<T: Copy, const ROWS: usize, const COLUMNS: usize> Buffer for View<'_, T, ROWS, COLUMNS> {
    #[inline(always)]
    fn boxes(self) -> Boxes {
        let width = Tile::<T, ROWS, COLUMNS>::WIDTH;
        Boxes {
            start: self.panels.start,
            count: COLUMNS * size_of::<T>() / width,
            step: self.panels.step as usize,
            width: width / size_of::<T>(),
            shape: (ROWS * width, width),
        }
    }
}

impl<T: Copy, const ROWS: usize, const COLUMNS: usize> Buffer for &Tile<T, ROWS, COLUMNS> {
    #[inline(always)]
    fn boxes(self) -> Boxes {
        self.view().boxes()
    }
}
