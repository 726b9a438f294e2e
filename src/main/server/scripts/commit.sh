# shellcheck shell=sh disable=SC2154 # Variables are shared among these files.
# Changes the synced folder. Each step is one link or rename, so a kill leaves every name whole.

journal_limit=4000000

# BusyBox has no -P, and needs none: Linux never follows a link here.
case $(ln -P 2>&1) in
  *nvalid* | *llegal* | *nrecognized* | *nknown*) hard_link() { ln "$@"; } ;;
  *) hard_link() { ln -P "$@"; } ;;
esac

# set_mtime ISO_TIME TOUCH_TIME FILE...: to the second where touch knows no fractions.
set_mtime() {
  precise=$1 rough=$2
  shift 2
  touch -c -m -d "$precise" "$@" 2>/dev/null || touch -c -t "$rough" "$@"
}

# preserve FILE NEW_NAME: a copy, on disks without hard links.
preserve() {
  exists "$2" && return 1
  hard_link "$1" "$2" 2>/dev/null && return
  copy=$store/staging/copy.$$
  rm -f "$copy" && cp -pP "$1" "$copy" && flush "$copy" && mv -n "$copy" "$2"
}

# add FROM_FOLDER INTO_FOLDER ./NAME...
add() {
  into=$2
  cd "$1" && shift 2 && mv -n "$@" "$into/" || return
  # Most versions of mv say nothing when a name that appeared meanwhile makes them skip one.
  for name; do ! exists "$name" || return; done
}

# A folder that still holds something (an ignored file) stays, as the results will show.
remove_folders() { rmdir "$@" 2>/dev/null || true; }

# replace_one STAGED INTO_FOLDER ./NAME KEEP_AS
replace_one() {
  preserve "$2/$3" "$4" || return
  mv -f "$1" "$2/" || { rm -f "$4" && false; }
}

# replace FROM_FOLDER INTO_FOLDER HISTORY_FOLDER ./NAME...: all at once, or else each on its own.
replace() {
  from=$1 into=$2 kept=$3 all_replaced=true
  shift 3
  { cd "$into" && hard_link "$@" "$kept/" && cd "$from" && mv -f "$@" "$into/"; } 2>/dev/null && return
  for name; do
    exists "$from/$name" || continue
    rm -f "$kept/$name"
    replace_one "$from/$name" "$into" "$name" "$kept/$name" || all_replaced=false
  done
  $all_replaced
}

# make_link ./NAME: its target is in $target, with a dot after it that protects final newlines.
make_link() { ln -s -- "${target%.}" "$1"; }

# copy_versions HISTORY_FOLDER STAGING_FOLDER ./NAME...
copy_versions() {
  into=$2
  mkdir -p "$into" && cd "$1" && shift 2 && cp -pP "$@" "$into/"
}

# unchanged EXPECTED PATH...: the root is the one that the device knows, and the paths are as it last saw them.
unchanged() {
  expected=$1
  shift
  found=$(describe . "$@" 2>/dev/null; echo .)
  case $found in "//|$root_inode|"*) [ "${found#*|.}" = "$expected." ] ;; *) false ;; esac
}

rotate_journal() { mv -f "$store/journal" "$store/journal.old" && true >>"$store/journal"; }

rotate_full_journal() {
  [ "$(wc -c <"$store/journal")" -lt $journal_limit ] || rotate_journal
}

# Small files ride in the journal, so emptying the history must empty that too.
empty_history() {
  take_lock || return
  mv "$store/history" "$store/staging/history.$$" && mkdir -m 700 "$store/history" && rotate_journal
  emptied=$?
  release_lock
  rm -rf "$store/journal.old" "$store/staging/history.$$"
  return $emptied
}

commit_under_lock() {
  if ! { cd "$root" && [ -f "./$marker" ] && read_head && [ "$epoch" = "$1" ] && is_sealed && plan_still_holds; }; then
    echo changed
    return
  fi
  # The number is taken first: should we die before the record is written, devices see a gap and list in full.
  number=$((number + 1))
  write_seal && printf '2 %s %s\n' "$epoch" "$number" 1<>"$store/head" || return
  printf '\n%s %s\n' "$number" "${3:-$2}" >>"$store/changes/$((number / 1000))"
  outcome=whole
  make_changes
  results=$(cd "$root" && describe_results 2>/dev/null; echo .)
  printf '\n//@%s %s %s\n%s//=%s\n' "$epoch" "$number" "$2" "${results%.}" "$outcome" >>"$store/journal"
  printf 'done %s %s\n%s' "$number" "$outcome" "${results%.}"
  rotate_full_journal
  true
}

# commit EPOCH HEADER [HEADER_WITHOUT_CONTENTS]
# The device has defined plan_still_holds, make_changes, describe_results and flush_changes.
commit() {
  take_lock
  case $? in
    1) echo busy && return ;;
    2) return 1 ;;
  esac
  outcome=
  commit_under_lock "$@"
  committed=$?
  release_lock
  if [ -n "$outcome" ]; then cd "$root" && flush_changes; fi
  return $committed
}
