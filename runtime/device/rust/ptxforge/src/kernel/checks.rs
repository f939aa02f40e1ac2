//! Which types a kernel may take.

use super::NoHostAddresses;
use crate::copy::TensorMap;
use crate::out::{Out, OutGrid, OutRows};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to a GPU",
    label = "a kernel takes data that is `Copy`, a reference, a slice or an `Out`"
)]
pub trait Value {}
#[diagnostic::do_not_recommend]
impl<T: Copy> Value for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot point to a GPU's buffer",
    label = "take a slice, or a reference to a type of known size"
)]
pub trait Reference {
    type Element;
}
#[diagnostic::do_not_recommend]
impl<T> Reference for &T {
    type Element = T;
}
#[diagnostic::do_not_recommend]
impl<T> Reference for &[T] {
    type Element = T;
}

#[diagnostic::on_unimplemented(
    message = "the threads of a safe kernel cannot share `{Self}`",
    label = "this is not `Sync`, so they could race",
    note = "take an `Out` or atomics, or make the kernel an `unsafe fn`"
)]
pub trait Shareable {}
#[diagnostic::do_not_recommend]
impl<T: Sync> Shareable for T {}

/// The types that give each thread its own elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has the name of one of ptxforge's outputs, but is none",
    label = "pass it under another name"
)]
pub trait Output: Sized {
    type Element;
    /// What a launch takes for it.
    type Buffer;
    /// A reference that lives as long as it does.
    type Life;

    fn lend(buffer: Self::Buffer) -> Self;
}

impl<'a, T> Output for Out<'a, T> {
    type Element = T;
    type Buffer = &'a mut [T];
    type Life = &'a ();

    fn lend(buffer: Self::Buffer) -> Self {
        Self::new(buffer)
    }
}

macro_rules! tables {
    ($($table:ident),*) => {$(
        impl<'a, T> Output for $table<'a, T> {
            type Element = T;
            type Buffer = (&'a mut [T], usize);
            type Life = &'a ();

            #[track_caller]
            fn lend((buffer, width): Self::Buffer) -> Self {
                Self::new(buffer, width)
            }
        }
    )*};
}
tables!(OutRows, OutGrid);

#[diagnostic::on_unimplemented(
    message = "this has the name of ptxforge's `TensorMap`, but is none",
    label = "pass it under another name"
)]
pub trait Map {}
#[cfg(target_arch = "nvptx64")]
impl<const NUMBER: u32> Map for super::MapParameter<&TensorMap, NUMBER> {}
#[cfg(not(target_arch = "nvptx64"))]
impl Map for &TensorMap {}

// Each check is a function that compiles only for what passes it. They give the
// type of the data, for `shared`.

pub const fn value<T: Value + NoHostAddresses + 'static>() -> Option<T> {
    None
}

pub const fn reference<R>() -> Option<R::Element>
where
    R: Reference<Element: NoHostAddresses + 'static>,
{
    assert!(
        !core::mem::needs_drop::<R::Element>(),
        "a kernel cannot take a reference to what owns memory of the host, as a Vec does; take a slice"
    );
    None
}

pub const fn output<O>() -> Option<O::Element>
where
    O: Output<Element: Value + NoHostAddresses + 'static>,
{
    None
}

pub const fn map<M: Map>() -> Option<()> {
    None
}

pub const fn shared<T: Shareable>(data: Option<T>) -> Option<T> {
    data
}
