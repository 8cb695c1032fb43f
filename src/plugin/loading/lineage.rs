//! The host's command line, and the processes that started it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{env, fs, iter};

use crate::llvm::host::process;

/// `ssa-clang` answers for compiler caches and back-end jobs, and tells the plugin so.
pub fn is_under_ssa_clang() -> bool {
    env::var_os("LIBSSA_IN_CLANG").is_some()
}

/// `ssa-clang` loads the plugin only to learn which compiler cache runs it.
pub fn is_asked_for_cache(arguments: &Arguments) -> bool {
    env::var_os("LIBSSA_NAME_CACHE").is_some() && arguments.values("o").eq(["/dev/null"])
}

/// The installed `ld.lld` puts the fingerprint in the key of the ThinLTO cache, and tells the plugin so.
pub fn is_under_installed_lld() -> bool {
    env::var_os("LIBSSA_IN_LLD").is_some()
}

/// A command line, with the contents of each response file in its place.
pub struct Arguments(Vec<OsString>);

impl Arguments {
    pub fn of_host() -> Self {
        let mut words = Vec::new();
        for argument in Process(std::process::id()).command_line().iter().skip(1) {
            process::expand_argument(argument, &mut words);
        }
        Self(words)
    }

    /// The values of an option, after `=` or in the next word. Any number of dashes will do.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.0.iter().enumerate().filter_map(move |(index, word)| {
            let word = word.as_bytes();
            let dashes = word.iter().take_while(|&&byte| byte == b'-').count();
            if dashes == 0 || index > 0 && self.0[index - 1] == "-Xlinker" {
                return None;
            }
            match word[dashes..].strip_prefix(name.as_bytes())? {
                [] => self.0.get(index + 1).map(OsString::as_os_str),
                [b'=', value @ ..] => Some(OsStr::from_bytes(value)),
                _ => None,
            }
        })
    }

    /// Whether an option is given, and not taken back by an empty value.
    pub fn has(&self, name: &str) -> bool {
        self.values(name).last().is_some_and(|text| !text.is_empty())
    }

    /// The values that rustc is given for a setting, as in `-Cname=`, `-Z name=` or `--codegen=name=`.
    pub fn rustc_values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(move |word| {
            let word = word.to_str()?;
            let bare = ["-C", "-Z", "--codegen="].iter().find_map(|flag| word.strip_prefix(flag));
            let (key, value) = bare.unwrap_or(word).split_once('=')?;
            (key.replace('_', "-") == name).then_some(value)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    /// The host, its parent, and so on up.
    pub fn lineage() -> impl Iterator<Item = Self> {
        iter::successors(Some(Self(std::process::id())), |process| process.parent())
    }

    fn entry(self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.0).into()
    }

    fn parent(self) -> Option<Self> {
        let status = fs::read(self.entry("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?;
        (id != 0).then_some(Self(id))
    }

    pub fn runs(self, name: &str) -> bool {
        let is_named = |file: &OsStr| file.as_bytes().starts_with(name.as_bytes());
        fs::read_link(self.entry("exe")).is_ok_and(|path| path.file_name().is_some_and(is_named))
    }

    pub fn command_line(self) -> Vec<OsString> {
        let bytes = fs::read(self.entry("cmdline")).unwrap_or_default();
        let words = bytes.strip_suffix(b"\0").unwrap_or(&bytes).split(|&byte| byte == 0);
        words.map(|word| OsStr::from_bytes(word).into()).collect()
    }
}
