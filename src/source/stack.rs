//! A stack that is deep enough to load on, whatever thread the caller is on.

use super::{Error, Result};

/// Parsing and compiling recurse as deeply as the text nests, and a search as deeply as it looks.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// A stack with this much left is deep enough. It is less than [`STACK_BYTES`], so that a nested call, or one
/// from a thread with a stack of that size, stays where it is.
const ENOUGH_BYTES: usize = STACK_BYTES - (16 << 20);

/// Runs `work` on this thread, switching to a new stack if too little of this one is left.
///
/// A new stack is only address space until `work` touches its pages, and it is freed on return.
#[cfg(not(browser))]
pub(crate) fn on_a_deep_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    if stacker::remaining_stack().is_some_and(|left| left >= ENOUGH_BYTES) {
        return work();
    }
    // `stacker` panics if the system refuses it the memory, as under `ulimit -v`.
    if !can_allocate(STACK_BYTES) {
        return Err(Error::load(format!("cannot reserve {} MB for a stack to load on", STACK_BYTES >> 20)));
    }
    stacker::grow(STACK_BYTES, work)
}

/// A browser has one stack. If that overflows, the page says so and starts another worker.
#[cfg(browser)]
pub(crate) fn on_a_deep_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    work()
}

fn can_allocate(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = block.try_reserve_exact(bytes).is_ok();
    // The optimiser may remove an allocation that nothing uses.
    std::hint::black_box(&block);
    is_granted
}

#[cfg(test)]
mod tests {
    use super::{ENOUGH_BYTES, on_a_deep_stack};

    #[test]
    fn nested_calls_share_one_stack_on_the_same_thread() {
        let caller = std::thread::current().id();
        let left = || stacker::remaining_stack().unwrap();
        let checked = on_a_deep_stack(|| {
            let outer = left();
            let marker = 0_u8;
            on_a_deep_stack(|| {
                let inner_marker = 0_u8;
                let distance = (&raw const marker).addr().abs_diff((&raw const inner_marker).addr());
                assert!(outer >= ENOUGH_BYTES && distance < 1 << 20);
                assert_eq!(std::thread::current().id(), caller);
                Ok(())
            })
        });
        checked.unwrap();
    }
}
