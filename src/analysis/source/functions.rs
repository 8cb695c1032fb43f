//! The names of a function: for the linker, demangled, and as its callers write it.

use crate::llvm::{Call, Value, demangle_cxx, semantics};

pub fn symbol_of(global: Value<'_>) -> String {
    String::from_utf8_lossy(&global.name()).into_owned()
}

/// Without parameters, a hash, or what LLVM appends to the name of a copy.
pub fn demangled(symbol: &str) -> String {
    demangle(symbol, false)
}

/// The function that a call names, without generic arguments.
pub fn called_by(call: Call<'_>) -> Option<String> {
    let intrinsic = semantics::intrinsic_name(call.instruction());
    let intrinsic = intrinsic.map(|name| String::from_utf8_lossy(name).into_owned());
    let callee = Some(call.called()).filter(|callee| callee.is_global());
    intrinsic.or_else(|| Some(path_of(&demangled(&symbol_of(callee?)))))
}

/// Each name by which a user may know it.
pub fn spellings(symbol: &str) -> Vec<String> {
    let short = demangled(symbol);
    let path = path_of(&short);
    let tails = path.match_indices("::").map(|(at, _)| path[at + 2..].to_owned());
    let whole = [symbol.to_owned(), demangle(symbol, true), short.clone(), path.clone()];
    whole.into_iter().chain(tails).collect()
}

/// Whether a symbol is another, or that of a lambda in it or of a part that was outlined from it.
pub fn is_part_of(symbol: &str, whole: &str) -> bool {
    let plain = || format!("{}{whole}", whole.len());
    let nested = format!("_ZZ{}E", whole.strip_prefix("_Z").map_or_else(plain, str::to_owned));
    stem(symbol) == whole || symbol.starts_with(&nested)
}

fn stem(symbol: &str) -> &str {
    symbol.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(symbol)
}

fn demangle(symbol: &str, with_parameters: bool) -> String {
    // A legacy symbol of Rust is also one of C++, and may have dots of its own.
    let rust = rustc_demangle::try_demangle(symbol).ok().filter(|_| !symbol.starts_with("ZN"));
    let plain = stem(symbol);
    let demangled = rust.map(|name| format!("{name:#}"));
    demangled.or_else(|| demangle_cxx(plain, with_parameters)).unwrap_or_else(|| plain.to_owned())
}

/// Its namespaces and its own name, without generic arguments. A closure has those of its function.
fn path_of(demangled: &str) -> String {
    let text = demangled.replace("(anonymous namespace)::", "");
    // Rust writes a method as `<Type>::name` or `<Type as Trait>::name`.
    let text = text.strip_prefix('<').unwrap_or(&text);
    let (mut path, mut depth, mut is_in_trait) = (String::new(), 0u32, false);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if depth == 0 && path.ends_with("operator") && !letter.is_alphanumeric() => {
                return path + &text[at..];
            }
            '<' | '[' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' | ']' if depth > 0 => depth -= 1,
            '>' => is_in_trait = false,
            '(' | '{' if depth == 0 => break,
            ' ' if depth == 0 && text[at..].starts_with(" as ") => is_in_trait = true,
            // That was the type of the result.
            ' ' if depth == 0 && !is_in_trait => path.clear(),
            _ if depth == 0 && !is_in_trait => path.push(letter),
            _ => {}
        }
    }
    path.replace("::::", "::").trim_end_matches(':').to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::path_of;

    #[test]
    fn a_path_has_no_arguments_traits_or_closures() {
        for (demangled, path) in [
            ("fir", "fir"),
            ("codec::Fir<std::vector<int>, 4>::run<float>", "codec::Fir::run"),
            ("(anonymous namespace)::fir", "fir"),
            ("codec::fir(int)::$_0::operator()", "codec::fir"),
            ("unsigned int codec::fir<int>(int)::$_0::operator()", "codec::fir"),
            ("codec::Row::operator<<", "codec::Row::operator<<"),
            ("codec::name[abi:cxx11]", "codec::name"),
            ("<app::Fir<fn(u8) -> u8>>::run", "app::Fir::run"),
            ("<app::Fir as core::ops::Add<u8>>::add", "app::Fir::add"),
            ("app::fir::<u8>::{closure#0}", "app::fir"),
            ("app::fir::{{closure}}", "app::fir"),
        ] {
            assert_eq!(path_of(demangled), path);
        }
    }

    proptest! {
        #![proptest_config(crate::graph::random::config())]

        #[test]
        fn generic_arguments_never_change_a_path(names in prop::collection::vec("[a-né]{1,5}", 1..4), argument in "[a-z:, ()*&]{0,9}") {
            let generic = Vec::from_iter(names.iter().map(|name| format!("{name}<{argument}<{argument}>>")));
            prop_assert_eq!(path_of(&generic.join("::")), names.join("::"));
        }
    }
}
