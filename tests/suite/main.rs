//! The tests that use gatta from outside. They share one binary, which links once.
mod matchers;
