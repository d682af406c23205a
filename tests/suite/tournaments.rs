//! Openings, ratings, records and shards.
