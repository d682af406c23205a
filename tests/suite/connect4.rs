//! The Connect Four example.
