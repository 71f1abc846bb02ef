//! Costs that must not grow with size: a view's cull with the stage, and a ribbon's tick with its length.

mod cull;
mod one_effect;
mod ribbon;

use std::fmt;

use crate::error::Error;

/// Each pair is the small case, and then the large.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The number of sources in the stage.
    pub sources: [usize; 2],
    /// The time of one view's cull and frame, with 100 sources in view.
    pub cull_us: [f64; 2],
    /// The time of the stage's own tick, snapshot and index, with the frame of one still view.
    pub stage_tick_ms: [f64; 2],
    /// The number of edges in the ribbon.
    pub edges: [usize; 2],
    /// The time to simulate, encode and decode a tick of the ribbon.
    pub ribbon_tick_us: [f64; 2],
    /// The size of the frame of one tick of the ribbon.
    pub ribbon_tick_bytes: [f64; 2],
}

/// Runs the benchmark. It fails if a view or a ribbon does not hold what it should.
pub fn run() -> Result<Report, Error> {
    let small_stage = cull::measure(cull::FEW_SOURCES)?;
    let large_stage = cull::measure(cull::MANY_SOURCES)?;
    let short_ribbon = ribbon::measure(ribbon::FEW_EDGES)?;
    let long_ribbon = ribbon::measure(ribbon::MANY_EDGES)?;
    Ok(Report {
        sources: [cull::FEW_SOURCES, cull::MANY_SOURCES],
        cull_us: [small_stage.view_us, large_stage.view_us],
        stage_tick_ms: [small_stage.stage_ms, large_stage.stage_ms],
        edges: [ribbon::FEW_EDGES, ribbon::MANY_EDGES],
        ribbon_tick_us: [short_ribbon.microseconds, long_ribbon.microseconds],
        ribbon_tick_bytes: [short_ribbon.bytes, long_ribbon.bytes],
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (case, sources) in self.sources.iter().enumerate() {
            let view_us = self.cull_us[case];
            let stage_us = self.stage_tick_ms[case] * 1e3;
            lines.push(format!("{sources:7} sources: {view_us:6.2} µs a view, {stage_us:6.2} µs a tick for the stage"));
        }
        for (case, edges) in self.edges.iter().enumerate() {
            let tick_us = self.ribbon_tick_us[case];
            let tick_bytes = self.ribbon_tick_bytes[case];
            lines.push(format!("{edges:7} edges:   {tick_us:6.2} µs, {tick_bytes:.1} bytes a tick"));
        }
        f.write_str(&lines.join("\n"))
    }
}
