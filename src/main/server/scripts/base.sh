# shellcheck shell=sh disable=SC2034 # Variables are shared among these files.
# The files in this folder are sent, joined, to each shell that a device opens on the server. Nothing is installed.
# They define functions and must never exit. Paths start with / or ./, so none can be taken for an option.

# A commit runs to its end even if the device hangs up.
trap '' HUP PIPE

has() { command -v "$1" >/dev/null 2>&1; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }

are_real_folders() {
  for folder; do
    [ -d "$folder" ] && [ ! -L "$folder" ] || return 1
  done
}

# Fields: inode, mode in hex, size, mtime, ctime, name.
case $(stat -c %.9Y / 2>/dev/null) in
  *[0-9].[0-9]*) stat_flag=-c stat_fields='%i|%f|%s|%.9Y|%.9Z|%n' ;;
  [0-9]*) stat_flag=-c stat_fields='%i|%f|%s|%y|%z|%n' ;;
  *) stat_flag=-f stat_fields='%i|%Xp|%z|%Fm|%Fc|%N' ;;
esac

# Records start with "//" because no path holds that, while any may hold a newline.
describe() { stat "$stat_flag" "//|$stat_fields" "$@"; }
field_of() { stat "$stat_flag" "$1" "$2"; }

digester=
for candidate in sha256sum 'shasum -a 256' 'sha256 -r' 'openssl dgst -sha256 -r'; do
  if has "${candidate%% *}"; then
    digester=$candidate
    break
  fi
done

# Old and BSD versions of sync take no file, and flush everything. A disk's error must not pass for that.
flush() {
  complaint=$(sync "$@" 2>&1) && return
  case $complaint in
    *'/output error'* | *'No space'* | *quota*) echo "$complaint" >&2 && false ;;
    *) sync ;;
  esac
}
flush_disk_of() { flush -f "$1"; }
