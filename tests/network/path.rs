//! A bad path between one client and a daemon, both on loopback.

use std::sync::Arc;
use std::time::Duration;

use emberline_transport::Url;
use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

/// The longest that a packet waits for its turn on a thin path.
const QUEUE: Duration = Duration::from_millis(200);

/// What happens each way.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub delay: Duration,
    pub loss_percent: u64,
    /// Of UDP payload.
    pub packet_bytes_max: usize,
    pub bits_per_second: u32,
}

impl Path {
    pub const CLEAR: Self =
        Self { delay: Duration::ZERO, loss_percent: 0, packet_bytes_max: 65_536, bits_per_second: u32::MAX };

    /// The daemon's URL by way of this path, which lasts as long as the runtime.
    pub async fn to(self, daemon: &Url) -> Url {
        let (near, far) =
            (UdpSocket::bind("127.0.0.1:0").await.unwrap(), UdpSocket::bind("127.0.0.1:0").await.unwrap());
        far.connect(daemon.address()).await.unwrap();
        let url = Url { port: near.local_addr().unwrap().port(), ..daemon.clone() };
        tokio::spawn(async move {
            near.connect(near.peek_sender().await.unwrap()).await.unwrap();
            let (near, far) = (Arc::new(near), Arc::new(far));
            tokio::join!(self.carry(near.clone(), far.clone(), 1), self.carry(far, near, 2));
        });
        url
    }

    async fn carry(self, from: Arc<UdpSocket>, to: Arc<UdpSocket>, mut random: u64) {
        let (sender, mut flying) = mpsc::unbounded_channel::<(Instant, Vec<u8>)>();
        tokio::spawn(async move {
            while let Some((due, packet)) = flying.recv().await {
                sleep_until(due).await;
                _ = to.send(&packet).await;
            }
        });
        let (mut buffer, mut free) = (vec![0; 65_536], Instant::now());
        while let Ok(length) = from.recv(&mut buffer).await {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            if length <= self.packet_bytes_max
                && (random >> 33) % 100 >= self.loss_percent
                && free < Instant::now() + QUEUE
            {
                free = free.max(Instant::now()) + Duration::from_secs(8 * length as u64) / self.bits_per_second;
                _ = sender.send((free + self.delay, buffer[..length].into()));
            }
        }
    }
}
