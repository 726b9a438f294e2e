# shellcheck shell=sh disable=SC2034,SC2154 # Variables are shared among these files.
# Finds, checks and creates the synced folder and its store.

marker=.syncbox-folder
seal=.syncbox-commit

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

# The seal repeats the head inside the folder, so a folder that was put back to an earlier time gives itself away.
write_seal() { printf '%s %s\n' "$epoch" "$number" 1<>"$root/$seal"; }

# After read_head. A commit writes the seal first, so the seal is never behind by accident.
is_sealed() {
  { read -r sealed_epoch sealed_number <"$root/$seal" && [ "$sealed_epoch" = "$epoch" ] &&
    [ "$sealed_number" -ge "$number" ]; } 2>/dev/null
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

# write_head EPOCH NUMBER
write_head() {
  epoch=$1 number=$2
  rm -f "$root/$seal" && write_seal && printf '2 %s %s\n' "$epoch" "$number" >"$store/head.$$" &&
    flush "$root/$seal" "$store/head.$$" && mv -f "$store/head.$$" "$store/head"
}

renew_head() {
  read_head || return
  if [ "$format" = 1 ]; then
    # Devices of format 1 see another epoch, connect afresh and are refused. Ours know it for the same.
    write_head "$epoch.2" "$number"
  elif ! is_sealed; then
    rm -f "$store/journal.old" "$store/journal" && write_head "$1" "$number"
  fi
}

# open_store NEW_EPOCH: creates what is missing. A new epoch tells every device to merge, and to delete nothing.
# Returns 3 if it needs the lock and that is held.
open_store() {
  (umask 077 && mkdir -p "$store/staging" "$store/history" "$store/devices" "$store/changes" "${lock%/*}") || return
  if ! read_head; then
    rm -f "$store/journal.old" "$store/journal" "$store"/changes/*
    write_head "$1" 0 || return
  elif [ "$format" = 1 ] || ! is_sealed; then
    take_lock || return 3
    renew_head "$1"
    renewed=$?
    release_lock
    [ $renewed = 0 ] || return 1
  fi
  [ -f "$store/journal" ] || true >>"$store/journal"
}

# write_note FILE TEXT: a small file in the store, written only when it differs.
write_note() {
  { read -r noted <"$store/$1"; } 2>/dev/null && [ "$noted" = "$2" ] && return
  printf '%s\n' "$2" >"$store/staging/note.$$" && mv -f "$store/staging/note.$$" "$store/$1"
}

is_synced_folder() { [ -f "$1/$marker" ] && [ -f "${1%/*}/.syncbox/store/${1##*/}/head" ]; }

# Prints another synced folder that lies above this one or inside it.
report_overlap() {
  above=$root
  while above=${above%/*} && [ -n "$above" ]; do
    if is_synced_folder "$above"; then
      printf %s "$above"
      return
    fi
  done
  find "$root" -xdev -name "$marker" 2>/dev/null | while IFS= read -r found; do
    if [ "${found%/*}" != "$root" ] && is_synced_folder "${found%/*}"; then
      printf %s "${found%/*}"
      break
    fi
  done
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

# clear_resumes DEVICE_ID [NAME...]: what that device's large uploads left, except the named ones.
clear_resumes() {
  for batch in "$store/staging/$1"-resume-*; do
    case " $* " in *" ${batch##*/} "*) ;; *) rm -rf "$batch" ;; esac
  done
}

# Whatever nobody has touched for a day.
clear_abandoned_staging() {
  for batch in "$store"/staging/*; do
    recent=$(find "$batch" -cmin -1440 2>/dev/null) && [ -z "$recent" ] && rm -rf "$batch"
  done
  true
}
