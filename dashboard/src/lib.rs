//! The daemon's HTTP routes and live page.
