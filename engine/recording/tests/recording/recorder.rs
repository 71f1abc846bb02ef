use std::path::PathBuf;
use std::time::Duration;

use emberline_recording::{Cursor, Destination, Folder, Recorder, RecorderStatus, tools};

use super::*;

struct Rig {
    stage: Stage,
    recorder: Recorder,
    recorder_status: Arc<RecorderStatus>,
}

impl Rig {
    fn new(destination: Destination, queue_bytes: usize) -> Self {
        let (library, recorder_status) = (Arc::new(drips()), Arc::<RecorderStatus>::default());
        let description = Description { stage: "../a b".into(), epoch: 7, ..Description::default() };
        let recorder =
            Recorder::start(destination, description, assets_of(&library), recorder_status.clone(), queue_bytes)
                .unwrap();
        let mut stage = Stage::new(library, Options::default());
        stage.apply(&Sender::default(), &v1::Spawn::new(1, "drip", [0.0, 1.0, 0.0]).into()).unwrap();
        Self { stage, recorder, recorder_status }
    }

    fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.stage.step();
            self.recorder.record(&self.stage.snapshot(), Vec::new(), Vec::new());
        }
    }

    fn drain(&self) {
        while self.recorder.queue().bytes() > 0 {
            self.recorder.hurry();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn finish(self) -> emberline_recording::Progress {
        self.recorder.stop().join().unwrap();
        self.recorder_status.progress()
    }
}

fn folder(path: &Path) -> Folder {
    Folder {
        path: path.into(),
        keeper: "one".into(),
        file_bytes_max: u64::MAX,
        file_seconds_max: 1,
        total_bytes_max: None,
        free_bytes_min: 0,
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn record(folder: Folder, ticks: u64) -> emberline_recording::Progress {
    let mut rig = Rig::new(Destination::Folder(folder), usize::MAX);
    rig.run(ticks);
    rig.finish()
}

#[test]
fn files_rotate_by_time_or_size_and_each_stands_alone_from_the_tick_that_the_last_ended_in() {
    for (file_seconds_max, file_bytes_max) in [(1, u64::MAX), (u64::MAX, 1)] {
        let place = tempfile::tempdir().unwrap();
        let progress = record(Folder { file_seconds_max, file_bytes_max, ..folder(place.path()) }, 200);
        let recordings: Vec<_> = files(place.path()).iter().map(open).collect();
        let spans: Vec<_> =
            recordings.iter().map(|file| file.span().map(|(first, last)| [first.0, last.0]).unwrap()).collect();
        assert_eq!(spans, [[1, 61], [61, 121], [121, 181], [181, 200]]);
        assert_eq!((progress.files, progress.bytes), (4, recordings.iter().map(Recording::bytes).sum()));
        assert!(progress.file.starts_with("___a_b-1970"), "{}", progress.file);
        for recording in recordings {
            assert_eq!(
                (tools::verify(&recording, |_, state| SMALL.assert_live(state)).unwrap(), recording.is_cut()),
                (Vec::new(), false)
            );
        }
    }
}

#[test]
fn the_size_limit_removes_only_the_oldest_of_the_daemons_own_files_whether_finished_or_cut() {
    let (place, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    record(folder(place.path()), 130);
    let [finished, renamed, killed] = <[_; 3]>::try_from(files(place.path())).unwrap();
    let size = std::fs::metadata(&finished).unwrap().len();
    record(Folder { keeper: "two".into(), ..folder(other.path()) }, 70);
    // Another daemon's second file has the name of the one that the user renames.
    std::fs::rename(&renamed, place.path().join("keep.mcap")).unwrap();
    std::fs::copy(other.path().join(renamed.file_name().unwrap()), renamed).unwrap();
    File::options().write(true).open(&killed).unwrap().set_len(4000).unwrap();
    std::fs::write(place.path().join("notes.mcap"), vec![0; 1 << 20]).unwrap();
    let spared = files(place.path());

    let mut rig =
        Rig::new(Destination::Folder(Folder { total_bytes_max: Some(5 * size), ..folder(place.path()) }), usize::MAX);
    (0..601).for_each(|_| rig.stage.step());
    rig.run(600);
    let progress = rig.finish();
    let (old, new): (Vec<_>, Vec<_>) = files(place.path()).into_iter().partition(|file| spared.contains(file));
    assert_eq!(old, spared.into_iter().filter(|file| ![&finished, &killed].contains(&file)).collect::<Vec<_>>());
    assert!(new.iter().map(|file| open(file).bytes()).sum::<u64>() <= 5 * size && new.len() >= 3, "{new:?}");
    assert_eq!(progress.files_removed as usize, 2 + progress.files as usize - new.len());
    assert_eq!(open(new.last().unwrap()).span().unwrap().1, Tick(1201));
    assert!(new.windows(2).all(|pair| open(&pair[0]).span().unwrap().1 == open(&pair[1]).span().unwrap().0));
}

#[test]
fn the_size_limit_spares_a_file_that_another_stage_is_writing() {
    let place = tempfile::tempdir().unwrap();
    let mut slow = Rig::new(Destination::Folder(Folder { file_seconds_max: 60, ..folder(place.path()) }), usize::MAX);
    slow.run(10);
    while slow.recorder_status.files().is_empty() {
        slow.drain();
    }
    let mut busy =
        Rig::new(Destination::Folder(Folder { total_bytes_max: Some(1), ..folder(place.path()) }), usize::MAX);
    (0..601).for_each(|_| busy.stage.step());
    busy.run(200);
    assert!(busy.finish().files_removed > 0);
    assert!(slow.recorder_status.files()[0].1.exists());
    slow.finish();
}

#[test]
fn nothing_is_written_to_a_disk_that_is_nearly_full_and_the_recorder_says_why() {
    let place = tempfile::tempdir().unwrap();
    let progress = record(Folder { free_bytes_min: u64::MAX, ..folder(place.path()) }, 100);
    assert!(progress.error.is_some_and(|error| error.contains("free_bytes_min")) && progress.ticks_lost > 0);
    assert_eq!(files(place.path()).len(), 0);
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a named pipe")]
fn a_stalled_disk_drops_from_the_recording_and_never_from_the_stage_and_the_gap_is_marked() {
    let place = tempfile::tempdir().unwrap();
    let pipe = place.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut rig = Rig::new(Destination::File(pipe.clone()), 50_000);
    // Nobody reads the pipe yet, so the recorder's thread is stuck for all of these.
    rig.run(200);
    assert!(rig.recorder.queue().bytes() <= 50_000 && rig.recorder.queue().dropped() > 0);
    let reader = std::thread::spawn(move || std::fs::read(pipe).unwrap());
    rig.drain();
    rig.run(30);
    let (progress, recording) = (rig.finish(), open(file_of(&reader.join().unwrap())));
    let gap = &recording.gaps()[0];
    assert_eq!((gap.last_tick, &*gap.cause, progress.ticks_lost), (200, "the disk was too slow", 201 - gap.first_tick));
    assert_eq!(tools::verify(&recording, |_, state| SMALL.assert_live(state)).unwrap(), []);
    assert_eq!(Cursor::default().seek(&recording, Tick(gap.first_tick)).unwrap(), Some(Tick(201)));
}

#[test]
fn after_a_failure_another_file_is_tried_and_marks_what_was_lost() {
    let place = tempfile::tempdir().unwrap();
    let missing = place.path().join("missing");
    let mut rig = Rig::new(Destination::Folder(Folder { file_seconds_max: 60, ..folder(&missing) }), usize::MAX);
    rig.run(100);
    rig.drain();
    assert!(rig.recorder_status.progress().error.is_some());
    std::fs::create_dir(&missing).unwrap();
    rig.run(600);
    let (progress, recording) = (rig.finish(), open(&files(&missing)[0]));
    assert_eq!((progress.error, recording.span().unwrap()), (None, (Tick(601), Tick(700))));
    assert_eq!((recording.gaps()[0].first_tick, recording.gaps()[0].last_tick), (1, 600));
}
