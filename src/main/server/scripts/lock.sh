# shellcheck shell=sh disable=SC2154 # Variables are shared among these files.
# The lock is the folder $lock, as for the classic script. Ours holds an empty file named owner.MACHINE.PID.START.
# A stale lock is taken over in place, never removed first: that could remove a fresh one.
# Whoever has put its name inside, and then finds no other living owner there, holds the lock.

# Sets $started to something that tells this process from a later one with its number; fails if it is gone.
identify_process() {
  if [ -r /proc/self/stat ]; then
    { read -r started <"/proc/$1/stat"; } 2>/dev/null || return
    # shellcheck disable=SC2086 # Split into fields.
    set -- ${started##*) }
    [ "$1" != Z ] && started=${20}
  else
    started=$(ps -o lstart= -p "$1" | tr -dc 0-9) && [ -n "$started" ]
  fi
}

machine=$({ uname -n && id -u && readlink /proc/self/ns/pid; } 2>/dev/null | tr -dc A-Za-z0-9)
identify_process $$
me=owner.$machine.$$.$started

# is_older_than SECONDS FILE. After the clock was set back, the wait starts again.
is_older_than() {
  changed=$(field_of "$mtime_field" "$2" 2>/dev/null) || return
  age=$(($(date +%s) - changed))
  [ $age -gt -5 ] || touch -c "$2"
  [ $age -ge "$1" ]
}

# is_gone ./OWNER
is_gone() {
  case $1 in
    ./owner.withdrawn.*) true ;;
    "./owner.$machine."*)
      process=${1#"./owner.$machine."}
      ! identify_process "${process%.*}" || [ "$started" != "${process#*.}" ]
      ;;
    # We cannot see processes of another machine that mounts the same disk.
    *) is_older_than 600 "$1" ;;
  esac
}

list_commands() {
  if [ -r /proc/self/cmdline ]; then
    for process in /proc/[0-9]*; do
      read -r name <"$process/comm" && [ "$name" = rsync ] && tr '\0\n' '  ' <"$process/cmdline" && echo
    done 2>/dev/null
  else
    ps -A -ww -o args=
  fi
}

# Ours all carry --suffix=.syncbox, which has no other effect.
foreign_rsync_runs() { list_commands | grep 'rsync --serve[r]' | grep -qv 'suffix.\.syncbox'; }

# Both work inside the lock, so they cannot touch another one that has since taken its name.
is_stale() {
  set -- ./owner.*
  if [ ! -e "$1" ]; then
    is_older_than 120 . && ! foreign_rsync_runs
    return
  fi
  for owner; do is_gone "$owner" || return; done
}

claim() {
  { true >"./$me"; } 2>/dev/null || return
  for owner in ./owner.*; do
    [ "$owner" = "./$me" ] && continue
    if ! is_gone "$owner"; then
      # Leaving a name behind lets the next try go ahead at once, should the rival withdraw too.
      mv -f "./$me" "./owner.withdrawn.$me"
      return 1
    fi
    rm -f "$owner"
  done
}

if [ "$stat_flag" = -c ]; then mtime_field=%Y; else mtime_field=%m; fi

take_free_lock() {
  mkdir "$lock" 2>/dev/null && cd "$lock" || return
  claim || { rmdir "$lock" 2>/dev/null && false; }
}

take_stale_lock() {
  # A lock that nobody may enter would shut everyone out for good.
  if [ -d "$lock" ] && [ ! -x "$lock" ]; then chmod u+x "$lock" 2>/dev/null; fi
  cd "$lock" 2>/dev/null && is_stale && claim
}

# Waits about a second. Returns 1 if the lock is held, and 2 if it cannot be made.
take_lock() {
  tries=0
  until take_free_lock; do
    if [ $((tries % 25)) = 0 ] && take_stale_lock; then return; fi
    tries=$((tries + 1))
    if [ $tries -gt 100 ]; then
      [ -d "$lock" ] && return 1
      mkdir "$lock.$$" || return 2
      rmdir "$lock.$$"
      return 1
    fi
    sleep 0.005 2>/dev/null || { sleep 1 && tries=100; }
  done
}

release_lock() {
  cd / && rm -f "$lock/$me" && rmdir "$lock" 2>/dev/null
  true
}

# The classic script never clears a lock, so we do even with nothing to commit. Prints "held" if one remains.
clear_stale_lock() {
  if take_stale_lock; then release_lock; elif [ -d "$lock" ]; then echo held; fi
}
