//! Calls of the runtime's services.

use super::caches::MAX_CACHED_ARGUMENTS;
use super::lowerer::Lowerer;
use super::routines::Cached;
use super::value::Value;
use crate::flat::code::{Address, Arg, DeclineReason, Interval};
use crate::flat::layout::address;
use crate::flat::service::Service;

impl Lowerer<'_> {
    /// Emits a call of the runtime. A pure service is called through a cache.
    pub(super) fn service(&mut self, service: Service, args: &[Arg], range: Interval) -> Arg {
        if args.len() > address::MAX_ARGUMENTS {
            self.code.decline(DeclineReason::Limit);
        }
        let id = self.output.intern_service(service);
        let service = &self.output.services[id.index()];
        self.code.effects += usize::from(service.has_effect() && !self.code.is_dead());
        let is_cached =
            service.is_pure() && (1..=MAX_CACHED_ARGUMENTS).contains(&args.len()) && !self.code.is_dead();
        let call = |lowerer: &mut Self| {
            for (&arg, at) in args.iter().zip(address::ARGUMENTS..) {
                lowerer.code.store_scratch(Address::at(at), arg);
            }
            lowerer.code.service(id, range)
        };
        if is_cached { self.cached(Cached::Service(id), args, range, call) } else { call(self) }
    }

    pub(super) fn service_on_words(&mut self, service: Service, values: &[Value]) -> Arg {
        let words: Vec<Arg> = values.iter().map(|value| self.boxed(value)).collect();
        self.service(service, &words, Interval::ALL)
    }

    /// Loads one of the results that the last call left in the argument area.
    pub(super) fn extra_result(&mut self, index: usize, range: Interval) -> Arg {
        self.code.load_scratch(Address::at(address::ARGUMENTS + index as u32), range)
    }
}
