# shellcheck shell=bash disable=SC2154
# How ssa-clang brings the plugin into a linker that the caller has chosen.

# A version does not tell: an lld may be of another flavour, or built without LLVM's symbols.
loads_plugin() {
  [[ $("$1" --version 2>/dev/null) == *"LLD $llvm_version."* ]] || return 1
  [[ $(
    "$tool" -flto -c -xc -o - - <<<'void f(void) {}' |
      SSA_BEFORE_VECTORIZE='' SSA_LAST='print<ssa-stats>' \
        "$1" "--load-pass-plugin=$plugin" -shared /dev/stdin -o /dev/null 2>&1
  ) == *total:* ]]
}

has_bitcode_input() {
  local word
  for word in "${words[@]}"; do
    if [[ $word == *.o && $word != "$output" ]] && is_bitcode "$word"; then return 0; fi
  done
  return 1
}

# route_link COMMAND...: sets linker_option if our ld.lld has to stand in for the command's linker.
route_link() {
  local jobs job
  # Only clang knows what a choice comes to for a target. If it fails, it will fail again and say why.
  jobs=$("$1" '-###' "${@:2}" 2>&1) || return 0
  mapfile -d '' job < <(grep -a '^ "' <<<"$jobs" | grep -avE '^ "[^"]*(dsymutil|objcopy)[^"/]*"' |
    tail -n1 | split_words)
  [[ ${#job[@]} -gt 1 && ${job[1]} != -cc1* && ! ${job[0]} -ef $private/ld.lld ]] || return 0
  # An offloading link hands the linker to a wrapper.
  [[ ${job[*]} != *"--linker-path=$private/ld.lld"* ]] || return 0

  if loads_plugin "${job[0]}"; then
    export LIBSSA_LINKER=${job[0]}
    # shellcheck disable=SC2034
    linker_option=("--ld-path=$private/ld.lld")
  elif $lto || has_bitcode_input; then
    warn_of_link "they need the ELF lld of LLVM $llvm_version, and the linker is ${job[0]}"
  fi
}
