//! The choice between interpreting flat code and making machine code of it.

/// When machine code is made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Backend {
    /// Once a routine has been interpreted for about as long as making its machine code takes.
    #[default]
    Tiered,
    /// Never.
    #[cfg(all(test, feature = "cli"))]
    Interpreter,
    /// For every routine, at its first call.
    MachineCode,
}
