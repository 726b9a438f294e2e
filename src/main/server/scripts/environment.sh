# shellcheck shell=sh
# Messages and times in one known form, and the places where NAS and Mac packages put rsync.
export LC_ALL=C TZ=UTC0 PATH="$PATH:/usr/local/bin:/opt/homebrew/bin:/opt/bin"
unset CDPATH
umask 022
