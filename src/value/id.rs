//! Typed indexes, so that the number of a rule cannot be used as that of a kind.

/// Declares a newtype for an index into a list.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use id_type;

id_type! {
    /// A kind of fact, by the order of declaration.
    KindId
}
