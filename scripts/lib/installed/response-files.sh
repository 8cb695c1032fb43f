# shellcheck shell=bash
# Reads and writes response files as LLVM's tools do.

# Ends each word of its input with a NUL. Unlike in a shell, a backslash escapes within any quotes.
split_words() {
  LC_ALL=C awk '
    function flush() { if (word != "") printf "%s%c", word, 0; word = "" }
    NR == 1 { sub(/^\357\273\277/, "") }
    {
      line = $0 "\n"
      for (i = 1; (c = substr(line, i, 1)) != ""; i++) {
        if (c == "\\") word = word substr(line, ++i, 1)
        else if (quote != "") { if (c == quote) quote = ""; else word = word c }
        else if (c == "\"" || c == "\047") quote = c
        else if (index(" \t\r\n", c)) flush()
        else word = word c
      }
    }
    END { flush() }'
}

read_response_file() {
  local mark='' LC_ALL=C
  read -rN2 mark <"$1" || true
  case $mark in
    $'\xff\xfe' | $'\xfe\xff') iconv -f UTF-16 -t UTF-8 <"$1" | split_words ;;
    *) split_words <"$1" ;;
  esac
}

# append_words OPEN WORD...: OPEN lists the files being read. The tool has the error for a cycle.
append_words() {
  local open=$1 word inner
  shift
  for word; do
    if [[ $word == @* && -f ${word#@} && -r ${word#@} && $open != *$'\n'"$word"$'\n'* ]]; then
      mapfile -d '' inner < <(read_response_file "${word#@}")
      append_words "$open$word"$'\n' "${inner[@]}"
    else
      words+=("$word")
    fi
  done
}

# Sets words to the arguments, with the contents of each response file in its place.
expand_response_files() {
  words=()
  append_words $'\n' "$@"
}

# Sets response to an argument that stands for these words, which may be too many for a command
# line. The file is open but has no name, so nothing has to outlive the tool to delete it.
make_response_file() {
  local file descriptor
  file=$(mktemp)
  printf '%s\0' "$@" | LC_ALL=C sed -z 's/["\\]/\\&/g; s/.*/"&"/' | tr '\0' '\n' >"$file"
  exec {descriptor}<"$file"
  rm "$file"
  # shellcheck disable=SC2034
  response=@/dev/fd/$descriptor
}
