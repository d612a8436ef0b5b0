# On a branch that lacks casan, the clone's own copy runs. See adopt/hooks/launcher.py.
casan_file=.casan/casan-hook.py
if [ -f "${casan_file-}" ]; then set -- "$casan_python" -IS .casan/casan-hook.py hook agent "$@"; else casan_file=$(git rev-parse --git-common-dir 2>/dev/null || echo .git)/casan/fallback/hook; set -- "${casan_file-}" agent "$@"; fi
