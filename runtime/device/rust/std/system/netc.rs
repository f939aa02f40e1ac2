//! The addresses that `std` passes to [`crate::net`], which refuses them all.

#![allow(non_camel_case_types)]

use core::net::{SocketAddrV4, SocketAddrV6};

pub use core::net::{Ipv4Addr as in_addr, Ipv6Addr as in6_addr};

pub const AF_INET: u8 = 4;
pub const AF_INET6: u8 = 6;

#[repr(C)]
pub union sockaddr {
    pub v4: Tagged<SocketAddrV4>,
    pub v6: Tagged<SocketAddrV6>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tagged<Address> {
    pub sin_family: u8,
    address: Address,
}

macro_rules! convert {
    ($($address:ty: $family:expr),*) => {$(
        impl From<$address> for Tagged<$address> {
            fn from(address: $address) -> Self {
                Self { sin_family: $family, address }
            }
        }

        impl From<Tagged<$address>> for $address {
            fn from(tagged: Tagged<$address>) -> Self {
                tagged.address
            }
        }
    )*};
}

convert!(SocketAddrV4: AF_INET, SocketAddrV6: AF_INET6);
