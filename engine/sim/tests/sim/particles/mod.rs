//! The rules of emitters and their particles.

mod animated;
mod budgets;
mod bursts;
mod closed_form;
mod drawing;
mod drawing_channels;
mod effekseer;
mod emission;
mod godot;
mod mixing;
mod motion;
mod over_life;
mod parent_look;
mod prewarm;
mod shapes;
mod sizes;
mod solids;
mod unity;
