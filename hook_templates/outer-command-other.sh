# casan's answers to these events all have exit code 0. A 2 would refuse every prompt, and never let a turn end.
casan_run "$@" || exit 1
