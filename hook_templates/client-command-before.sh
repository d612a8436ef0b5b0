# Before a tool, any failure must deny. This is for the clients in which exit 2 with a reason does that.
[ -f "${casan_file-}" ] && "$@"
case $? in 0) ;; 2) exit 2 ;; *) echo "@REASON@" >&2; exit 2 ;; esac
