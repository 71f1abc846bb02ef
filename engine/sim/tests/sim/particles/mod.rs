//! The rules of emitters and their particles.

mod animated;
mod budgets;
mod closed_form;
mod drawing;
mod effekseer;
mod emission;
mod mixing;
mod motion;
mod shapes;
mod sizes;
