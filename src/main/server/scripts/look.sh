# shellcheck shell=sh disable=SC2016,SC2154 # Variables are shared among these files.
# Reads the synced folder. Only `describe` records go to stdout, and "//!PATH" for a folder that cannot be read.

report_unreadable='for folder; do
  if [ -d "$folder" ] && [ ! -L "$folder" ] && ! { [ -r "$folder" ] && [ -x "$folder" ]; }; then
    printf "//!%s\n" "$folder"
  fi
done'

# Runs a command in the folder. The root and the marker are described before and after, so that a folder
# swapped, unmounted or put back meanwhile cannot pass for an emptied one.
in_root() {
  cd "$root" || return
  describe . "./$marker"
  "$@"
  if read_head && [ "$format" != 1 ] && [ -n "$must_be_sealed" ] && ! is_sealed; then return; fi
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
  read_head && [ -f "$root/$marker" ] || return
  is_sealed || { echo unsealed && return; }
  echo "$epoch $number $(wc -c <"$store/journal")"
  cat "$store/journal.old" "$store/journal" 2>/dev/null |
    awk -v first="$1" -v known="$2" '
      /^\/\/@/ && $2 + 0 >= first + (known != "" && index($3, known) == 1) { found = 1 }
      found'
}

# read_changes NUMBER: the lasting record, from the file that holds that commit on.
read_changes() {
  for part in "$store"/changes/*; do
    if [ -f "$part" ] && [ "${part##*/}" -ge $(($1 / 1000)) ]; then cat "$part"; fi
  done
}

# drop_changes_before SECONDS: the files of the record whose last commit is older than that, except the newest.
drop_changes_before() {
  read_head || return
  for part in "$store"/changes/*; do
    ended=$(tail -n 1 "$part" | sed -n 's/^[0-9]* {"id":"[0-9a-f]*","time":\([0-9]*\)[0-9][0-9][0-9],.*/\1/p')
    if [ "${ended:-$1}" -lt "$1" ] && [ "${part##*/}" -lt $((number / 1000)) ]; then rm -f "$part"; fi
  done
}

# Prints each link's target, or nothing, and then a NUL.
read_links() {
  for path; do
    target=$(readlink "$path" && echo .) && printf %s "${target%?.}"
    printf '\0'
  done
}

# Prints the kilobytes that each file takes on the disk, a line each.
report_usage() {
  for path; do
    usage=$(du -k "$path")
    echo "${usage%%[!0-9]*}"
  done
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
