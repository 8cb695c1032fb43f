# shellcheck shell=bash disable=SC2154
# Sourced after setup.sh, whose variables it uses: what scripts/install and scripts/package share.

# directory_option NAME ARGUMENTS...: prints the directory of a script's one option, if it is given.
directory_option() {
  if (($# == 3)) && [[ $2 == "$1" && -n $3 ]]; then
    realpath -ms -- "$3"
  elif (($# == 2)) && [[ $2 == "$1"=?* ]]; then
    realpath -ms -- "${2#*=}"
  elif (($# > 1)); then
    die "usage: scripts/${0##*/} $1 DIR"
  fi
}

# Sets plugin to one that loads in the chosen LLVM.
prepare_plugin() {
  if [[ -n ${SSA_PLUGIN:-} ]]; then
    [[ -f $SSA_PLUGIN ]] || die "SSA_PLUGIN names $SSA_PLUGIN, which does not exist"
    want_llvm "llvm-$llvm_version" opt
  else
    want_build_tools
  fi
  # ssa-opt is of use alone, so an LLVM that the user picked may lack these.
  if [[ -z $llvm_picked ]]; then
    want_llvm "clang-$llvm_version" clang
    want_llvm "lld-$llvm_version" ld.lld
  fi
  if have apt-get; then want_report_modules; fi
  install_missing
  [[ -x $llvm_bindir/clang ]] || say "warning: ssa-clang needs $llvm_bindir/clang, which is missing"
  [[ -x $llvm_bindir/ld.lld ]] || say "warning: LTO needs $llvm_bindir/ld.lld, which is missing"

  use_plugin release
  plugin=$(realpath "$SSA_PLUGIN")
  "$llvm_bindir/opt" "-load-pass-plugin=$plugin" -passes=ssa-mem2reg -disable-output </dev/null ||
    die "$plugin does not load in LLVM $llvm_version"
}

plugin_version() {
  sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q}' "$root/Cargo.toml"
}

# install_tree PREFIX. No file names PREFIX, so the tree can be moved.
install_tree() {
  local from=$root/scripts/lib/installed private=$1/lib/libssa tool
  [[ $plugin -ef $1/lib/libssa.so ]] || install -Dm644 "$plugin" "$1/lib/libssa.so"
  install -Dm755 -t "$1/bin" "$from"/{ssa-opt,ssa-clang,cargo-ssa}
  install -m755 "$from/ssa-clang" "$1/bin/ssa-clang++"
  install -m755 "$from/report_command.py" "$1/bin/ssa-report"
  install -Dm644 -t "$private/ssa_report" "$from"/ssa_report/*.py
  for tool in llvm-ar llvm-ranlib clang-scan-deps; do
    install -m755 "$from/ssa-tool" "$1/bin/ssa-$tool"
  done
  install -Dm755 -t "$private" "$from"/{ld.lld,rustc-wrapper}
  # rustc-wrapper puts this folder on the loader's path, where lib would bring other libraries.
  ln -sfn ../libssa.so "$private/libssa-plugin.so"
  echo -Zllvm-plugins=libssa-plugin.so >"$private/rustc-arguments"
  install -m644 -t "$private" "$from"/*.sh
  printf 'llvm_version=%q\nllvm_bindir=%q\nplugin_version=%q\n' "$llvm_version" "$llvm_bindir" \
    "$(plugin_version)" >"$private/llvm.conf"
  chmod 644 "$private"/{llvm.conf,rustc-arguments}
}
