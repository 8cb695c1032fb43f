//! The parameters of the pass.

use crate::graph::structure::Shape;
use crate::passes::declare::options;

options! {
    #[derive(Clone, Copy)]
    pub struct Options {
        shape: Option<Shape>,
        /// add no undef or poison
        no_undef: bool,
        /// with no-undef, peel a loop rather than start a phi at zero
        peel: bool,
        /// two-way branches only
        no_switch: bool,
        /// the form that AMDGPU's back end takes as it is
        flow: bool,
        /// leave the branches that are proved uniform
        skip_uniform: bool,
        /// fail on a function that cannot be structurized
        strict: bool,
    }
}

impl Options {
    /// With what each implies.
    pub fn completed(self) -> Result<Self, String> {
        if self.flow && self.shape == Some(Shape::While) {
            return Err("flow needs do-while loops, and cannot be combined with while".into());
        }
        Ok(Self {
            shape: self.shape.or(self.flow.then_some(Shape::DoWhile)),
            no_undef: self.no_undef || self.peel,
            no_switch: self.no_switch || self.flow,
            ..self
        })
    }
}
