//! `std` names this crate on every target. On a GPU there is nothing in it.

#![no_std]
