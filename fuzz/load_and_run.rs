//! Coverage-guided fuzzing of the loader, the engine and the data readers. Start it by `fuzz/run`.

#![no_main]

#[path = "../tests/suite/fuzz/target.rs"]
mod target;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    target::try_input(bytes);
});
