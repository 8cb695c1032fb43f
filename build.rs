//! Finds LLVM and compiles the C++ shim against it. It links nothing: a host has LLVM already, and a
//! program that uses this crate links it through llvm-sys.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const VERSIONS: [&str; 4] = ["19", "20", "21", "22"];
const SHIM: &str = "src/llvm";

struct Llvm {
    bin: PathBuf,
    include: PathBuf,
    lib: PathBuf,
}

fn main() {
    let major = chosen_version();
    println!("cargo::rustc-check-cfg=cfg(llvm, values(\"{}\"))", VERSIONS.join("\", \""));
    println!("cargo::rustc-cfg=llvm=\"{major}\"");

    // llvm-sys says which LLVM it links, if it links one.
    let linked = env::var(format!("DEP_LLVM_{major}_CONFIG_PATH")).ok();
    let llvm = find_llvm(major, linked.as_deref()).unwrap_or_else(|cause| {
        eprintln!(
            "libssa needs LLVM {major} with its headers, but {cause}.\n\
             On Debian or Ubuntu: apt-get install llvm-{major}-dev\n\
             Elsewhere: install LLVM {major} and set LLVM_CONFIG to its llvm-config."
        );
        exit(1)
    });
    compile_shim(&llvm);
    if linked.is_none() {
        weaken_llvm_symbols(&llvm);
    }

    // Tests run LLVM's tools, and some call the Rust API with no host around it.
    println!("cargo::rustc-env=SSA_LLVM_BINDIR={}", llvm.bin.display());
    println!("cargo::rustc-link-arg-tests=-L{}", llvm.lib.display());
    println!("cargo::rustc-link-arg-tests=-Wl,-rpath,{}", llvm.lib.display());
    println!("cargo::rustc-link-arg-tests=-lLLVM");
}

fn chosen_version() -> &'static str {
    let is_on = |major: &&str| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some();
    let [major] = Vec::from_iter(VERSIONS.into_iter().filter(is_on))[..] else {
        eprintln!(
            "libssa needs one of the features llvm19 to llvm22, as in --no-default-features --features llvm19"
        );
        exit(1)
    };
    major
}

fn find_llvm(major: &str, linked: Option<&str>) -> Result<Llvm, String> {
    let inspect = |llvm_config: &str| inspect(major, llvm_config);
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    match linked.map(str::to_owned).or(env::var("LLVM_CONFIG").ok()) {
        Some(chosen) if !chosen.is_empty() => inspect(&chosen),
        _ => inspect(&format!("llvm-config-{major}")).or_else(|_| inspect("llvm-config")),
    }
}

fn inspect(major: &str, llvm_config: &str) -> Result<Llvm, String> {
    let ask = |flag| match Command::new(llvm_config).arg(flag).output() {
        Ok(output) => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        Err(error) => Err(format!("{llvm_config} does not run: {error}")),
    };
    let version = ask("--version")?;
    if version.split('.').next() != Some(major) {
        return Err(format!("{llvm_config} has version '{version}'"));
    }
    let include = PathBuf::from(ask("--includedir")?);
    if !include.join("llvm/IR/Function.h").exists() {
        return Err(format!("{} has no LLVM headers", include.display()));
    }
    Ok(Llvm { bin: ask("--bindir")?.into(), include, lib: ask("--libdir")?.into() })
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

/// All that lies below a folder, in order.
fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut paths = Vec::from_iter(entries.map(|it| it.expect("the sources are readable").path()));
    paths.sort();
    paths.iter().flat_map(|path| files_in(path)).collect()
}

fn compile_shim(llvm: &Llvm) {
    let mut sources = files_in(Path::new(SHIM));
    // Not the folders, or each edit of Rust there would compile the shim again. A new file of the
    // shim comes with a new line in a mod.rs.
    sources
        .retain(|path| path.ends_with("mod.rs") || path.extension().is_some_and(|it| it != "rs"));
    sources.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    sources.retain(|path| path.extension().is_some_and(|it| it == "cpp"));

    // LLVM's headers take most of the time, so the sources are compiled as two units.
    let write_unit = |(index, sources): (usize, &[PathBuf])| {
        let unit = out_dir().join(format!("shim{index}.cpp"));
        let includes = sources.iter().map(|source| format!("#include \"{}\"\n", source.display()));
        fs::write(&unit, String::from_iter(includes)).expect("OUT_DIR is writable");
        unit
    };
    let units = sources.chunks(sources.len().div_ceil(2)).enumerate().map(write_unit);

    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden"])
        .flag(format!("-isystem{}", llvm.include.display()))
        .define("NDEBUG", None)
        .debug(false)
        .include(".")
        .files(units)
        .compile("ssa_shim");
}

/// A host of another version lacks some of the C++ symbols that the shim names. Were they strong,
/// `dlopen` would fail with a mangled name before the plugin could say which versions disagree.
fn weaken_llvm_symbols(llvm: &Llvm) {
    let archive = out_dir().join("libssa_shim.a");
    let status = Command::new(llvm.bin.join("llvm-objcopy"))
        .arg("--wildcard")
        .args(["N", "NK", "T?N"].map(|kind| format!("--weaken-symbol=_Z{kind}4llvm*")))
        .arg(archive)
        .status()
        .expect("LLVM's llvm-objcopy runs");
    assert!(status.success(), "llvm-objcopy failed on the shim");
}
