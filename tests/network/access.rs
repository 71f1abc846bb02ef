//! Tokens on each way in, keys and certificates that change, and pages of other sites.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use emberline_daemon::{Config, Daemon, Grant, Keys, Recording, Role};
use emberline_dashboard::{Dashboard, Site};
use emberline_proto::v1::{self, client_message::Kind, daemon_message, goodbye::Reason};
use emberline_recording::Destination;
use emberline_sdk::{Client, Event, Feedback, Options, RefusalReason, Sight, Sightline, Sound, Spawn, Target};
use emberline_transport::{CertificateHash, Error, Session, Transport, Url, connect};

use crate::fixture::browser::Browser;
use crate::fixture::http::{self, Response, start_dashboard};
use crate::fixture::recordings::KEPT_RECORDING;
use crate::fixture::{
    Watcher, config, eventually, flush_refusals, hello, page_socket, start_daemon, view_of, wait_until,
};

/// The life of a token that outlasts any test.
const LONG_LIFE_SECONDS: i64 = 600;

/// A grant of one role and of layer 2, which expires so many seconds from now.
fn grant_lasting(role: Role, stage: &str, seconds: i64) -> Grant {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let expires = now.saturating_add_signed(seconds);
    Grant { roles: vec![role], stage: stage.into(), layers: vec![2], sender: None, expires }
}

fn grant(role: Role, stage: &str) -> Grant {
    grant_lasting(role, stage, LONG_LIFE_SECONDS)
}

/// A daemon that demands tokens. It has a live stage, a delayed one and a replay, and records when asked.
struct SecuredDaemon {
    daemon: Daemon,
    keys: Keys,
    folder: tempfile::TempDir,
}

/// A well-formed token, and how it stands to the role and stage that an operation needs.
struct ScopedToken {
    token: String,
    has_role: bool,
    has_stage: bool,
}

impl SecuredDaemon {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let key_file = folder.path().join(Keys::FILE_NAME);
        let destination = Destination::File(folder.path().join("out.mcap"));
        let config = Config {
            token_keys: Some(key_file.clone()),
            replays: vec![KEPT_RECORDING.into()],
            delay_seconds: 1.0,
            recording: Some(Recording { automatic: false, ..Recording::new(destination) }),
            ..config()
        };
        let daemon = Daemon::start(config).unwrap();
        let keys = Keys::read_or_create(&key_file).unwrap();
        Self { daemon, keys, folder }
    }

    fn key_file(&self) -> PathBuf {
        self.folder.path().join(Keys::FILE_NAME)
    }

    fn mint(&self, grant: &Grant) -> String {
        self.keys.mint(grant).unwrap()
    }

    /// The URL of the stage `main`, with a token of the grant.
    fn main_url(&self, grant: &Grant) -> Url {
        Url { stage: "main".into(), token: self.mint(grant), ..self.daemon.url() }
    }

    async fn connect_game(&self, grant: &Grant, name: &str) -> Result<Client, emberline_sdk::Error> {
        let url = self.main_url(grant);
        // A URL leaves its token out when it is printed.
        Client::connect(&format!("{url}&token={}", url.token), Options::named(name)).await
    }

    /// A token of each role, for each of the stage itself, another stage and every stage.
    fn scoped_tokens(&self, needed_role: Role, stage: &str) -> Vec<ScopedToken> {
        let mut tokens = Vec::new();
        for role in [Role::Emit, Role::View, Role::Operate] {
            for covered in [stage, "other", "*"] {
                let token = self.mint(&grant(role, covered));
                tokens.push(ScopedToken { token, has_role: role == needed_role, has_stage: covered != "other" });
            }
        }
        tokens
    }

    /// Tokens that no operation takes, though each claims the role on the stage. Each comes with its fault's name.
    fn invalid_tokens(&self, role: Role, stage: &str) -> [(&'static str, String); 5] {
        let valid = self.mint(&grant(role, stage));
        let (header_and_claims, _) = valid.rsplit_once('.').unwrap();
        let (_, claims) = header_and_claims.split_once('.').unwrap();
        let of_other_stage = self.mint(&grant(role, "other"));
        let (_, other_signature) = of_other_stage.rsplit_once('.').unwrap();
        // This is {"alg":"none"} in base 64.
        let unsigned_header = "eyJhbGciOiJub25lIn0";
        let foreign_keys = Keys::read_or_create(&self.folder.path().join("stranger")).unwrap();
        [
            ("missing", String::new()),
            ("expired", self.mint(&grant_lasting(role, stage, -5))),
            ("altered", format!("{header_and_claims}.{other_signature}")),
            ("unsigned", format!("{unsigned_header}.{claims}.")),
            ("foreign", foreign_keys.mint(&grant(role, stage)).unwrap()),
        ]
    }
}

/// Whether a handshake succeeded. One that failed must have been denied, and not have failed for another reason.
fn is_welcome<T>(answer: Result<T, Error>) -> bool {
    match answer {
        Ok(_) => true,
        Err(Error::Goodbye { reason: Reason::Denied, .. }) => false,
        Err(error) => panic!("{error}"),
    }
}

async fn connect_viewer(url: &Url) -> Result<Session, Error> {
    connect(url, hello(v1::hello::Role::Viewer)).await
}

async fn assert_is_answered(viewer: &mut Session) {
    Session::send(&mut viewer.sender, Kind::TimelineRequest(Default::default())).await.unwrap();
    let answer = Session::receive(&mut viewer.reader).await;
    assert!(matches!(answer, Ok(daemon_message::Kind::Timeline(_))));
}

async fn request_with_token(dashboard: &Dashboard, request: &str, token: &str) -> Response {
    http::request(dashboard, request, &[&format!("Authorization: Bearer {token}")]).await
}

/// Tries every kind of token on a session of one role and stage, by each way in.
async fn check_session_access(secured: &SecuredDaemon, dashboard: &Dashboard, needed_role: Role, stage: &str) {
    let peer = if needed_role == Role::Emit { v1::hello::Role::GameServer } else { v1::hello::Role::Viewer };
    let mut cases = Vec::new();
    for scoped in secured.scoped_tokens(needed_role, stage) {
        cases.push((scoped.token, scoped.has_role && scoped.has_stage));
    }
    for (_, token) in secured.invalid_tokens(needed_role, stage) {
        cases.push((token, false));
    }

    for (index, (token, is_allowed)) in cases.into_iter().enumerate() {
        let case = format!("{needed_role:?} on {stage}, token {index}");
        for transport in [Some(Transport::Quic), Some(Transport::WebSocket)] {
            let url = Url { stage: stage.into(), token: token.clone(), transport, ..secured.daemon.url() };
            assert_eq!(is_welcome(connect(&url, hello(peer)).await), is_allowed, "{transport:?}: {case}");
        }

        let page_hello = v1::Hello { stage: stage.into(), token, ..hello(peer) };
        let mut browser = Browser::open(&secured.daemon).await;
        assert_eq!(is_welcome(browser.handshake(page_hello.clone()).await), is_allowed, "WebTransport: {case}");
        let by_page_socket = page_socket::handshake(dashboard.address(), page_hello).await;
        assert_eq!(is_welcome(by_page_socket), is_allowed, "the HTTP port's WebSocket: {case}");
    }
}

/// Tries every kind of token on each route that needs one.
async fn check_route_access(secured: &SecuredDaemon, dashboard: &Dashboard) {
    // The columns are the request, the role that it needs, and its status with a token of that role for the stage
    // `main` and for another stage. A route that lists things answers both, and leaves out what the token does not cover.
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
    for (request, needed_role, status_for_stage, status_for_other_stage) in routes {
        for scoped in secured.scoped_tokens(needed_role, "main") {
            let expected = if !scoped.has_role {
                403
            } else if scoped.has_stage {
                status_for_stage
            } else {
                status_for_other_stage
            };
            let Response { status, head, body } = request_with_token(dashboard, request, &scoped.token).await;
            assert_eq!(status, expected, "{request}");
            if status == 200 && !scoped.has_stage {
                assert!(!head.contains("\"main") && !body.contains("\"main"), "{head}\n{body}");
            }
        }
        for (fault, token) in secured.invalid_tokens(needed_role, "main") {
            let response = request_with_token(dashboard, request, &token).await;
            assert_eq!(response.status, 401, "{request}: {fault}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_operation_takes_only_a_sound_token_of_its_role_and_stage_on_every_transport_and_on_http() {
    let secured = SecuredDaemon::start();
    let dashboard = start_dashboard(&secured.daemon).await;

    check_session_access(&secured, &dashboard, Role::Emit, "main").await;
    for stage in ["main", "main.delayed", "version-1.mcap"] {
        check_session_access(&secured, &dashboard, Role::View, stage).await;
    }

    check_route_access(&secured, &dashboard).await;
    for public_path in ["/", "/healthz", "/readyz"] {
        assert_eq!(http::get(&dashboard, public_path).await.status, 200);
    }
    assert!(secured.daemon.monitor().status().denied > 100);
}

#[tokio::test]
async fn a_token_bounds_layers_names_and_what_a_viewer_may_send() {
    let secured = SecuredDaemon::start();

    // A game must use the name in its token.
    let game_grant = Grant { layers: vec![2, 3], sender: Some("red".into()), ..grant(Role::Emit, "main") };
    let misnamed = secured.connect_game(&game_grant, "blue").await;
    assert!(matches!(misnamed, Err(emberline_sdk::Error::Denied(_))));
    let client = secured.connect_game(&game_grant, "red").await.unwrap();

    // Layer 0 is open to all, so only the fourth event, on layer 4, is refused.
    for layer in [0, 2, 3, 4] {
        client.send(Spawn::new("drip").id((10 + layer).into()).layer(layer)).unwrap();
    }
    assert_eq!(flush_refusals(&client).await, [(4, RefusalReason::Forbidden)]);

    // A viewer that asks for every layer gets layer 0 and its token's layer 2.
    let mut watcher = Watcher::connect(&secured.main_url(&grant(Role::View, "main"))).await;
    assert!(watcher.remote.set_view(v1::SetView { layers: u64::MAX, ..view_of(None) }));
    watcher.until("its own layer", |watcher| watcher.owners().contains(&12)).await;
    assert_eq!(watcher.owners(), [10, 12]);
    assert_eq!(watcher.remote.welcome().forbidden_layers, !0b101);

    // A viewer may send no event.
    let events = vec![v1::CloseStage {}.into()];
    watcher.remote.send(Kind::Events(v1::EventBatch { first_sequence: 1, events, ..Default::default() }));
    assert!(matches!(watcher.ending().await, Error::Goodbye { reason: Reason::ProtocolError, .. }));

    // A token for the delayed stage does not open the live one.
    let spectator_url = secured.main_url(&grant(Role::View, "main.delayed"));
    assert!(!is_welcome(connect_viewer(&spectator_url).await));
}

#[tokio::test]
async fn a_token_bounds_the_layers_that_a_game_looks_through_or_sounds_in() {
    let secured = SecuredDaemon::start();
    let grant_of = |layer| Grant { layers: vec![layer], ..grant(Role::Emit, "main") };
    let insider = secured.connect_game(&grant_of(4), "insider").await.unwrap();
    insider.send(Spawn::new("screen").id(1).layer(4)).unwrap();
    assert_eq!(flush_refusals(&insider).await, []);

    let client = secured.connect_game(&grant_of(2), "outsider").await.unwrap();
    let [near, far] = [[0.0, 0.0, 5.0], [0.0, 0.0, -5.0]];
    let cases: [(Event, _); 7] = [
        (Sight::new(near, far).layers([0, 4]).into(), RefusalReason::Forbidden),
        (Sightline::new(1, near, far).layers([4]).into(), RefusalReason::Forbidden),
        (Sound::new("bell", near).layer(4).into(), RefusalReason::Forbidden),
        // An id is its sender's own, so the screen cannot be reached by that either.
        (Sight::new(Target::on(1, ""), far).into(), RefusalReason::UnknownId),
        (Sound::new("bell", Target::on(1, "")).into(), RefusalReason::UnknownId),
        (Event::set_tint(1, [0.0; 4]), RefusalReason::UnknownId),
        (Event::set_text(1, "x"), RefusalReason::UnknownId),
    ];
    for (event, reason) in cases {
        let number = client.send(event.clone()).unwrap();
        assert_eq!(flush_refusals(&client).await, [(number, reason)], "{event:?}");
    }

    client.send(Sight::new(near, far).layers([0, 2])).unwrap();
    assert_eq!(flush_refusals(&client).await, []);
    assert!(matches!(&client.take_feedback()[..], [Feedback::Sight(answer)] if answer.transmittance == 1.0));
}

#[tokio::test]
async fn keys_rotate_in_a_running_daemon_and_a_session_ends_with_its_key_or_its_token() {
    let mut secured = SecuredDaemon::start();
    let key_file = secured.key_file();
    let old_key_id = secured.keys.ids().next().unwrap().to_owned();
    let client = secured.connect_game(&grant(Role::Emit, "main"), "test").await.unwrap();

    // A session ends when its token expires.
    let mut short_lived = Watcher::connect(&secured.main_url(&grant_lasting(Role::View, "main", 3))).await;
    assert!(short_lived.ending().await.to_string().contains("expired"));

    // After a rotation, both keys are good.
    secured.keys.rotate().unwrap();
    secured.keys.write(&key_file).unwrap();
    let new_key_url = secured.main_url(&grant(Role::View, "main"));
    let mut new_key_session = eventually("the new key", async || connect_viewer(&new_key_url).await.ok()).await;
    assert!(client.status().connected);

    // Retiring the old key ends the game's session. Its events wait for a new token.
    secured.keys.retire(&old_key_id).unwrap();
    secured.keys.write(&key_file).unwrap();
    wait_until("the denial", async || matches!(client.status().fault, Some(emberline_sdk::Error::Denied(_)))).await;
    client.send(Event::marker("waited")).unwrap();
    client.set_token(&secured.mint(&grant(Role::Emit, "main")));
    assert_eq!(client.flush().await, Ok(Vec::new()));

    // The session of the new key is still answered.
    assert_is_answered(&mut new_key_session).await;

    #[cfg(unix)]
    {
        let mode = std::os::unix::fs::MetadataExt::mode(&key_file.metadata().unwrap());
        assert_eq!(mode & 0o077, 0, "only its owner may read the key file");
    }
}

#[tokio::test]
async fn a_pem_certificate_is_reloaded_once_both_its_files_agree() {
    let folder = tempfile::tempdir().unwrap();
    let chain_file = folder.path().join("chain.pem");
    let key_file = folder.path().join("key.pem");
    let old = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let new = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    // The first chain is as a Windows editor saves it, with a byte order mark and CRLF.
    std::fs::write(&chain_file, format!("\u{feff}{}", old.cert.pem().replace('\n', "\r\n"))).unwrap();
    std::fs::write(&key_file, old.signing_key.serialize_pem()).unwrap();
    let certificate = Some([chain_file.clone(), key_file.clone()]);
    let daemon = Daemon::start(Config { certificate, ..config() }).unwrap();
    let url_pinning = |der: &[u8]| Url { pin: Some(CertificateHash::of(der)), ..daemon.url() };

    // The daemon reads the files each second, so it sees the new chain with the old key, and keeps the old pair.
    std::fs::write(&chain_file, new.cert.pem()).unwrap();
    tokio::time::sleep(Duration::from_millis(1500)).await;
    let mut old_session = connect_viewer(&url_pinning(old.cert.der())).await.unwrap();

    std::fs::write(&key_file, new.signing_key.serialize_pem()).unwrap();
    let new_url = url_pinning(new.cert.der());
    wait_until("the new certificate", async || connect_viewer(&new_url).await.is_ok()).await;
    connect_viewer(&Url { transport: Some(Transport::WebSocket), ..new_url }).await.unwrap();
    assert!(daemon.url().pin.is_none());
    assert_is_answered(&mut old_session).await;
}

#[tokio::test]
async fn a_page_of_another_site_cannot_drive_a_daemon_on_loopback() {
    let daemon = start_daemon();
    let site = Site { hosts: vec!["fx.example".into()], ..Site::default() };
    let dashboard = Dashboard::start_as((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor(), site).await.unwrap();

    let cases: [(&[&str], u16); 8] = [
        (&["Host: localhost:1"], 200),
        (&["Host: [::1]:1", "Origin: http://[::1]:1"], 200),
        (&["Host: FX.example", "Origin: https://fx.example"], 200),
        // These hosts are neither loopback's nor the site's.
        (&["Host: rebound.example:1", "Origin: http://rebound.example:1"], 403),
        (&["Host: localhost.rebound.example"], 403),
        // These origins are not the host.
        (&["Host: 127.0.0.1:1", "Origin: http://other.example"], 403),
        (&["Host: 127.0.0.1:1", "Origin: http://127.0.0.1:2"], 403),
        (&["Host: 127.0.0.1:1", "Origin: null"], 403),
    ];
    for (headers, expected) in cases {
        let response = http::request(&dashboard, "GET /api/transport", headers).await;
        assert_eq!(response.status, expected, "{headers:?}");
    }
}

#[tokio::test]
async fn a_link_carries_a_short_lived_token_that_views_one_stage_and_no_more_than_its_maker_may() {
    let secured = SecuredDaemon::start();
    let dashboard = start_dashboard(&secured.daemon).await;
    // This gives the grant of the link's token, or the status of the refusal.
    let make_link = async |stage: &str, maker: &Grant| -> Result<Grant, u16> {
        let request = format!("POST /api/stages/{stage}/link");
        let response = request_with_token(&dashboard, &request, &secured.mint(maker)).await;
        let link: serde_json::Value = serde_json::from_str(&response.body).map_err(|_| response.status)?;
        Ok(secured.keys.verify(link["token"].as_str().unwrap()).unwrap())
    };
    let operator_lasting =
        |seconds| Grant { roles: vec![Role::Operate, Role::View], ..grant_lasting(Role::View, "ma*", seconds) };

    // A link lasts 15 minutes at most, and no longer than its maker's token.
    let linked = make_link("main", &operator_lasting(86_400)).await.unwrap();
    let longest = grant_lasting(Role::View, "main", 15 * 60);
    assert!(linked.expires <= longest.expires);
    assert_eq!(Grant { expires: longest.expires, ..linked }, longest);
    let short_lived = operator_lasting(300);
    assert_eq!(make_link("main", &short_lived).await.unwrap().expires, short_lived.expires);

    // A link is for one stage that its maker's token covers, and its maker needs both roles.
    let operator = operator_lasting(LONG_LIFE_SECONDS);
    assert_eq!(make_link("other", &operator).await, Err(403));
    assert_eq!(make_link("ma*", &operator).await, Err(422));
    assert_eq!(make_link("main", &grant(Role::Operate, "*")).await, Err(403));
    assert_eq!(make_link("main", &grant(Role::View, "*")).await, Err(403));
}

#[tokio::test]
async fn a_daemon_that_cannot_read_its_keys_says_so_in_its_health_until_it_can() {
    let secured = SecuredDaemon::start();
    let dashboard = start_dashboard(&secured.daemon).await;
    let health = async || http::get(&dashboard, "/healthz").await.body;

    std::fs::write(secured.key_file(), "junk").unwrap();
    wait_until("the failure", async || health().await.ends_with("failing: keys-unreadable\n")).await;

    secured.keys.write(&secured.key_file()).unwrap();
    wait_until("the recovery", async || health().await == "ok\n").await;
}
