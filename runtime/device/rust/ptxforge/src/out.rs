//! Buffers that a kernel writes, of which each thread gets its own part.
//!
//! | type | thread `i`, or `(x, y)`, of the grid owns | launch |
//! | --- | --- | --- |
//! | [`Out`] | element `i` | of one dimension |
//! | [`OutRows`] | row `i` | of one dimension |
//! | [`OutGrid`] | column `x` of row `y` | of one or two |
//!
//! Where there are more parts than threads, a thread also owns every part that
//! is a whole number of grids further on; iterating gives them all. Who owns
//! what is settled by the launch, so threads cannot disagree on it. A launch of
//! more dimensions than the table allows panics.
//!
//! Elements hold what the buffer held, so they can be read and updated.

use crate::stride::Indices;
use crate::thread::{block_dim, global_dim, global_idx, grid_dim};
use core::marker::PhantomData;
use core::slice;

/// Elements, each of one thread. For a few of them together, take
/// `Out<[T; N]>`.
///
/// ```
/// use ptxforge::prelude::*;
///
/// #[kernel]
/// fn squares(out: Out<usize>) {
///     for (i, square) in out {
///         *square = i * i;
///     }
/// }
///
/// let mut numbers = [0; 5];
/// squares::on_cpu(Launch::new(1, 2), &mut numbers)?;
/// assert_eq!(numbers, [0, 1, 4, 9, 16]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[repr(C)]
pub struct Out<'a, T> {
    pointer: *mut T,
    len: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

/// Rows of a length that the launch gives, each of one thread.
///
/// ```
/// use ptxforge::prelude::*;
///
/// #[kernel]
/// fn sort_rows(rows: OutRows<u32>) {
///     if let Some((_, row)) = rows.row() {
///         row.sort_unstable();
///     }
/// }
///
/// let mut table = [3, 1, 2, 9, 8, 7];
/// sort_rows::on_cpu(2, (&mut table, 3))?;
/// assert_eq!(table, [1, 2, 3, 7, 8, 9]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[repr(C)]
pub struct OutRows<'a, T> {
    pointer: *mut T,
    rows: usize,
    width: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

/// A matrix or a picture, row after row, with each element of one thread.
///
/// With a grid of `(1, rows)` blocks, each block owns a row. With a width of
/// one as well, its first thread owns the block's one result.
///
/// ```
/// use ptxforge::prelude::*;
///
/// #[kernel]
/// fn products(table: OutGrid<usize>) {
///     if let Some(((x, y), product)) = table.element() {
///         *product = (x + 1) * (y + 1);
///     }
/// }
///
/// let mut table = [0; 6];
/// products::on_cpu((3, 2), (&mut table, 3))?;
/// assert_eq!(table, [1, 2, 3, 2, 4, 6]);
/// # Ok::<(), ptxforge::cpu::Error>(())
/// ```
#[repr(C)]
pub struct OutGrid<'a, T> {
    pointer: *mut T,
    rows: usize,
    width: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

/// The element at `index`. Told that it is not null, LLVM drops the test that
/// an `Option` of it would leave.
#[inline(always)]
unsafe fn place<T>(start: *mut T, index: usize) -> *mut T {
    unsafe {
        let element = start.add(index);
        core::hint::assert_unchecked(!element.is_null());
        element
    }
}

impl Indices {
    /// Threads that differ only in `y` or `z` would share theirs.
    #[inline(always)]
    #[track_caller]
    fn of_line() -> Self {
        let (block, grid) = (block_dim(), grid_dim());
        assert!(
            block.y | block.z | grid.y | grid.z == 1,
            "Out and OutRows need a launch of one dimension"
        );
        Self {
            next: global_idx().x,
            step: global_dim().x,
        }
    }

    #[inline(always)]
    #[track_caller]
    fn of_plane() -> [Self; 2] {
        assert!(
            block_dim().z | grid_dim().z == 1,
            "OutGrid needs a launch of one or two dimensions"
        );
        let (at, size) = (global_idx(), global_dim());
        [(at.x, size.x), (at.y, size.y)].map(|(next, step)| Self { next, step })
    }
}

impl<'a, T> Out<'a, T> {
    /// Lends `buffer` to the threads.
    #[inline(always)]
    pub fn new(buffer: &'a mut [T]) -> Self {
        Self {
            pointer: buffer.as_mut_ptr(),
            len: buffer.len(),
            borrowed: PhantomData,
        }
    }

    /// The elements of all threads together.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no thread has an element.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// This thread's first element with its index, for a launch that has a
    /// thread for each.
    #[inline(always)]
    #[track_caller]
    pub fn element(self) -> Option<(usize, &'a mut T)> {
        self.into_iter().next()
    }
}

impl<'a, T> OutRows<'a, T> {
    /// This thread's first row with its index, for a launch that has a thread
    /// for each.
    #[inline(always)]
    #[track_caller]
    pub fn row(self) -> Option<(usize, &'a mut [T])> {
        self.into_iter().next()
    }
}

impl<'a, T> OutGrid<'a, T> {
    /// This thread's first element with its `(x, y)`, for a launch that has a
    /// thread for each.
    #[inline(always)]
    #[track_caller]
    pub fn element(self) -> Option<((usize, usize), &'a mut T)> {
        let [Indices { next: x, .. }, Indices { next: y, .. }] = Indices::of_plane();
        // SAFETY: it is in bounds and this thread's, and `self` is spent.
        (x < self.width && y < self.rows).then(|| ((x, y), unsafe { self.at(x, y) }))
    }

    #[inline(always)]
    unsafe fn at(&self, x: usize, y: usize) -> &'a mut T {
        unsafe { &mut *place(self.pointer, y * self.width + x) }
    }
}

macro_rules! tables {
    ($($table:ident),*) => {$(
        impl<'a, T> $table<'a, T> {
            /// Lends `buffer` to the threads, as rows of `width` elements.
            ///
            /// # Panics
            ///
            /// If the buffer is not a whole number of rows.
            #[track_caller]
            pub fn new(buffer: &'a mut [T], width: usize) -> Self {
                let len = buffer.len();
                assert!(len.is_multiple_of(width), "{len} elements are not rows of {width}");
                Self {
                    pointer: buffer.as_mut_ptr(),
                    rows: len.checked_div(width).unwrap_or(0),
                    width,
                    borrowed: PhantomData,
                }
            }

            /// The rows of all threads together.
            #[inline(always)]
            pub fn rows(&self) -> usize {
                self.rows
            }

            /// The elements in a row.
            #[inline(always)]
            pub fn width(&self) -> usize {
                self.width
            }
        }
    )*};
}
tables!(OutRows, OutGrid);

macro_rules! outputs {
    ($($output:ident gives $iterator:ident),*) => {$(
        impl<T> $output<'_, T> {
            /// The same for a shorter time, to pass on or to use more than once.
            #[inline(always)]
            pub fn reborrow(&mut self) -> $output<'_, T> {
                $output { borrowed: PhantomData, ..*self }
            }

            /// Goes through this thread's parts, and leaves `self` for another use.
            #[inline(always)]
            #[track_caller]
            pub fn iter_mut(&mut self) -> $iterator<'_, T> {
                self.reborrow().into_iter()
            }

            /// The start of the whole buffer, for a division that these types lack.
            #[inline(always)]
            pub fn as_mut_ptr(&mut self) -> *mut T {
                self.pointer
            }
        }
    )*};
}
outputs!(Out gives Elements, OutRows gives Rows, OutGrid gives GridElements);

/// One thread's elements of an [`Out`], with their indices.
pub struct Elements<'a, T>(Out<'a, T>, Indices);

impl<'a, T> IntoIterator for Out<'a, T> {
    type Item = (usize, &'a mut T);
    type IntoIter = Elements<'a, T>;

    #[inline(always)]
    #[track_caller]
    fn into_iter(self) -> Elements<'a, T> {
        Elements(self, Indices::of_line())
    }
}

impl<'a, T> Iterator for Elements<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self(out, indices) = self;
        let index = indices.take_below(out.len)?;
        // SAFETY: it is in bounds and this thread's, and is given once.
        Some((index, unsafe { &mut *place(out.pointer, index) }))
    }
}

/// One thread's rows of an [`OutRows`], with their indices.
pub struct Rows<'a, T>(OutRows<'a, T>, Indices);

impl<'a, T> IntoIterator for OutRows<'a, T> {
    type Item = (usize, &'a mut [T]);
    type IntoIter = Rows<'a, T>;

    #[inline(always)]
    #[track_caller]
    fn into_iter(self) -> Rows<'a, T> {
        Rows(self, Indices::of_line())
    }
}

impl<'a, T> Iterator for Rows<'a, T> {
    type Item = (usize, &'a mut [T]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self(out, indices) = self;
        let index = indices.take_below(out.rows)?;
        // SAFETY: it is in bounds and this thread's, and is given once.
        let row =
            unsafe { slice::from_raw_parts_mut(place(out.pointer, index * out.width), out.width) };
        Some((index, row))
    }
}

/// One thread's elements of an [`OutGrid`], row by row, with their `(x, y)`.
pub struct GridElements<'a, T> {
    out: OutGrid<'a, T>,
    first_column: usize,
    across: Indices,
    down: Indices,
}

impl<'a, T> IntoIterator for OutGrid<'a, T> {
    type Item = ((usize, usize), &'a mut T);
    type IntoIter = GridElements<'a, T>;

    #[inline(always)]
    #[track_caller]
    fn into_iter(self) -> GridElements<'a, T> {
        let [across, down] = Indices::of_plane();
        GridElements {
            out: self,
            first_column: across.next,
            across,
            down,
        }
    }
}

impl<'a, T> Iterator for GridElements<'a, T> {
    type Item = ((usize, usize), &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let y = self.down.next;
        if y >= self.out.rows {
            return None;
        }
        let x = self.across.take_below(self.out.width)?;
        if self.across.next >= self.out.width {
            self.across.next = self.first_column;
            self.down.take_below(self.out.rows);
        }
        // SAFETY: it is in bounds and this thread's, and is given once.
        Some(((x, y), unsafe { self.out.at(x, y) }))
    }
}
