//! Lists the assets that a view lacks, for the daemon's dashboard.

use std::collections::BTreeSet;

use emberline_codec::Replica;
use emberline_proto::v1;
use emberline_proto::{AssetHash, limits};

/// A report of the assets that a replica's drawable sources need and the viewer does not have.
pub(crate) fn report_missing(replica: &Replica, has_asset: impl Fn(AssetHash) -> bool) -> v1::Report {
    let looks = replica.sources().map(|source| source.look());
    let drawable_looks = looks.filter(|look| !look.is_data_only());
    let needed = drawable_looks.flat_map(|look| look.textures());
    let missing: BTreeSet<_> = needed.filter(|&hash| !has_asset(hash)).collect();
    let assets_missing = missing.into_iter().take(limits::REPORT_ASSETS_MAX).map(AssetHash::to_bytes).collect();
    v1::Report { assets_missing, ..v1::Report::default() }
}
