//! The queue, driven by hand in place of a game and a connection.

use super::*;

fn stop(id: u64) -> v1::Event {
    v1::Stop { id }.into()
}

fn welcome(acknowledged: u64) -> v1::Welcome {
    v1::Welcome { acknowledged, ..Default::default() }
}

fn acknowledgement(sequence: u64) -> v1::Acknowledgement {
    v1::Acknowledgement { sequence, ..Default::default() }
}

fn connected_queue() -> Queue {
    let mut queue = Queue::default();
    queue.resume(&welcome(0));
    queue
}

#[test]
fn a_reconnect_sends_again_exactly_what_the_stage_did_not_take() {
    let mut queue = connected_queue();
    for id in 1..=4 {
        assert_eq!(queue.push(stop(id)), Ok(id));
    }
    assert_eq!(queue.next_event_batch().unwrap().events.len(), 4);
    assert_eq!(queue.next_event_batch(), None);

    // The stage took two events, but only the first acknowledgement arrived.
    queue.acknowledge(acknowledgement(1));
    queue.resume(&welcome(2));
    let event_batch = queue.next_event_batch().unwrap();
    assert_eq!(event_batch.first_sequence, 3);
    assert_eq!(event_batch.events, [stop(3), stop(4)]);
}

#[test]
fn a_spawn_says_how_long_an_outage_held_it_up_and_one_that_is_over_counts_as_dropped() {
    let spawn = v1::Spawn::new(1, "explosion", [0.0; 3]);
    let mut queue = Queue::default();
    queue.push(spawn.clone().into()).unwrap();
    queue.now = Duration::from_secs(8);
    queue.resume(&welcome(0));
    let late_spawn = v1::Spawn { late_seconds: 8.0, ..spawn };
    assert_eq!(queue.next_event_batch().unwrap().events, [late_spawn.into()]);

    let refusal = v1::Refusal { sequence: 1, reason: v1::refusal::Reason::Late.into(), ..Default::default() };
    queue.acknowledge(v1::Acknowledgement { refusals: vec![refusal], ..acknowledgement(1) });
    assert_eq!(queue.status().dropped, 1);
    assert!(queue.take_refusals().is_empty());
}

#[test]
fn a_full_queue_refuses_events_until_some_are_acknowledged() {
    let mut queue = connected_queue();
    while queue.push(stop(1)).is_ok() {}
    assert_eq!(queue.push(stop(1)), Err(Error::QueueFull));
    // The push that ended the loop was dropped too.
    assert_eq!(queue.status().dropped, 2);

    assert_eq!(queue.next_event_batch().unwrap().events.len(), EVENT_BATCH_EVENTS_MAX);
    queue.acknowledge(acknowledgement(1));
    assert!(queue.push(stop(1)).is_ok());
}

#[test]
fn a_move_joins_an_unsent_one_unless_it_is_invalid_or_their_order_matters() {
    let move_to = |coordinate: f64| v1::Event::from(v1::Move::to(1, [coordinate; 3]));
    let jump_to = |coordinate: f64| v1::Event::from(v1::Move { teleport: true, ..v1::Move::to(1, [coordinate; 3]) });
    let mut queue = connected_queue();

    let events = [jump_to(1.0), move_to(2.0), stop(5), move_to(3.0), move_to(f64::INFINITY), move_to(4.0)];
    let numbers = events.map(|event| queue.push(event).unwrap());
    assert_eq!(numbers, [1, 1, 2, 3, 4, 5]);
    let expected = [jump_to(2.0), stop(5), move_to(3.0), move_to(f64::INFINITY), move_to(4.0)];
    assert_eq!(queue.next_event_batch().unwrap().events, expected);

    // The last move has been sent by now, so this one is queued by itself.
    assert_eq!(queue.push(move_to(5.0)), Ok(6));
    assert_eq!(queue.status().merged, 1);
}
