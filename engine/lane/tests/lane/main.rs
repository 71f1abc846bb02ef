//! Tests each of the lane's rules against a value that comes from the rule.

mod fixtures;
mod ordering;
mod resolving;
mod tripwires;
mod writing;
