//! Opens the sockets that a daemon listens on, so that an address means the same on every system.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use emberline_transport::tune_tcp;
use socket2::{Domain, Socket, Type};
use tokio::net::TcpStream;

/// The most TCP connections that may wait to be accepted. The system may allow fewer.
const BACKLOG: i32 = 1024;
/// For port 0, this many free UDP ports are tried for one whose number is free on TCP too.
const FREE_PORTS_TRIED: usize = 16;
/// The pause after an accept has failed. That happens when the process is out of files, so it would at once fail again.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The sockets for game servers and native viewers, which have one port number.
pub(crate) struct Sockets {
    pub(crate) udp: UdpSocket,
    /// The listener for WebSockets, if one was asked for, or why it could not be opened.
    pub(crate) tcp: Option<io::Result<TcpListener>>,
}

impl Sockets {
    pub(crate) fn bind(address: SocketAddr, with_tcp: bool) -> io::Result<Self> {
        let mut sockets = Self::bind_once(address, with_tcp)?;
        for _ in 1..FREE_PORTS_TRIED {
            if address.port() == 0 && matches!(sockets.tcp, Some(Err(_))) {
                sockets = Self::bind_once(address, with_tcp)?;
            }
        }
        Ok(sockets)
    }

    fn bind_once(address: SocketAddr, with_tcp: bool) -> io::Result<Self> {
        let udp = bind_udp(address)?;
        let bound = udp.local_addr()?;
        Ok(Self { udp, tcp: with_tcp.then(|| bind_tcp(bound)) })
    }
}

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
fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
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

/// Waits for the next TCP connection, which is set up so that it can carry a WebSocket. Returns it with its peer's address.
pub async fn accept_tcp(listener: &tokio::net::TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, address)) => {
                tune_tcp(&stream);
                return (stream, address);
            }
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}
