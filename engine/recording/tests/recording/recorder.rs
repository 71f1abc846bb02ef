//! The recorder's thread: rotating files, keeping within limits, and disks that are full, slow or missing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use emberline_proto::Tick;
use emberline_recording::{
    Cursor, Description, Destination, Folder, Progress, Recorder, RecorderStatus, Recording, tools,
};
use emberline_sim::{Options, Sender, Stage};

use crate::files::{open, open_bytes};
use crate::recorded_game::{SMALL_GAME, assets_of, drip_library, spawn_drip};

/// A stage with a recorder, which a test steps by hand. Its first 240 ticks are those of [`SMALL_GAME`].
struct RecordedStage {
    stage: Stage,
    recorder: Recorder,
    status: Arc<RecorderStatus>,
}

impl RecordedStage {
    fn start(destination: Destination, queue_bytes_max: usize) -> Self {
        let library = Arc::new(drip_library());
        let status = Arc::<RecorderStatus>::default();
        // The stage's name would be unsafe in a file's.
        let description = Description { stage: "../a b".into(), epoch: 7, ..Description::default() };
        let recorder =
            Recorder::start(destination, description, assets_of(&library), status.clone(), queue_bytes_max).unwrap();
        let mut stage = Stage::new(library, Options::default());
        stage.apply(&Sender::default(), &spawn_drip()).unwrap();
        Self { stage, recorder, status }
    }

    /// Starts recording into a folder, with a queue that drops nothing.
    fn in_folder(folder: Folder) -> Self {
        Self::start(Destination::Folder(folder), usize::MAX)
    }

    /// Runs ticks before the recording starts, which gives its files later dates in their names.
    fn run_unrecorded(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.stage.step();
        }
    }

    fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.stage.step();
            self.recorder.record(&self.stage.snapshot(), Vec::new(), Vec::new());
        }
    }

    /// Waits until the recorder's thread has taken every entry.
    fn wait_for_empty_queue(&self) {
        while self.recorder.queue().bytes() > 0 {
            self.recorder.hurry();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn finish(self) -> Progress {
        self.recorder.stop().join().unwrap();
        self.status.progress()
    }
}

/// A folder's settings, with files of one second and no other limit.
fn folder_at(path: &Path) -> Folder {
    Folder {
        path: path.into(),
        keeper: "one".into(),
        file_bytes_max: u64::MAX,
        file_seconds_max: 1,
        total_bytes_max: None,
        free_bytes_min: 0,
    }
}

/// The paths in a folder, in the order of their names.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn record(folder: Folder, ticks: u64) -> Progress {
    let mut stage = RecordedStage::in_folder(folder);
    stage.run(ticks);
    stage.finish()
}

/// A recording's first and last ticks.
fn span_of(recording: &Recording) -> [u64; 2] {
    let (first, last) = recording.span().unwrap();
    [first.0, last.0]
}

#[track_caller]
fn assert_undamaged_and_as_played(recording: &Recording) {
    let damage = tools::verify(recording, |_, state| SMALL_GAME.assert_matches_live(state)).unwrap();
    assert_eq!(damage, []);
}

#[test]
fn files_rotate_by_time_or_size_and_each_stands_alone_from_the_tick_that_the_last_ended_in() {
    // A file is at least a second long, so a limit of one byte cuts where one of a second does.
    for (file_seconds_max, file_bytes_max) in [(1, u64::MAX), (u64::MAX, 1)] {
        let directory = tempfile::tempdir().unwrap();

        let progress = record(Folder { file_seconds_max, file_bytes_max, ..folder_at(directory.path()) }, 200);

        let recordings: Vec<_> = files_in(directory.path()).iter().map(open).collect();
        let spans: Vec<_> = recordings.iter().map(span_of).collect();
        assert_eq!(spans, [[1, 61], [61, 121], [121, 181], [181, 200]]);
        assert_eq!(progress.files, 4);
        assert_eq!(progress.bytes, recordings.iter().map(Recording::bytes).sum::<u64>());
        assert!(progress.file.starts_with("___a_b-1970"), "{}", progress.file);
        for recording in recordings {
            assert_undamaged_and_as_played(&recording);
            assert!(!recording.is_cut());
        }
    }
}

#[test]
fn the_size_limit_removes_only_the_oldest_of_the_daemons_own_files_whether_finished_or_cut() {
    // Of three earlier files, one stays as it was finished, the user renames one, and one is cut as by a crash.
    let directory = tempfile::tempdir().unwrap();
    record(folder_at(directory.path()), 130);
    let [finished, second, cut] = <[PathBuf; 3]>::try_from(files_in(directory.path())).unwrap();
    let file_bytes = fs::metadata(&finished).unwrap().len();
    fs::rename(&second, directory.path().join("keep.mcap")).unwrap();
    File::options().write(true).open(&cut).unwrap().set_len(4000).unwrap();
    // Another daemon's second file takes the name that the user has freed, and one file is no recording.
    let other_directory = tempfile::tempdir().unwrap();
    record(Folder { keeper: "two".into(), ..folder_at(other_directory.path()) }, 70);
    fs::copy(other_directory.path().join(second.file_name().unwrap()), &second).unwrap();
    fs::write(directory.path().join("notes.mcap"), vec![0; 1 << 20]).unwrap();
    let files_before = files_in(directory.path());

    let total_bytes_max = 5 * file_bytes;
    let mut stage =
        RecordedStage::in_folder(Folder { total_bytes_max: Some(total_bytes_max), ..folder_at(directory.path()) });
    stage.run_unrecorded(601);
    stage.run(600);
    let progress = stage.finish();

    let (old_files, new_files): (Vec<_>, Vec<_>) =
        files_in(directory.path()).into_iter().partition(|file| files_before.contains(file));
    let not_its_own: Vec<_> = files_before.into_iter().filter(|file| *file != finished && *file != cut).collect();
    assert_eq!(old_files, not_its_own);

    let new_recordings: Vec<_> = new_files.iter().map(open).collect();
    assert!(new_files.len() >= 3, "{new_files:?}");
    assert!(new_recordings.iter().map(Recording::bytes).sum::<u64>() <= total_bytes_max, "{new_files:?}");
    // It removed its two old files, and those of its new ones that are gone.
    assert_eq!(progress.files_removed as usize, 2 + progress.files as usize - new_files.len());
    // What is left is an unbroken run up to the last tick.
    let spans: Vec<_> = new_recordings.iter().map(span_of).collect();
    assert_eq!(spans.last().unwrap()[1], 1201);
    assert!(spans.windows(2).all(|pair| pair[0][1] == pair[1][0]), "{spans:?}");
}

#[test]
fn the_size_limit_spares_a_file_that_another_stage_is_writing() {
    let directory = tempfile::tempdir().unwrap();
    let mut slow = RecordedStage::in_folder(Folder { file_seconds_max: 60, ..folder_at(directory.path()) });
    slow.run(10);
    while slow.status.files().is_empty() {
        slow.wait_for_empty_queue();
    }

    let mut busy = RecordedStage::in_folder(Folder { total_bytes_max: Some(1), ..folder_at(directory.path()) });
    busy.run_unrecorded(601);
    busy.run(200);

    assert!(busy.finish().files_removed > 0);
    let (_, slow_file) = &slow.status.files()[0];
    assert!(slow_file.exists());
    slow.finish();
}

#[test]
fn nothing_is_written_to_a_disk_that_is_nearly_full_and_the_recorder_says_why() {
    let directory = tempfile::tempdir().unwrap();

    let progress = record(Folder { free_bytes_min: u64::MAX, ..folder_at(directory.path()) }, 100);

    assert!(progress.error.unwrap().contains("free_bytes_min"));
    assert!(progress.ticks_lost > 0);
    assert!(files_in(directory.path()).is_empty());
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a named pipe")]
fn a_stalled_disk_drops_from_the_recording_and_never_from_the_stage_and_the_gap_is_marked() {
    const QUEUE_BYTES_MAX: usize = 50_000;
    let directory = tempfile::tempdir().unwrap();
    let pipe = directory.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut stage = RecordedStage::start(Destination::File(pipe.clone()), QUEUE_BYTES_MAX);

    // Nobody reads the pipe yet, so the recorder's thread is stuck for all of these.
    stage.run(200);
    assert!(stage.recorder.queue().bytes() <= QUEUE_BYTES_MAX);
    assert!(stage.recorder.queue().dropped() > 0);

    let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
    stage.wait_for_empty_queue();
    stage.run(30);
    let progress = stage.finish();

    let recording = open_bytes(&reader.join().unwrap());
    let gap = &recording.gaps()[0];
    assert_eq!(gap.last_tick, 200);
    assert_eq!(gap.cause, "the disk was too slow");
    assert_eq!(progress.ticks_lost, 201 - gap.first_tick);
    assert_undamaged_and_as_played(&recording);
    assert_eq!(Cursor::default().seek(&recording, Tick(gap.first_tick)).unwrap(), Some(Tick(201)));
}

#[test]
fn after_a_failure_another_file_is_tried_and_marks_what_was_lost() {
    let directory = tempfile::tempdir().unwrap();
    let missing_folder = directory.path().join("missing");
    let mut stage = RecordedStage::in_folder(Folder { file_seconds_max: 60, ..folder_at(&missing_folder) });
    stage.run(100);
    stage.wait_for_empty_queue();
    assert!(stage.status.progress().error.is_some());

    fs::create_dir(&missing_folder).unwrap();
    stage.run(600);
    let progress = stage.finish();

    // The first try was at tick 1, and the next is 10 s, or 600 ticks, later.
    assert_eq!(progress.error, None);
    let recording = open(&files_in(&missing_folder)[0]);
    assert_eq!(span_of(&recording), [601, 700]);
    assert_eq!(recording.gaps()[0].first_tick, 1);
    assert_eq!(recording.gaps()[0].last_tick, 600);
}
