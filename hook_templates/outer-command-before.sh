# Before a tool, for a user's or an administrator's hook. Any failure gives the denial that this client obeys.
casan_reply=$(casan_run "$@")
casan_code=$?
case "$casan_code:$casan_reply" in 0:*|@DENIED@) [ -z "$casan_reply" ] || printf "%s\n" "$casan_reply"; exit "$casan_code" ;; esac
if casan_is_off; then printf -- "@PERMIT@"; exit 0; fi
printf -- "@REASON@" >&2
printf -- "@DENIAL@"
exit @CODE@
