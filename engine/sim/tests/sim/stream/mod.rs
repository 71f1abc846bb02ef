//! What views get of a stage, and what that costs.

mod costs;
mod frames;
mod sleeping;
mod stillness;
mod views;
