# shellcheck shell=bash
# Sourced by the installed commands: finds the plugin and the LLVM that it was built for.

set -euo pipefail

private=${BASH_SOURCE[0]%/*}
plugin=${private%/*}/libssa.so
# shellcheck disable=SC2034
llvm_version='' llvm_bindir='' plugin_version=''
# shellcheck source=/dev/null
source "$private/llvm.conf"

# The three points and the switches: each variable, and its option.
# shellcheck disable=SC2034
declare -A option_of=(
  [SSA_START]=ssa-start [SSA_BEFORE_VECTORIZE]=ssa-before-vectorize [SSA_LAST]=ssa-last
  [SSA_CHECK]=ssa-check [SSA_TRACE]=ssa-trace [SSA_SKIP]=ssa-skip [SSA_LIMIT]=ssa-limit
)

fail() {
  echo "libssa: error: $*" >&2
  exit 1
}

# find_tool NAME: sets tool. A package may be unpacked where the same LLVM is somewhere else.
find_tool() {
  tool=$llvm_bindir/$1
  [[ ! -x $tool ]] || return 0
  local config
  for config in "${LLVM_CONFIG:-}" "llvm-config-$llvm_version" llvm-config; do
    [[ $("$config" --version 2>/dev/null) == "$llvm_version".* ]] || continue
    tool=$("$config" --bindir)/$1
    [[ ! -x $tool ]] || return 0
  done
  fail "the $1 of LLVM $llvm_version is not in $llvm_bindir;" \
    "install it, or set LLVM_CONFIG to that LLVM's llvm-config"
}

# Prints a digest of what decides the output but is not on the command line, for caches to hash.
# An unset variable differs from an empty one.
fingerprint() {
  {
    cksum <"$plugin"
    [[ -z ${tool-} ]] || stat -Lc '%s %Y' "$tool"
    printf '%s\0' "${SSA_START+=}${SSA_START-}" "${SSA_LAST+=}${SSA_LAST-}" \
      "${SSA_BEFORE_VECTORIZE+=}${SSA_BEFORE_VECTORIZE-}" "${SSA_CHECK-}" \
      "${SSA_TRACE-}" "${SSA_SKIP-}" "${SSA_LIMIT-}" "${LIBSSA_RECORDING-}"
    # The folder for the counts is part of the code.
    if traces && [[ -n ${tool-} ]]; then pwd; fi
  } | sha256sum | cut -c-32
}

checks_claims() {
  [[ ${SSA_CHECK-} == *1* ]]
}

traces() {
  [[ ${SSA_TRACE-} == *1* ]]
}

# Whether a pipeline, named or default, is on at either of the points that a link has.
link_has_passes() {
  [[ -n ${SSA_BEFORE_VECTORIZE-default}${SSA_LAST-default} ]]
}

# warn_of_link CAUSE...
warn_of_link() {
  link_has_passes || return 0
  echo "libssa: warning: the plugin's passes do not run in this LTO link: $*" >&2
}

is_bitcode() {
  local magic LC_ALL=C
  [[ -f $1 ]] && read -rN4 magic <"$1" && [[ $magic == $'BC\xc0\xde' || $magic == $'\xde\xc0\x17\x0b' ]]
}
