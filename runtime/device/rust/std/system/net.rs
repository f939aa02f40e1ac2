//! There is no network.

use crate::netc::{in_addr, in6_addr, sockaddr};
use crate::{Error, RtFd};
use collections::collections::VecDeque;
use core::time::Duration;

macro_rules! unsupported {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        pub fn $name($(_: $argument),*) -> $crate::Result<$result> {
            Err($crate::Error::NotImplemented)
        }
    )*};
}
pub(crate) use unsupported;

pub const PROTO_TCP: u8 = 1;
pub const PROTO_UDP: u8 = 2;
pub const SHUTDOWN_READ: u8 = 1;
pub const SHUTDOWN_WRITE: u8 = 2;

unsupported! {
    accept(RtFd) -> (RtFd, sockaddr);
    bind(u8, &sockaddr) -> RtFd;
    join_udp_multicast_v4(RtFd, &in_addr, &in_addr) -> ();
    join_udp_multicast_v6(RtFd, &in6_addr, u32) -> ();
    leave_udp_multicast_v4(RtFd, &in_addr, &in_addr) -> ();
    leave_udp_multicast_v6(RtFd, &in6_addr, u32) -> ();
    linger(RtFd) -> Option<Duration>;
    lookup_host(&str, u16) -> (u16, VecDeque<sockaddr>);
    nodelay(RtFd) -> bool;
    only_v6(RtFd) -> bool;
    peek(RtFd, &mut [u8]) -> usize;
    peer_addr(RtFd) -> sockaddr;
    read_timeout(RtFd) -> Option<Duration>;
    set_linger(RtFd, Option<Duration>) -> ();
    set_nodelay(RtFd, bool) -> ();
    set_nonblocking(RtFd, bool) -> ();
    set_only_v6(RtFd, bool) -> ();
    set_read_timeout(RtFd, Option<Duration>) -> ();
    set_ttl(RtFd, u32) -> ();
    set_udp_broadcast(RtFd, bool) -> ();
    set_udp_multicast_loop_v4(RtFd, bool) -> ();
    set_udp_multicast_loop_v6(RtFd, bool) -> ();
    set_udp_multicast_ttl_v4(RtFd, u32) -> ();
    set_write_timeout(RtFd, Option<Duration>) -> ();
    shutdown(RtFd, u8) -> ();
    socket_addr(RtFd) -> sockaddr;
    take_error(RtFd) -> Option<Error>;
    tcp_connect(&sockaddr, Duration, bool) -> RtFd;
    ttl(RtFd) -> u32;
    udp_broadcast(RtFd) -> bool;
    udp_connect(RtFd, &sockaddr) -> ();
    udp_multicast_loop_v4(RtFd) -> bool;
    udp_multicast_loop_v6(RtFd) -> bool;
    udp_multicast_ttl_v4(RtFd) -> u32;
    udp_peek_from(RtFd, &mut [u8]) -> (usize, sockaddr);
    udp_recv_from(RtFd, &mut [u8]) -> (usize, sockaddr);
    udp_send_to(RtFd, &[u8], &sockaddr) -> usize;
    write_timeout(RtFd) -> Option<Duration>;
}
