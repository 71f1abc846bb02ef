//! Tokens on each way in, keys and certificates that change, and pages of other sites.

use std::time::SystemTime;

use emberline_daemon::{Grant, Keys, Recording, Role};
use emberline_dashboard::{Dashboard, Site};
use emberline_proto::framing;
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason, hello};
use emberline_recording::Destination;
use emberline_sdk::{Event, RefusalReason, Spawn};
use emberline_transport::{CertificateHash, Error, MessageReader, Session, connect, welcome_of};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/recording/tests/kept/version-1.mcap");

struct Guarded {
    daemon: Daemon,
    keys: Keys,
    folder: tempfile::TempDir,
}

fn grant(role: Role, stage: &str, seconds: i64) -> Grant {
    let expires = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs().saturating_add_signed(seconds);
    Grant { roles: vec![role], stage: stage.into(), layers: vec![2], sender: None, expires }
}

impl Guarded {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (keys, file) = (folder.path().join(Keys::FILE_NAME), Destination::File(folder.path().join("out.mcap")));
        let recording = Some(Recording { automatic: false, ..Recording::new(file) });
        let daemon = Daemon::start(Config {
            token_keys: Some(keys.clone()),
            replays: vec![KEPT.into()],
            delay_seconds: 1.0,
            recording,
            ..config()
        })
        .unwrap();
        Self { daemon, keys: Keys::read_or_create(&keys).unwrap(), folder }
    }

    fn url(&self, stage: &str, grant: &Grant) -> Url {
        Url { stage: stage.into(), token: self.keys.mint(grant).unwrap(), ..self.daemon.url() }
    }

    async fn game(&self, grant: &Grant, options: Options) -> Result<Client, emberline_sdk::Error> {
        let url = self.url("main", grant);
        Client::connect(&format!("{url}&token={}", url.token), options).await
    }
}

fn hello_of(role: hello::Role) -> v1::Hello {
    v1::Hello { version: role.version(), role: role.into(), name: "test".into(), ..Default::default() }
}

fn is_welcome(answer: Result<v1::Welcome, Error>) -> bool {
    answer
        .inspect_err(|error| assert!(matches!(error, Error::Goodbye { reason: Reason::Denied, .. }), "{error}"))
        .is_ok()
}

async fn by_browser(daemon: &Daemon, hello: v1::Hello) -> Result<v1::Welcome, Error> {
    let version = hello.version;
    let session = crate::webtransport::open(daemon).await.unwrap();
    let (mut sender, receiver) = session.open_bi().await.unwrap();
    sender.write_all(&framing::encode(&v1::ClientMessage { kind: Some(Kind::Hello(hello)) })).await.unwrap();
    welcome_of(MessageReader::new(receiver).next::<v1::DaemonMessage>(1 << 20).await?.unwrap().kind, version)
}

async fn by_http(dashboard: &Dashboard, request: &str, headers: &str) -> (u16, String) {
    let (mut stream, mut response) = (tokio::net::TcpStream::connect(dashboard.address()).await.unwrap(), Vec::new());
    stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n\r\n").as_bytes()).await.unwrap();
    stream.read_to_end(&mut response).await.unwrap();
    let response = String::from_utf8_lossy(&response);
    (response[9..12].parse().unwrap(), response.into())
}

/// Tokens that no operation takes, though each claims `role` on `stage`.
fn unsound(guarded: &Guarded, role: Role, stage: &str) -> [(&'static str, String); 5] {
    let mint = |grant| guarded.keys.mint(&grant).unwrap();
    let (wanted, other) = (mint(grant(role, stage, 600)), mint(grant(role, "other", 600)));
    let (wanted, other): (Vec<_>, Vec<_>) = (wanted.split('.').collect(), other.split('.').collect());
    let stranger = Keys::read_or_create(&guarded.folder.path().join("stranger")).unwrap();
    [
        ("missing", String::new()),
        ("expired", mint(grant(role, stage, -5))),
        ("altered", [wanted[0], wanted[1], other[2]].join(".")),
        // Its header is {"alg":"none"}.
        ("unsigned", format!("eyJhbGciOiJub25lIn0.{}.", wanted[1])),
        ("foreign", stranger.mint(&grant(role, stage, 600)).unwrap()),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn each_operation_takes_only_a_sound_token_of_its_role_and_stage_on_quic_webtransport_and_http() {
    let guarded = Guarded::new();
    let daemon = &guarded.daemon;
    let scoped = |needed: Role, stage: &str| {
        let each = [Role::Emit, Role::View, Role::Operate]
            .into_iter()
            .flat_map(|role| [stage, "other", "*"].map(|covered| (role, covered)));
        each.map(|(role, covered)| {
            (guarded.keys.mint(&grant(role, covered, 600)).unwrap(), role == needed, covered != "other")
        })
        .collect::<Vec<_>>()
    };
    let sessions =
        [(Role::Emit, "main"), (Role::View, "main"), (Role::View, "main.delayed"), (Role::View, "version-1.mcap")];
    for (needed, stage) in sessions {
        let hello = hello_of(if needed == Role::Emit { hello::Role::GameServer } else { hello::Role::Viewer });
        let bad = unsound(&guarded, needed, stage).map(|(_, token)| (token, false, false));
        for (nth, (token, has_role, has_stage)) in scoped(needed, stage).into_iter().chain(bad).enumerate() {
            let url = Url { stage: stage.into(), token: token.clone(), ..daemon.url() };
            let native = connect(&url, hello.clone()).await.map(|session| session.welcome);
            let browser = by_browser(daemon, v1::Hello { stage: stage.into(), token, ..hello.clone() }).await;
            assert_eq!(
                [native, browser].map(is_welcome),
                [has_role && has_stage; 2],
                "{needed:?} on {stage}, token {nth}"
            );
        }
    }

    let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await.unwrap();
    // Each with the status for a token of another stage: a list leaves the stage out.
    let routes = [
        ("GET /api/stages", Role::Operate, 200, 200),
        ("GET /metrics", Role::Operate, 200, 200),
        ("GET /api/stages/main/emitters", Role::Operate, 200, 403),
        ("DELETE /api/stages/main/recording", Role::Operate, 204, 403),
        ("PUT /api/stages/main/recording", Role::Operate, 204, 403),
        ("GET /api/transport", Role::View, 200, 200),
        ("GET /api/daemon", Role::Operate, 200, 200),
        ("GET /api/history", Role::Operate, 200, 200),
        ("GET /api/effects", Role::Operate, 200, 200),
        ("GET /api/recordings", Role::Operate, 200, 200),
        ("GET /api/tripwires", Role::Operate, 200, 200),
        ("GET /api/viewers", Role::Operate, 200, 200),
        ("GET /api/viewers?stage=main", Role::Operate, 200, 403),
        ("DELETE /api/viewers/999999", Role::Operate, 404, 404),
        ("GET /api/stages/main", Role::Operate, 200, 403),
        ("GET /api/stages/main/why?id=1", Role::Operate, 200, 403),
    ];
    for (request, needed, allowed, elsewhere) in routes {
        for (token, has_role, has_stage) in scoped(needed, "main") {
            let (status, response) = by_http(&dashboard, request, &format!("Authorization: Bearer {token}")).await;
            assert_eq!(
                status,
                if !has_role {
                    403
                } else if has_stage {
                    allowed
                } else {
                    elsewhere
                },
                "{request}"
            );
            assert!(status != 200 || has_stage || !response.contains("\"main"), "{response}");
        }
        for (fault, token) in unsound(&guarded, needed, "main") {
            assert_eq!(
                by_http(&dashboard, request, &format!("Authorization: Bearer {token}")).await.0,
                401,
                "{request}: {fault}"
            );
        }
    }
    for request in ["GET /", "GET /healthz", "GET /readyz"] {
        assert_eq!(by_http(&dashboard, request, "Accept: */*").await.0, 200);
    }
    assert!(daemon.monitor().status().denied > 100);
}

#[tokio::test]
async fn a_token_bounds_layers_names_and_what_a_viewer_may_send() {
    let guarded = Guarded::new();
    let emit = Grant { layers: vec![2, 3], sender: Some("red".into()), ..grant(Role::Emit, "main", 600) };
    assert!(matches!(guarded.game(&emit, Options::named("blue")).await, Err(emberline_sdk::Error::Denied(_))));
    let client = guarded.game(&emit, Options::named("red")).await.unwrap();
    [0, 2, 3, 4].into_iter().for_each(|layer| _ = client.send(Spawn::new("drip").id((10 + layer).into()).layer(layer)));
    let refused: Vec<_> =
        client.flush().await.unwrap().iter().map(|refusal| (refusal.sequence, refusal.reason)).collect();
    assert_eq!(refused, [(4, RefusalReason::Forbidden)]);

    let url = guarded.url("main", &grant(Role::View, "main", 600));
    let mut watcher = Watcher::new(&url, None).await;
    assert!(watcher.remote.set_view(v1::SetView { layers: u64::MAX, ..view_of(None) }));
    watcher.until("its own layer", |watcher| watcher.owners().contains(&12)).await;
    assert_eq!((watcher.owners(), watcher.remote.welcome().forbidden_layers), (vec![10, 12], !0b101));
    watcher.remote.send(Kind::Events(v1::EventBatch {
        first_sequence: 1,
        events: vec![v1::CloseStage {}.into()],
        ..Default::default()
    }));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::ProtocolError, .. }));

    let spectator = grant(Role::View, "main.delayed", 600);
    assert!(!is_welcome(
        connect(&guarded.url("main", &spectator), hello_of(hello::Role::Viewer)).await.map(|session| session.welcome)
    ));
}

#[tokio::test]
async fn keys_rotate_in_a_running_daemon_and_a_session_ends_with_its_key_or_its_token() {
    let mut guarded = Guarded::new();
    let (file, first) = (guarded.folder.path().join(Keys::FILE_NAME), guarded.keys.ids().next().unwrap().to_owned());
    let client = guarded.game(&grant(Role::Emit, "main", 600), Options::named("test")).await.unwrap();
    let mut brief = Watcher::new(&guarded.url("main", &grant(Role::View, "main", 3)), None).await;
    assert!(brief.ending().await.to_string().contains("expired"));

    guarded.keys.rotate().unwrap();
    guarded.keys.write(&file).unwrap();
    let new = guarded.url("main", &grant(Role::View, "main", 600));
    let mut session = eventually("the new key", async || connect(&new, hello_of(hello::Role::Viewer)).await.ok()).await;
    assert!(client.status().connected);
    guarded.keys.retire(&first).unwrap();
    guarded.keys.write(&file).unwrap();
    eventually("the denial", async || {
        client.status().fault.filter(|fault| matches!(fault, emberline_sdk::Error::Denied(_)))
    })
    .await;
    client.send(Event::marker("waited")).unwrap();
    client.set_token(&guarded.keys.mint(&grant(Role::Emit, "main", 600)).unwrap());
    assert_eq!(client.flush().await, Ok(Vec::new()));
    Session::send(&mut session.sender, Kind::TimelineRequest(Default::default())).await.unwrap();
    assert!(matches!(Session::receive(&mut session.reader).await, Ok(daemon_message::Kind::Timeline(_))));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
}

#[tokio::test]
async fn a_pem_certificate_is_reloaded_once_both_its_files_agree() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    let [old, new] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    std::fs::write(&files[0], format!("\u{feff}{}", old.cert.pem().replace('\n', "\r\n"))).unwrap();
    std::fs::write(&files[1], old.signing_key.serialize_pem()).unwrap();
    let daemon = Daemon::start(Config { certificate: Some(files.clone()), ..config() }).unwrap();
    let pinning = |der: &[u8]| Url { pin: Some(CertificateHash::of(der)), ..daemon.url() };
    let reach = async |url: Url| connect(&url, hello_of(hello::Role::Viewer)).await.ok();
    std::fs::write(&files[0], new.cert.pem()).unwrap();
    sleep(Duration::from_millis(1500)).await;
    let early = reach(pinning(old.cert.der())).await.unwrap();
    std::fs::write(&files[1], new.signing_key.serialize_pem()).unwrap();
    eventually("the new certificate", async || reach(pinning(new.cert.der())).await).await;
    assert!(daemon.url().pin.is_none() && early.connection.close_reason().is_none());
}

#[tokio::test]
async fn a_page_of_another_site_cannot_drive_a_daemon_on_loopback() {
    let daemon = daemon();
    let dashboard = Dashboard::start_as(
        (Ipv4Addr::LOCALHOST, 0).into(),
        daemon.monitor(),
        Site { hosts: vec!["fx.example".into()], ..Site::default() },
    )
    .await
    .unwrap();
    let cases = [
        ("Host: localhost:1", 200),
        ("Host: [::1]:1\r\nOrigin: http://[::1]:1", 200),
        ("Host: FX.example\r\nOrigin: https://fx.example", 200),
        ("Host: rebound.example:1\r\nOrigin: http://rebound.example:1", 403),
        ("Host: localhost.rebound.example", 403),
        ("Host: 127.0.0.1:1\r\nOrigin: http://other.example", 403),
        ("Host: 127.0.0.1:1\r\nOrigin: http://127.0.0.1:2", 403),
        ("Host: 127.0.0.1:1\r\nOrigin: null", 403),
    ];
    for (headers, status) in cases {
        assert_eq!(by_http(&dashboard, "GET /api/transport", headers).await.0, status, "{headers}");
    }
}

#[tokio::test]
async fn a_link_carries_a_short_lived_token_that_views_one_stage_and_no_more_than_its_maker_may() {
    let guarded = Guarded::new();
    let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), guarded.daemon.monitor()).await.unwrap();
    let link = async |stage: &str, holder: &Grant| {
        let authorization = format!("Authorization: Bearer {}", guarded.keys.mint(holder).unwrap());
        let (status, response) = by_http(&dashboard, &format!("POST /api/stages/{stage}/link"), &authorization).await;
        let answer: serde_json::Value =
            serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).map_err(|_| status)?;
        Ok(guarded.keys.verify(answer["token"].as_str().unwrap()).unwrap())
    };
    let operator = |seconds| Grant { roles: vec![Role::Operate, Role::View], ..grant(Role::View, "ma*", seconds) };

    let linked = link("main", &operator(86_400)).await.unwrap();
    let at_most = grant(Role::View, "main", 15 * 60);
    assert!(linked.expires <= at_most.expires);
    assert_eq!(Grant { expires: at_most.expires, ..linked }, at_most);
    let brief = operator(300);
    assert_eq!(link("main", &brief).await.unwrap().expires, brief.expires);

    assert_eq!(link("other", &operator(600)).await, Err(403));
    assert_eq!(link("ma*", &operator(600)).await, Err(422));
    assert_eq!(link("main", &grant(Role::Operate, "*", 600)).await, Err(403));
    assert_eq!(link("main", &grant(Role::View, "*", 600)).await, Err(403));
}

#[tokio::test]
async fn a_daemon_that_cannot_read_its_keys_says_so_in_its_health_until_it_can() {
    let guarded = Guarded::new();
    let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), guarded.daemon.monitor()).await.unwrap();
    let says =
        async |text: &str| by_http(&dashboard, "GET /healthz", "Accept: */*").await.1.ends_with(text).then_some(());
    let file = guarded.folder.path().join(Keys::FILE_NAME);
    std::fs::write(&file, "junk").unwrap();
    eventually("the trouble", async || says("failing: keys-unreadable\n").await).await;
    guarded.keys.write(&file).unwrap();
    eventually("its end", async || says("\nok\n").await).await;
}
