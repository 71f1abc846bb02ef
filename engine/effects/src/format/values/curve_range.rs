//! Curves that may be random.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::Curve;
use super::forward::forward_leaves;

/// A curve range is one curve, or `{ low, high }` for a random one between two.
#[derive(Clone, Debug, PartialEq)]
pub struct CurveRange {
    /// The curve of a particle that draws 0. It need not lie below `high`.
    pub low: Curve,
    /// The curve of a particle that draws 1.
    pub high: Curve,
}

impl CurveRange {
    /// Returns a range that is always `curve`.
    pub fn fixed(curve: Curve) -> Self {
        Self { low: curve.clone(), high: curve }
    }

    /// Returns whether the range holds only one curve.
    pub fn is_fixed(&self) -> bool {
        self.low == self.high
    }
}

/// Each particle keeps a random share of the way from one of these curves to the other.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TwoCurves {
    /// This is the curve at a share of 0.
    low: Curve,
    /// This is the curve at a share of 1.
    high: Curve,
}

struct CurveRangeVisitor;

impl<'de> Visitor<'de> for CurveRangeVisitor {
    type Value = CurveRange;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a curve, or { low, high }")
    }

    forward_leaves!(Curve, CurveRange::fixed);

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<CurveRange, A::Error> {
        Curve::deserialize(SeqAccessDeserializer::new(list)).map(CurveRange::fixed)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<CurveRange, A::Error> {
        let TwoCurves { low, high } = TwoCurves::deserialize(MapAccessDeserializer::new(table))?;
        Ok(CurveRange { low, high })
    }
}

impl<'de> Deserialize<'de> for CurveRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CurveRangeVisitor)
    }
}

impl Serialize for CurveRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_fixed() {
            return self.low.serialize(serializer);
        }
        TwoCurves { low: self.low.clone(), high: self.high.clone() }.serialize(serializer)
    }
}

impl JsonSchema for CurveRange {
    fn schema_name() -> Cow<'static, str> {
        "CurveRange".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Curve>(), generator.subschema_for::<TwoCurves>()] })
    }
}
