//! Typed options. The type of a field decides how it is written in a pipeline:
//!
//! | Type | Written as |
//! | --- | --- |
//! | `bool` | `name` |
//! | `u32` | `name=N` |
//! | `PathBuf`, `Option<FunctionName>` | `name=PATH`, `name=NAME` |
//! | One given to [`choice`] | `name=word` |
//! | One given to [`modes`] | `word` |
//! | Another struct of [`options`] | Its own fields |

use std::path::PathBuf;

use super::{Arguments, Parameter, ParameterKind};
use crate::graph::structure::Shape;
use crate::llvm::Function;

/// A type that an option may have.
pub trait Setting {
    fn parameters(name: &str, help: &'static str) -> Vec<Parameter>;
    /// Takes what the arguments, which fit its parameters, say of it.
    fn read(&mut self, name: &str, arguments: &Arguments);
}

/// Defines a struct of options. The name of a field is that of its parameter, with `-` for `_`, and
/// its doc comment is the help. A default other than the type's follows `=`.
macro_rules! options {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $help:literal])? $field:ident: $type:ty $(= $default:expr)?,)*
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[doc = $help])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: None$(.or(Some($default)))?.unwrap_or_else(<$type>::default),)* }
            }
        }

        impl $crate::passes::declare::Setting for $name {
            fn parameters(_: &str, _: &'static str) -> Vec<$crate::passes::declare::Parameter> {
                let each = [$(<$type as $crate::passes::declare::Setting>::parameters(
                    &stringify!($field).replace('_', "-"),
                    concat!("" $(, $help)?).trim(),
                )),*];
                each.into_iter().flatten().collect()
            }

            fn read(&mut self, _: &str, arguments: &$crate::passes::declare::Arguments) {
                $($crate::passes::declare::Setting::read(
                    &mut self.$field,
                    &stringify!($field).replace('_', "-"),
                    arguments,
                );)*
            }
        }
    };
}
pub(crate) use options;

/// Makes each value of a type a parameter of its own. They exclude each other.
macro_rules! modes {
    ($type:ty { $(#[doc = $help:literal] $word:literal => $value:expr,)* }) => {
        impl $crate::passes::declare::Setting for $type {
            fn parameters(_: &str, _: &'static str) -> Vec<$crate::passes::declare::Parameter> {
                let kind = $crate::passes::declare::ParameterKind::Mode;
                vec![$($crate::passes::declare::Parameter::new($word, kind, $help.trim())),*]
            }

            fn read(&mut self, _: &str, arguments: &$crate::passes::declare::Arguments) {
                $(if arguments.value($word).is_some() {
                    *self = $value;
                })*
            }
        }
    };
}
pub(crate) use modes;

/// Makes a type a parameter that takes one of some words.
macro_rules! choice {
    ($type:ty { $($word:literal => $value:expr,)* }) => {
        impl $crate::passes::declare::Setting for $type {
            fn parameters(name: &str, help: &'static str) -> Vec<$crate::passes::declare::Parameter> {
                let kind = $crate::passes::declare::ParameterKind::Choice(&[$($word),*]);
                vec![$crate::passes::declare::Parameter::new(name, kind, help)]
            }

            fn read(&mut self, name: &str, arguments: &$crate::passes::declare::Arguments) {
                $(if arguments.value(name) == Some($word) {
                    *self = $value;
                })*
            }
        }
    };
}
pub(crate) use choice;

/// For a pass without options.
impl Setting for () {
    fn parameters(_: &str, _: &'static str) -> Vec<Parameter> {
        Vec::new()
    }

    fn read(&mut self, _: &str, _: &Arguments) {}
}

macro_rules! plain_settings {
    ($($type:ty: $kind:expr, $read:expr;)*) => {$(
        impl Setting for $type {
            fn parameters(name: &str, help: &'static str) -> Vec<Parameter> {
                vec![Parameter::new(name, $kind, help)]
            }

            fn read(&mut self, name: &str, arguments: &Arguments) {
                if let Some(value) = arguments.value(name).map($read) {
                    *self = value;
                }
            }
        }
    )*};
}

plain_settings! {
    bool: ParameterKind::Flag, |_| true;
    u32: ParameterKind::Number, |text| text.parse().expect("the parser has checked it");
    PathBuf: ParameterKind::Text("PATH"), PathBuf::from;
    Option<FunctionName>: ParameterKind::Text("NAME"), |text| Some(FunctionName(text.into()));
}

pub struct FunctionName(pub String);

options! {
    /// The functions that a printer shows.
    pub struct Chosen {
        /// only this function
        function: Option<FunctionName>,
    }
}

impl Chosen {
    pub fn contains(&self, function: Function<'_>) -> bool {
        self.function.as_ref().is_none_or(|name| function.value().name() == name.0.as_bytes())
    }
}

modes!(Option<Shape> {
    /// every loop leaves from a header that only tests
    "while" => Some(Shape::While),
    /// every loop leaves from its latch
    "do-while" => Some(Shape::DoWhile),
});
