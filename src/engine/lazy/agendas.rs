//! One agenda for each module, and one for the rules outside any, so that selection never meets a rule that lacks the focus.

use super::agenda::Agenda;
use super::entry::{Entry, State};
use super::store::ActivationStore;
use crate::compile::{Compiled, ModuleId, RuleId};
use crate::eval::Machine;
use crate::memory::Renumbering;
use crate::value::Word;

/// An entry is pushed on its rule's agenda. `top` and `pop` read the one agenda that is *open*.
#[derive(Clone)]
pub(super) struct Agendas {
    outside: Agenda,
    modules: Vec<Agenda>,
    open: Option<ModuleId>,
    /// The number of entries in `modules`, now and after the last sweep.
    len_in_modules: usize,
    len_in_modules_after_sweep: usize,
}

impl Agendas {
    pub fn new(program: &Compiled) -> Self {
        Self {
            outside: Agenda::default(),
            modules: vec![Agenda::default(); program.model.modules.len()],
            open: None,
            len_in_modules: 0,
            len_in_modules_after_sweep: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.outside.len() + self.len_in_modules
    }

    pub fn is_empty_in(&self, module: Option<ModuleId>) -> bool {
        module.map_or(&self.outside, |module| &self.modules[module.index()]).len() == 0
    }

    pub fn open(&mut self, module: Option<ModuleId>) {
        self.open = module;
    }

    /// Opens whichever has the better top: the agenda of the module in `focus`, or that of the rules outside.
    #[inline(always)]
    pub fn open_best(&mut self, program: &Compiled, machine: &Machine, focus: Option<ModuleId>) {
        self.open = None;
        if let Some(module) = focus
            && let Some(inside) = self.modules[module.index()].top()
            && self.outside.top().is_none_or(|outside| inside.precedes(outside, program, machine))
        {
            self.open = focus;
        }
    }

    #[inline]
    pub fn top(&self) -> Option<&Entry> {
        match self.open {
            None => self.outside.top(),
            Some(module) => self.modules[module.index()].top(),
        }
    }

    /// The open agenda must not be empty.
    #[inline]
    pub fn pop(&mut self, program: &Compiled, machine: &Machine) -> Box<Entry> {
        let mut agenda = &mut self.outside;
        if let Some(module) = self.open {
            agenda = &mut self.modules[module.index()];
            self.len_in_modules -= 1;
        }
        agenda.pop(program, machine)
    }

    #[inline(always)]
    pub fn push(&mut self, program: &Compiled, machine: &Machine, entry: Box<Entry>) {
        let mut agenda = &mut self.outside;
        if !self.modules.is_empty()
            && let Some(module) = program.definition(entry.activation.rule).module
        {
            agenda = &mut self.modules[module.index()];
            self.len_in_modules += 1;
        }
        agenda.push(program, machine, entry);
    }

    /// All the agendas share the spare entries of `outside`.
    #[inline(always)]
    pub fn new_entry(&mut self, rule: RuleId, registers: &[Word], state: State, birth: u64) -> Box<Entry> {
        self.outside.new_entry(rule, registers, state, birth)
    }

    #[inline]
    pub fn recycle(&mut self, entry: Box<Entry>) {
        self.outside.recycle(entry);
    }

    #[inline]
    pub fn wants_sweep(&self) -> bool {
        self.outside.wants_sweep() || self.len_in_modules > 2 * self.len_in_modules_after_sweep + 256
    }

    pub fn sweep(&mut self, program: &Compiled, machine: &Machine, store: &ActivationStore, epochs: &[u32]) {
        for agenda in self.all_mut() {
            agenda.sweep(program, machine, store, epochs);
        }
        self.len_in_modules = self.modules.iter().map(Agenda::len).sum();
        self.len_in_modules_after_sweep = self.len_in_modules;
    }

    pub fn skip_dead_rows(&mut self, program: &Compiled, machine: &mut Machine) {
        for agenda in self.all_mut() {
            agenda.skip_dead_rows(program, machine);
        }
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for agenda in self.all_mut() {
            agenda.renumber(program, renumbering);
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.all().flat_map(Agenda::words)
    }

    pub fn crowded_rules(&self, program: &Compiled, max_entries: usize) -> Vec<RuleId> {
        self.all().flat_map(|agenda| agenda.crowded_rules(program, max_entries)).collect()
    }

    fn all(&self) -> impl Iterator<Item = &Agenda> {
        std::iter::once(&self.outside).chain(&self.modules)
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Agenda> {
        std::iter::once(&mut self.outside).chain(&mut self.modules)
    }
}
