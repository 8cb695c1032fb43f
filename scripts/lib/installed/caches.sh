# shellcheck shell=bash disable=SC2154
# How ssa-clang keeps ccache and sccache right. They hash the options and the script, but neither
# the plugin nor the variables.

# Sets ancestor to the closest process that is ccache. Under a compiler's name, only its file tells.
find_ccache_process() {
  local status file
  ancestor=$PPID
  until file=$(readlink "/proc/$ancestor/exe") && [[ ${file##*/} == ccache* ]]; do
    { read -r status <"/proc/$ancestor/stat"; } 2>/dev/null || return 1
    status=${status##*) ? }
    ancestor=${status%% *}
  done
}

# Sets cache to the one that means to keep this job's result, if any. The plugin knows.
find_cache() {
  cache=$(LIBSSA_NAME_CACHE=1 "$tool" -cc1 "-fpass-plugin=$plugin" -emit-llvm -o /dev/null -x c /dev/null)
}

# Fills setting from the ccache that runs this job, which alone knows all of its files.
read_ccache_settings() {
  declare -gA setting=([compiler_check]=${CCACHE_COMPILERCHECK:-} [depend_mode]=${CCACHE_DEPEND+true})
  find_ccache_process || return 0
  local line given
  while IFS= read -r line; do
    if [[ $line =~ \)\ (compiler_check|depend_mode|run_second_cpp)\ =\ (.*) ]]; then
      setting[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
    fi
  done < <(exec -a ccache "/proc/$ancestor/exe" --show-config)
  mapfile -d '' given <"/proc/$ancestor/cmdline"
  [[ ${given[0]##*/} == ccache* ]] || return 0
  for line in "${given[@]:1}"; do
    [[ $line == ?*=* ]] || break
    setting[${line%%=*}]=${line#*=}
  done
}

# The caches hash the preprocessor's output. They also take this line for the name of a header, and
# since there is no such file they stay out of their direct modes, in which no compiler runs.
marker() {
  echo "# 1 \"libssa-$(fingerprint)\""
}

preprocess_with_marker() {
  "$@"
  if [[ $output == - ]]; then
    printf '\n%s\n' "$(marker)"
  else
    printf '\n%s\n' "$(marker)" >>"$output"
  fi
  exit
}

# Whether the cache had no reason to run the preprocessor. What ccache got from it has the marker.
source_is_preprocessed() {
  local word found=false
  for word in "${words[@]}"; do
    case $word in
      "$output") ;;
      *.i | *.ii | *.mi | *.mii | *.cui)
        [[ -f $word && $(tail -n1 -- "$word") == "$(marker)" ]] && return 1
        found=true
        ;;
      *cpp-output) found=true ;;
    esac
  done
  $found
}

# keep_cache_right COMMAND...: returns if the job may go on as usual.
keep_cache_right() {
  # Any other job is kept under a key that has the marker.
  $preprocess || [[ $language == ir ]] || source_is_preprocessed || { $depfile && find_ccache_process; } ||
    return 0
  find_cache
  [[ -n $cache ]] || return 0
  local remedy="compile it without sccache"
  if [[ $cache == ccache ]]; then
    read_ccache_settings
    [[ ${setting[compiler_check]} != *--ssa-fingerprint* ]] || return 0
    remedy="set CCACHE_COMPILERCHECK, or compiler_check in ccache.conf, to '%compiler% --ssa-fingerprint'"
    if $depfile && [[ ${setting[depend_mode]} == true && ${setting[run_second_cpp]:-} != false ]]; then
      fail "ccache's depend_mode would give stale objects; $remedy"
    fi
    if [[ $language == ir ]]; then
      # ccache does not preprocess IR. Given no output, it runs the job again and keeps nothing.
      [[ ! -f $output ]] || rm -- "$output"
      exit
    fi
  fi
  if $preprocess; then
    preprocess_with_marker "$@"
  elif source_is_preprocessed; then
    fail "$cache would give stale objects for a preprocessed source; $remedy"
  fi
}
