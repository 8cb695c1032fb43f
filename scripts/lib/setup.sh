# shellcheck shell=bash
# Sourced by the scripts: finds or installs their tools, and builds the plugin.
# It leaves the working directory and standard output alone.

set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
export CARGO_TARGET_DIR

# Debian packages that `want` has found missing.
missing=()

say() { echo "libssa: $*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# want PACKAGE COMMAND...: PACKAGE is missing unless COMMAND succeeds.
want() {
  "${@:2}" &>/dev/null || missing+=("$1")
}

# want_llvm PACKAGE TOOL: the same for a tool of the chosen LLVM. A package would not
# complete an installation that the user picked.
want_llvm() {
  if [[ -n $llvm_picked && ! -x $llvm_bindir/$2 ]]; then
    die "the LLVM that LLVM_CONFIG picks has no $llvm_bindir/$2 (on Debian it is in $1)"
  fi
  want "$1" test -x "$llvm_bindir/$2"
}

major_of() {
  local version
  version=$("$1" --version 2>/dev/null) && echo "${version%%.*}"
}

# Sets llvm_bindir and what cargo needs, if there is an LLVM yet. It looks where build.rs does.
find_llvm() {
  local config
  if [[ -n $llvm_picked ]]; then
    config=$llvm_picked
    have "$config" || die "LLVM_CONFIG names $config, which does not exist; the llvm-config of LLVM 19 to LLVM 22 is needed"
    llvm_version=$(major_of "$config") || true
    [[ $llvm_version =~ ^(19|20|21|22)$ ]] || die "LLVM_CONFIG picks LLVM $llvm_version, but one of LLVM 19 to LLVM 22 is needed"
  else
    config=$(command -v "llvm-config-$llvm_version" || echo llvm-config)
    [[ $(major_of "$config") == "$llvm_version" ]] || return 0
  fi
  llvm_bindir=$("$config" --bindir)
  llvm_includedir=$("$config" --includedir)
  llvm_prefix=$("$config" --prefix)
  export LLVM_CONFIG=$llvm_bindir/llvm-config "LLVM_SYS_${llvm_version}1_PREFIX=$llvm_prefix"
}

want_build_tools() {
  have cargo || die "Rust is needed; install it with rustup"
  local compiler=${CXX:-c++}
  want g++ have "${compiler%% *}"
  want_llvm "llvm-$llvm_version" opt
  if [[ -z $llvm_picked ]]; then
    want "llvm-$llvm_version-dev" test -f "$llvm_includedir/llvm/IR/Function.h"
  fi
}

want_harness_tools() {
  want python3 have python3
  want_llvm "clang-$llvm_version" clang
  # For workloads/guards. Debian's versions of libc++ displace each other, so only the default's.
  if [[ -z $llvm_picked ]]; then
    want "libc++-$llvm_version-dev" test -f "$llvm_includedir/c++/v1/vector"
    want "libc++abi-$llvm_version-dev" test -f "$llvm_includedir/c++/v1/cxxabi.h"
  fi
}

want_report_modules() {
  local module
  for module in tqdm yaml; do want "python3-$module" /usr/bin/python3 -c "import $module"; done
}

want_fuzz_tools() {
  want csmith have csmith
  want libcsmith-dev test -f /usr/include/csmith/csmith.h
  want_llvm "llvm-$llvm_version-runtime" lli
}

want_hunt_tools() {
  want_harness_tools
  want_fuzz_tools
  want_llvm "llvm-$llvm_version-tools" FileCheck
  want_llvm "lld-$llvm_version" ld.lld
  want "libclang-rt-$llvm_version-dev" compgen -G "$llvm_bindir/../lib/clang/*/lib/*/*asan*"
  want valgrind have valgrind
}

# The libraries of the corpus that are all in their headers, each with one of those.
want_corpus() {
  local pair
  for pair in libdtl-dev:dtl/dtl.hpp libeigen3-dev:eigen3/Eigen/LU libfast-float-dev:fast_float \
    libfmt-dev:fmt libnanoflann-dev:nanoflann.hpp libstb-dev:stb libtinyexr-dev:tinyexr.h \
    libtinyobjloader-dev:tiny_obj_loader.h libtomlplusplus-dev:toml++ libutfcpp-dev:utf8.h \
    libxxhash-dev:xxhash.h nlohmann-json3-dev:nlohmann rapidjson-dev:rapidjson robin-map-dev:tsl \
    uthash-dev:uthash.h zlib1g-dev:zlib.h; do
    want "${pair%:*}" test -e "/usr/include/${pair#*:}"
  done
  want_llvm "lld-$llvm_version" ld.lld
}

install_missing() {
  ((${#missing[@]})) || return 0
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  say "installing ${missing[*]}${sudo[*]:+, with sudo}"
  # Standard input may be the IR that opt is to read.
  if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; } </dev/null >&2; then
    die "could not install ${missing[*]}.
Install these Debian packages or their like. Where the distribution lacks LLVM $llvm_version, take it from
LLVM's own apt repository or releases, and set LLVM_CONFIG to its llvm-config."
  fi
  missing=()
  find_llvm
}

# use_plugin PROFILE: builds the plugin and sets SSA_PLUGIN to it, unless that names one already.
# Cargo runs in the project, so that the caller's own toolchain and cargo settings stay out.
use_plugin() {
  [[ -z ${SSA_PLUGIN:-} ]] || return 0
  (cd "$root" && cargo build "--profile=$1" "${features[@]}" </dev/null >&2)
  export SSA_PLUGIN=$CARGO_TARGET_DIR/$1/libssa.so
}

llvm_version=22
llvm_picked=${LLVM_CONFIG:-}
llvm_bindir=/nonexistent
llvm_includedir=/nonexistent
find_llvm

features=()
((llvm_version == 22)) || features=(--no-default-features --features "llvm$llvm_version")
