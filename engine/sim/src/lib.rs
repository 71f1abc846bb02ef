//! The deterministic stage: events in, encoded sources out.
