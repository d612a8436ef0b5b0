# This runs after every call, so casan starts only if a result is held back. See agent/held_results.py.
for casan_held in "$(git rev-parse --git-common-dir 2>/dev/null)" "$casan_home"/folders/* "${LOCALAPPDATA-}"/casan/folders/*; do [ -d "$casan_held/casan/held-results" ] && break; done
[ -d "$casan_held/casan/held-results" ] || exit 0
