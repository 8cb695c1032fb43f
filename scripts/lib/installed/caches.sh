# shellcheck shell=bash disable=SC2154
# How ssa-clang keeps ccache and sccache right. They hash the options and the script, but neither
# the plugin nor the variables.

# find_ancestor TEST: sets ancestor to the closest process that passes, and child to the one below.
find_ancestor() {
  local status
  child=$$ ancestor=$PPID
  until "$1" "$ancestor"; do
    { read -r status <"/proc/$ancestor/stat"; } 2>/dev/null || return 1
    status=${status##*) ? }
    child=$ancestor ancestor=${status%% *}
  done
}

# Under a compiler's name, only its file gives it away.
is_ccache() {
  local file
  file=$(readlink "/proc/$1/exe") && [[ ${file##*/} == ccache* ]]
}

is_sccache() {
  local name
  { read -r name <"/proc/$1/comm"; } 2>/dev/null && [[ $name == sccache* ]]
}

# Sets cache to the one that means to keep this job's result, if any.
find_cache() {
  cache=''
  local given passed
  if [[ -n ${UNCACHED_ERR_FD:-} ]]; then
    cache=ccache
  elif find_ancestor is_sccache; then
    # What sccache does not cache, its client runs with the arguments unchanged.
    mapfile -d '' given <"/proc/$ancestor/cmdline"
    mapfile -d '' passed <"/proc/$child/cmdline"
    if ((${#given[@]} < 2)) || [[ ${passed[*]} != *"${given[*]:2}" ]]; then cache=sccache; fi
  fi
}

# Fills setting from the ccache that runs this job, which alone knows all of its files.
read_ccache_settings() {
  declare -gA setting=([compiler_check]=${CCACHE_COMPILERCHECK:-} [depend_mode]=${CCACHE_DEPEND+true})
  find_ancestor is_ccache || return 0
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
