//! Parameters in LLVM's syntax: `name<a;b=1>`.

/// A parameter that a pass accepts.
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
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
    pub fn new(name: &str, kind: ParameterKind, help: &'static str) -> Self {
        Self { name: name.to_owned(), kind, help }
    }

    /// How it is written.
    pub fn usage(&self) -> String {
        match self.kind {
            ParameterKind::Flag | ParameterKind::Mode => self.name.clone(),
            ParameterKind::Number => format!("{}=N", self.name),
            ParameterKind::Text(what) => format!("{}={what}", self.name),
            ParameterKind::Choice(words) => format!("{}={}", self.name, words.join("|")),
        }
    }

    fn accepts(&self, value: Option<&str>) -> bool {
        match self.kind {
            ParameterKind::Flag | ParameterKind::Mode => value.is_none(),
            ParameterKind::Number => value.is_some_and(|text| text.parse::<u32>().is_ok()),
            ParameterKind::Text(_) => value.is_some_and(|text| !text.is_empty()),
            ParameterKind::Choice(words) => value.is_some_and(|word| words.contains(&word)),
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
pub struct Arguments<'text>(Vec<(&'text str, &'text str)>);

impl<'text> Arguments<'text> {
    pub fn parse(parameters: &[Parameter], list: &'text str) -> Result<Self, String> {
        let (mut given, mut mode) = (Vec::new(), None);
        for item in list.split(';').filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').map_or((item, None), |(a, b)| (a, Some(b)));
            let Some(parameter) = parameters.iter().find(|known| known.name == name) else {
                return Err(unknown(item, parameters));
            };
            if !parameter.accepts(value) {
                return Err(format!("'{item}' is malformed; write {}", parameter.usage()));
            }
            if parameter.kind == ParameterKind::Mode
                && let Some(other) = mode.replace(name).filter(|&other| other != name)
            {
                return Err(format!("'{other}' and '{item}' exclude each other"));
            }
            given.push((name, value.unwrap_or_default()));
        }
        Ok(Self(given))
    }

    /// The last one given. That of a flag is empty.
    pub fn value(&self, name: &str) -> Option<&'text str> {
        self.0.iter().rfind(|&&(given, _)| given == name).map(|&(_, value)| value)
    }
}

fn unknown(item: &str, parameters: &[Parameter]) -> String {
    if parameters.is_empty() {
        return format!("unknown parameter '{item}'; this pass takes none");
    }
    let valid: Vec<_> = parameters.iter().map(Parameter::usage).collect();
    format!("unknown parameter '{item}'; the valid ones are: {}", valid.join(", "))
}
