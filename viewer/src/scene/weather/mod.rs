//! The producer for rain and snow: it repeats one tile of them around the camera, and lands them on the stage's surfaces.
//!
//! # How it works
//! The daemon sends the tracks of one tile of drops. `copies` repeats each drop in every tile near the eye, `landing`
//! says which copies have met a roof or the ground, and `shapes` makes vertices of the rest. A copy that has just
//! landed leaves a *mark*: a patter of rain, or a flake that fades.

mod copies;
mod landing;
mod shapes;

use emberline_codec::{Replica, Source};
use emberline_lane::Lane;
use emberline_proto::v1::{Precipitation, precipitation::Kind};

use self::copies::{DropCopy, for_each_copy};
use self::landing::Surfaces;
use super::viewpoint::Viewpoint;

/// Only this many of the nearest marks show. `docs/protocol.md` gives the number.
const MARKS_MAX: usize = 6144;

#[derive(Debug, Default)]
pub(super) struct WeatherProducer {
    /// The copies that have just landed. The list is kept for its memory.
    marks: Vec<DropCopy>,
}

impl WeatherProducer {
    /// Commits the draws of each tile of weather in a replica. Returns how many drops the tiles hold.
    pub(super) fn commit(&mut self, lane: &mut Lane, replica: &Replica, view: &Viewpoint) -> u64 {
        let mut drop_count = 0;
        for source in replica.sources() {
            let Some(precipitation) = &source.look().precipitation else { continue };
            drop_count += source.live() as u64;
            let surfaces = Surfaces::around(replica, view.camera.position);
            self.marks.clear();
            if precipitation.kind() == Kind::Snow {
                self.commit_snow(lane, source, precipitation, &surfaces, view);
            } else {
                self.commit_rain(lane, source, precipitation, &surfaces, view);
            }
        }
        drop_count
    }

    /// Falling and landed flakes share a texture, so they are one draw.
    fn commit_snow(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        precipitation: &Precipitation,
        surfaces: &Surfaces<'_>,
        view: &Viewpoint,
    ) {
        let mut draw = view.begin_draw(lane, source, source.look().texture(), view.camera.position);
        for_each_copy(source, precipitation, surfaces, view, |copy| {
            if copy.since_landing.is_some() {
                self.marks.push(copy);
            } else if let Some(quad) = shapes::flake(&copy, view) {
                draw.push(&quad);
            }
        });
        self.keep_nearest_marks();
        draw.extend(self.marks.iter().filter_map(|mark| shapes::flake(mark, view)).flatten());
        draw.quads();
    }

    /// Streaks and patters each have a texture, so they are two draws.
    fn commit_rain(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        precipitation: &Precipitation,
        surfaces: &Surfaces<'_>,
        view: &Viewpoint,
    ) {
        let look = source.look();
        let eye = view.camera.position;
        let tilt = shapes::streak_tilt(view.velocity);
        let mut streaks = view.begin_draw(lane, source, look.texture(), eye);
        for_each_copy(source, precipitation, surfaces, view, |copy| {
            if copy.since_landing.is_some() {
                self.marks.push(copy);
            } else {
                streaks.push(&shapes::streak(&copy, tilt));
            }
        });
        streaks.tris();

        self.keep_nearest_marks();
        let mut patters = view.begin_draw(lane, source, look.mark_texture().unwrap_or(look.texture()), eye);
        patters.extend(self.marks.iter().flat_map(|mark| shapes::patter(mark, view)));
        patters.tris();
    }

    fn keep_nearest_marks(&mut self) {
        if self.marks.len() > MARKS_MAX {
            // This parts the nearest from the rest without sorting either.
            self.marks.select_nth_unstable_by(MARKS_MAX, |first, second| {
                first.position.length_squared().total_cmp(&second.position.length_squared())
            });
            self.marks.truncate(MARKS_MAX);
        }
    }
}
