//! Events that set what is the same all over the world: the wind, the level ground and the sky.

use emberline_codec::{is_valid_fog, is_valid_light};
use emberline_proto::{limits, v1};

use crate::input::{Checked, checks};
use crate::stage::Stage;
use crate::world::LevelGround;

pub(super) fn set_wind(stage: &mut Stage, event: &v1::Wind) -> Checked {
    stage.world.wind = checks::velocity(event.velocity)?;
    Ok(())
}

/// Sets the level ground, or with no height removes it.
pub(super) fn set_ground(stage: &mut Stage, event: &v1::Ground) -> Checked {
    let Some(height) = event.height else {
        stage.world.level_ground = None;
        return Ok(());
    };
    let limit = limits::WORLD_METRES_MAX;
    let message = format_args!("ground height {height:?} must be finite and within {limit:e} m");
    checks::require(height.abs() <= limit, message)?;
    stage.world.level_ground = Some(LevelGround { height, is_soft: event.soft, gives_way: false });
    Ok(())
}

/// Sets the light, or with none returns to the time of day's.
pub(super) fn set_light(stage: &mut Stage, event: &v1::SetLight) -> Checked {
    let message = "a light needs colours from 0 to 1, and a finite direction that is not zero";
    checks::require(event.light.as_ref().is_none_or(is_valid_light), message)?;
    stage.world.sky.light = event.light;
    Ok(())
}

pub(super) fn set_fog(stage: &mut Stage, event: &v1::Fog) -> Checked {
    let message = "fog's end must be 0, or from its start to 1,000,000 m; and any colour from 0 to 1";
    checks::require(is_valid_fog(event), message)?;
    stage.world.sky.fog = *event;
    Ok(())
}

pub(super) fn set_weather(stage: &mut Stage, event: &v1::Weather) -> Checked {
    checks::fraction("rain", event.rain)?;
    checks::fraction("snow", event.snow)?;
    stage.world.sky.weather = *event;
    Ok(())
}

pub(super) fn set_time_of_day(stage: &mut Stage, event: &v1::TimeOfDay) -> Checked {
    let v1::TimeOfDay { fraction, day_seconds } = *event;
    checks::require((0.0..=1.0).contains(&fraction), format_args!("fraction is {fraction}; it must be from 0 to 1"))?;
    let is_sound = day_seconds == 0.0 || (1.0..=1e9).contains(&day_seconds);
    checks::require(is_sound, format_args!("day_seconds is {day_seconds}; it must be 0, or from 1 to 1e9"))?;
    stage.world.sky.set_time_of_day(*event, stage.clock.current_tick());
    Ok(())
}
