//! Instances: their events, attachments, scripts and models.

mod attachment;
mod events;
mod fixed_parameters;
mod layers;
mod models;
mod scripts;
mod sky;
