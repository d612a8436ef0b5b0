# Before a tool, any failure must deny. Only exit 2 with a reason does that in every client.
[ -f .casan/casan-hook.py ] && "$casan_python" -IS .casan/casan-hook.py hook agent "$@"
case $? in 0) ;; 2) exit 2 ;; *) echo "casan could not run. Run casan init; or, if casan was removed, restart this client." >&2; exit 2 ;; esac
