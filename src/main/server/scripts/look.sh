# shellcheck shell=sh disable=SC2016,SC2154 # Variables are shared among these files.
# Reads the synced folder. Only `describe` records go to stdout, and "//!PATH" for a folder that cannot be read.

report_unreadable='for folder; do
  if [ -d "$folder" ] && [ ! -L "$folder" ] && ! { [ -r "$folder" ] && [ -x "$folder" ]; }; then
    printf "//!%s\n" "$folder"
  fi
done'

# Runs a command in the folder. The root and the marker are described before and after, so that a folder
# swapped or unmounted meanwhile cannot pass for an emptied one.
in_root() {
  cd "$root" || return
  describe . "./$marker"
  "$@"
  cd "$root" && describe . "./$marker"
}

# walk FOLDER... [FIND_OPTION...]: records carry the device number, which gives away mount points.
walk() {
  find "$@" -xdev -exec stat "$stat_flag" "//%d|$stat_fields" {} + ||
    find "$@" -xdev -type d -exec sh -c "$report_unreadable" sh {} + 2>/dev/null
}

examine() {
  stat "$stat_flag" "//%d|$stat_fields" "$@"
  eval "$report_unreadable"
}

# Prints a line for each path: its SHA-256, or "-". A link's content is its target.
digest() {
  for path; do
    if [ -L "$path" ]; then
      target=$(readlink "$path" && echo .) && printf %s "${target%?.}" | $digester
    else
      [ -f "$path" ] && $digester <"$path"
    fi || echo -
  done
}

# The same for regular files with plain names, in one process. Unreadable ones are left out.
digest_many() { $digester "$@"; }

# read_journal NUMBER [KNOWN]: the head, the journal's size, then the records from NUMBER on (from the first, for 0).
# Record NUMBER is left out if its header starts with KNOWN.
read_journal() {
  read_head || return
  echo "$epoch $number $(wc -c <"$store/journal")"
  cat "$store/journal.old" "$store/journal" 2>/dev/null |
    awk -v first="$1" -v known="$2" '
      /^\/\/@/ && $2 + 0 >= first + (known != "" && index($3, known) == 1) { found = 1 }
      found'
}

# follow_journal OFFSET: streams new records until the device hangs up.
follow_journal() {
  tail -c "+$(($1 + 1))" -F "$store/journal" 2>/dev/null &
  read -r _
  kill "$!"
}

# list_history FOLDER PATH: every kept version at or below PATH.
list_history() {
  cd "$1" 2>/dev/null || return 0
  printf '%s\0' ./*/"$2" | flag=$stat_flag fields=$stat_fields xargs -0 sh -c \
    'exec find "$@" ! -type d -exec stat "$flag" "//|$fields" {} +' sh 2>/dev/null
  true
}

# drop_history FOLDER PATH...
drop_history() {
  cd "$1" && shift && rm -f "$@"
}

drop_empty_history() {
  # A commit makes its folders just before it fills them, so recent ones stay.
  cd "$1" 2>/dev/null || return 0
  find . -mindepth 1 -maxdepth 1 -type d -mmin +60 -print0 |
    xargs -0 sh -c '[ $# = 0 ] || find "$@" -depth -type d -exec rmdir {} +' sh 2>/dev/null
  true
}
