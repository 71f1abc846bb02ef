//! Opens the sockets that a daemon listens on, so that an address means the same on every system.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};

use socket2::{Domain, Socket, Type};

/// The most TCP connections that may wait to be accepted. The system may allow fewer.
const BACKLOG: i32 = 1024;

fn new_socket(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    // Linux and macOS take IPv4 on `[::]` too unless they are told otherwise, and Windows only when it is told to.
    if address.is_ipv6()
        && let Err(error) = socket.set_only_v6(false)
    {
        tracing::warn!("{address} will take IPv6 alone: {error}");
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// Opens a non-blocking UDP socket. On `[::]` it takes IPv4 too.
pub(super) fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = new_socket(address, Type::DGRAM)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Opens a non-blocking TCP listener. On `[::]` it takes IPv4 too.
pub fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = new_socket(address, Type::STREAM)?;
    // A restart must not wait for the last run's connections to time out. On Windows this would let others take
    // the port.
    #[cfg(unix)]
    socket.set_reuse_address(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}
