//! Finds LLVM and compiles the C++ shim against it. libLLVM is not linked: the host has it.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const LLVM_MAJOR: &str = "22";
const SHIM: &str = "src/llvm/shim";

struct Llvm {
    bin: PathBuf,
    include: PathBuf,
    lib: PathBuf,
}

fn main() {
    let llvm = find_llvm().unwrap_or_else(|cause| {
        eprintln!(
            "libssa needs LLVM {LLVM_MAJOR} with its headers, but {cause}.\n\
             On Debian or Ubuntu: apt-get install llvm-{LLVM_MAJOR}-dev\n\
             Elsewhere: install LLVM {LLVM_MAJOR} and set LLVM_CONFIG to its llvm-config."
        );
        exit(1)
    });
    compile_shim(&llvm);

    // Tests run LLVM's tools, and some call the Rust API with no host around it.
    println!("cargo::rustc-env=SSA_LLVM_BINDIR={}", llvm.bin.display());
    println!("cargo::rustc-link-arg-tests=-L{}", llvm.lib.display());
    println!("cargo::rustc-link-arg-tests=-Wl,-rpath,{}", llvm.lib.display());
    println!("cargo::rustc-link-arg-tests=-lLLVM");
}

fn find_llvm() -> Result<Llvm, String> {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    match env::var("LLVM_CONFIG") {
        Ok(chosen) if !chosen.is_empty() => inspect(&chosen),
        _ => inspect(&format!("llvm-config-{LLVM_MAJOR}")).or_else(|_| inspect("llvm-config")),
    }
}

fn inspect(llvm_config: &str) -> Result<Llvm, String> {
    let ask = |flag| match Command::new(llvm_config).arg(flag).output() {
        Ok(output) => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        Err(error) => Err(format!("{llvm_config} does not run: {error}")),
    };
    let version = ask("--version")?;
    if version.split('.').next() != Some(LLVM_MAJOR) {
        return Err(format!("{llvm_config} has version '{version}'"));
    }
    let include = PathBuf::from(ask("--includedir")?);
    if !include.join("llvm/IR/Function.h").exists() {
        return Err(format!("{} has no LLVM headers", include.display()));
    }
    Ok(Llvm { bin: ask("--bindir")?.into(), include, lib: ask("--libdir")?.into() })
}

fn compile_shim(llvm: &Llvm) {
    println!("cargo::rerun-if-changed={SHIM}");
    let mut sources: Vec<PathBuf> = fs::read_dir(SHIM)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .expect("the shim's sources are readable");
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();

    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden"])
        .flag(format!("-isystem{}", llvm.include.display()))
        .define("NDEBUG", None)
        .debug(false)
        .files(sources)
        .compile("ssa_shim");

    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    weaken_llvm_symbols(llvm, &Path::new(&out).join("libssa_shim.a"));
}

/// A host of another version lacks some of the C++ symbols that the shim names. Were they strong,
/// `dlopen` would fail with a mangled name before the plugin could say which versions disagree.
fn weaken_llvm_symbols(llvm: &Llvm, archive: &Path) {
    let status = Command::new(llvm.bin.join("llvm-objcopy"))
        .arg("--wildcard")
        .args(["N", "NK", "T?N"].map(|kind| format!("--weaken-symbol=_Z{kind}4llvm*")))
        .arg(archive)
        .status()
        .expect("LLVM's llvm-objcopy runs");
    assert!(status.success(), "llvm-objcopy failed on the shim");
}
