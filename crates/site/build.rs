//! Sets the sizes of the module's memory.

/// For the values of deep recursion. The calls themselves are on the browser's stack, which is smaller.
const STACK_BYTES: u64 = 32 << 20;
/// A runaway fails here with a message, before the browser closes its tab.
const MAX_MEMORY_BYTES: u64 = 1 << 30;

fn main() {
    println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
    println!("cargo::rustc-link-arg=--max-memory={MAX_MEMORY_BYTES}");
}
