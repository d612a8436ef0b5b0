# casan's answers to these events all have exit code 0. A 2 would refuse every prompt, and never let a turn end.
casan_run "$@" || casan_is_off || { echo "casan could not run." >&2; exit 1; }
