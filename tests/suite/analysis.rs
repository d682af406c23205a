//! `explain` and `audit`.
