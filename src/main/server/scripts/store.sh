# shellcheck shell=sh disable=SC2034,SC2154 # Variables are shared among these files.
# Finds, checks and creates the synced folder and its store.

marker=.syncbox-folder

# locate FOLDER: sets $root, and where its store and lock are. $anchor is the nearest folder that exists.
locate() {
  case $1 in
    /*) anchor=$1 ;;
    *) anchor=$HOME/$1 ;;
  esac
  missing=
  while [ ! -d "$anchor/" ]; do
    missing=/${anchor##*/}$missing
    anchor=${anchor%/*}
  done
  anchor=$(cd "$anchor/" && pwd -P) || return
  root=${anchor%/}$missing
  store=${root%/*}/.syncbox/store/${root##*/}
  lock=${root%/*}/.syncbox/LOCK
  # The classic script's lock is in the home folder, even when ~/SYNCBOX is a link to another disk.
  if [ "$(cd "$HOME/SYNCBOX" 2>/dev/null && pwd -P)" = "$root" ]; then lock=$HOME/.syncbox/LOCK; fi
}

# Sets $format, $epoch and $number, that of the last commit begun.
read_head() {
  format='' epoch='' number=''
  { read -r format epoch number <"$store/head"; } 2>/dev/null
  case $number in '' | *[!0-9]*) return 1 ;; esac
}

can_hold_store() {
  holder=$store
  while [ ! -d "$holder/" ]; do holder=${holder%/*}; done
  [ -n "$root" ] && [ -w "$holder/" ] && [ "$(field_of %d "$holder/")" = "$(field_of %d "$anchor")" ]
}

report_facts() {
  printf '%s\0' root "$root" store "$store" lock "$lock" anchor "$anchor" anchorStat "$(examine "$anchor")" \
    rsync "$(rsync --version 2>/dev/null)" digester "$digester"
  if [ -w "$anchor" ] && { [ -d "$root" ] || ! exists "$root"; }; then printf '%s\0' writable yes; fi
  if can_hold_store; then printf '%s\0' storeUsable yes; fi
  if [ -f "$root/$marker" ]; then printf '%s\0' marked yes; fi
  if [ -f "$root/.SYNCBOX-FOLDER" ]; then printf '%s\0' caseBlind yes; fi
  if read_head; then printf '%s\0' format "$format" epoch "$epoch"; fi
}

# open_store NEW_EPOCH: creates what is missing. A new epoch tells every device to merge, and to delete nothing.
open_store() {
  (umask 077 && mkdir -p "$store/staging" "$store/history" "${lock%/*}") || return
  if ! read_head; then
    rm -f "$store/journal.old" "$store/journal"
    printf '1 %s 0\n' "$1" >"$store/head.$$" && flush "$store/head.$$" && mv -f "$store/head.$$" "$store/head" || return
  fi
  [ -f "$store/journal" ] || true >>"$store/journal"
}

# mark_folder MARKER_TEXT
mark_folder() {
  [ -f "$root/$marker" ] && return
  mkdir -p "$root" && rm -f "$store/head" && printf %s "$1" >"$root/$marker"
}

# Prints the time in seconds, with a fraction where date has one.
report_clock() { date +%s.%N; }

report_space() { df -Pk "$1"; }

# keep_for_resuming FOLDER ./PATH: of the attempts in FOLDER, the one that got furthest becomes FOLDER/earlier.
# A new attempt writes a new file, which an rsync left over from a dead connection cannot reach.
keep_for_resuming() {
  mkdir -p "$1/earlier" && cd "$1" || return
  for attempt in ./*; do
    [ "$attempt" = ./earlier ] && continue
    if [ "$(size_of "$attempt/$2")" -gt "$(size_of "./earlier/$2")" ]; then
      rm -rf ./earlier && mv "$attempt" ./earlier
    else
      rm -rf "$attempt"
    fi
  done
}

size_of() { if [ -f "$1" ]; then echo $(($(wc -c <"$1"))); else echo 0; fi; }

# clear_staging DEVICE_ID: the batches of that device's earlier connections.
clear_staging() { rm -rf "$store/staging/$1"-batch-*; }

# Whatever nobody has touched for a day.
clear_abandoned_staging() {
  for batch in "$store"/staging/*; do
    recent=$(find "$batch" -cmin -1440 2>/dev/null) && [ -z "$recent" ] && rm -rf "$batch"
  done
  true
}
