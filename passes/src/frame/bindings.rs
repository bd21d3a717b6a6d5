//! A blackboard: the resources that earlier steps leave for later shaders, under their WGSL names.

use specula_framegraph::{Bindings, Input, Offers};

/// Resources and `override` flags by their WGSL names. A later entry replaces an earlier one.
#[doc(alias = "blackboard")]
#[derive(Clone, Default)]
pub struct NamedBindings {
    inputs: Vec<(&'static str, Input)>,
    flags: Vec<(&'static str, bool)>,
}

impl NamedBindings {
    /// Binds a texture, buffer, uniform or sampler in every later pass whose shader has this name. `None` binds zeroes.
    pub fn bind(&mut self, name: &'static str, input: impl Into<Input>) -> &mut Self {
        self.inputs.push((name, input.into()));
        self
    }

    /// Sets a boolean `override` in every later pass whose shader has it.
    pub fn flag(&mut self, name: &'static str, value: bool) -> &mut Self {
        self.flags.push((name, value));
        self
    }

    /// The input that was last bound under a name.
    pub fn get(&self, name: &str) -> Option<Input> {
        self.inputs.iter().rfind(|(bound, _)| *bound == name).map(|&(_, input)| input)
    }

    /// Whether a flag was last set to true.
    pub fn is_set(&self, name: &str) -> bool {
        self.flags.iter().rfind(|(flag, _)| *flag == name).is_some_and(|&(_, value)| value)
    }
}

impl Bindings for NamedBindings {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        // A pass keeps the first input that it is offered under a name, and the last constant.
        self.inputs.iter().rev().for_each(|&(name, input)| _ = offers.read(name, input));
        self.flags.iter().for_each(|&(name, value)| _ = offers.constant(name, value));
    }
}
