# Python exits 2 for a missing script, which would refuse every prompt and never let a turn end.
[ ! -f .casan/casan-hook.py ] || exec "$casan_python" -IS .casan/casan-hook.py hook agent "$@"
