# Before a tool, for a client to which exit 2 is no denial. Any failure gives the denial that this client obeys.
# The output is held back, so that nothing from a failed run stands before that denial.
casan_reply=$("$@")
casan_code=$?
case "$casan_code:$casan_reply" in 0:*|@DENIED@) [ -z "$casan_reply" ] || printf "%s\n" "$casan_reply"; exit "$casan_code" ;; esac
echo "@REASON@" >&2
printf -- "@DENIAL@"
exit @CODE@
