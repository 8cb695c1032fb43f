//! Parameters in LLVM's syntax: `name<a;b=1>`.

/// A parameter that a pass accepts.
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// `name`.
    Flag,
    /// `name`, which excludes the pass's other modes.
    Mode,
    /// `name=N`.
    Number,
    /// `name=WHAT`, with any text for this placeholder.
    Text(&'static str),
    /// `name=a`, with one of these words.
    Choice(&'static [&'static str]),
}

impl Parameter {
    pub const fn flag(name: &'static str, help: &'static str) -> Self {
        Self { name, kind: Kind::Flag, help }
    }

    pub const fn mode(name: &'static str, help: &'static str) -> Self {
        Self { name, kind: Kind::Mode, help }
    }

    pub const fn number(name: &'static str, help: &'static str) -> Self {
        Self { name, kind: Kind::Number, help }
    }

    pub const fn text(name: &'static str, what: &'static str, help: &'static str) -> Self {
        Self { name, kind: Kind::Text(what), help }
    }

    pub const fn choice(
        name: &'static str,
        words: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self { name, kind: Kind::Choice(words), help }
    }

    /// How it is written.
    pub fn usage(&self) -> String {
        match self.kind {
            Kind::Flag | Kind::Mode => self.name.to_owned(),
            Kind::Number => format!("{}=N", self.name),
            Kind::Text(what) => format!("{}={what}", self.name),
            Kind::Choice(words) => format!("{}={}", self.name, words.join("|")),
        }
    }

    fn accepts(&self, value: Option<&str>) -> bool {
        match self.kind {
            Kind::Flag | Kind::Mode => value.is_none(),
            Kind::Number => value.is_some_and(|text| text.parse::<u32>().is_ok()),
            Kind::Text(_) => value.is_some_and(|text| !text.is_empty()),
            Kind::Choice(words) => value.is_some_and(|word| words.contains(&word)),
        }
    }
}

/// The parameter list of `text`, if that names this pass. A name such as `print<x>` takes its
/// parameters as `print<x><a;b>`, like LLVM's printers, or as `print<x;a;b>`.
pub fn list_after<'text>(name: &str, text: &'text str) -> Option<&'text str> {
    let inside = || text.strip_prefix(name.strip_suffix('>')?)?.strip_prefix(';');
    match text.strip_prefix(name) {
        Some("") => Some(""),
        Some(rest) => rest.strip_prefix('<')?.strip_suffix('>'),
        None => inside()?.strip_suffix('>'),
    }
}

/// The parameters that one element of a pipeline gives.
#[derive(Default)]
pub struct Arguments {
    given: Vec<(&'static Parameter, String)>,
}

impl Arguments {
    pub fn parse(parameters: &'static [Parameter], list: &str) -> Result<Self, String> {
        let mut arguments = Self::default();
        for item in list.split(';').filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').map_or((item, None), |(a, b)| (a, Some(b)));
            let Some(parameter) = parameters.iter().find(|known| known.name == name) else {
                return Err(unknown(item, parameters));
            };
            if !parameter.accepts(value) {
                return Err(format!("'{item}' is malformed; write {}", parameter.usage()));
            }
            if let Some(mode) = arguments.mode()
                && parameter.kind == Kind::Mode
                && mode != parameter.name
            {
                return Err(format!("'{mode}' and '{item}' exclude each other"));
            }
            arguments.given.push((parameter, value.unwrap_or_default().to_owned()));
        }
        Ok(arguments)
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// The last one given.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.given.iter().rfind(|(given, _)| given.name == name).map(|(_, value)| &**value)
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.value(name)?.parse().ok()
    }

    pub fn mode(&self) -> Option<&'static str> {
        self.given.iter().find(|(given, _)| given.kind == Kind::Mode).map(|(mode, _)| mode.name)
    }
}

fn unknown(item: &str, parameters: &[Parameter]) -> String {
    if parameters.is_empty() {
        return format!("unknown parameter '{item}'; this pass takes none");
    }
    let valid: Vec<_> = parameters.iter().map(Parameter::usage).collect();
    format!("unknown parameter '{item}'; the valid ones are: {}", valid.join(", "))
}
