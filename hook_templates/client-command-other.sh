# Without casan, prompts still go through and a turn can still end.
[ ! -f "${casan_file-}" ] || exec "$@"
