# shellcheck shell=bash
# Sourced by the installed commands: finds the plugin and the LLVM that it was built for.

set -euo pipefail

private=${BASH_SOURCE[0]%/*}
plugin=${private%/*}/libssa.so
llvm_version='' llvm_bindir=''
# shellcheck source=/dev/null
source "$private/llvm.conf"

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
  echo "libssa: error: the $1 of LLVM $llvm_version is not in $llvm_bindir;" \
    "install it, or set LLVM_CONFIG to that LLVM's llvm-config" >&2
  exit 1
}

# Prints a digest of what decides the output but is not on the command line, for caches to hash.
# An unset variable differs from an empty one.
fingerprint() {
  {
    cksum <"$plugin"
    stat -Lc '%s %Y' "$tool"
    printf '%s\0' "${SSA_START+=}${SSA_START-}" "${SSA_LAST+=}${SSA_LAST-}" \
      "${SSA_BEFORE_VECTORIZE+=}${SSA_BEFORE_VECTORIZE-}"
  } | sha256sum | cut -c-32
}

# Sets words to the arguments, with the contents of each response file in its place.
expand_response_files() {
  words=()
  local word
  for word; do
    if [[ $word == @* && -f ${word#@} ]]; then
      mapfile -d '' -O "${#words[@]}" words < <(xargs -r printf '%s\0' <"${word#@}" 2>/dev/null)
    else
      words+=("$word")
    fi
  done
}
