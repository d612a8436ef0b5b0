# Starts a command in a user's own settings. clients/outer_command.py joins the lines, without these comments.
# A project's settings can set variables, so none of casan's is read. Gemini CLI pastes in an exported $NAME.
casan_home=@HOME@
export CASAN_HOME="$casan_home"
unset CASAN_DRIFT
# The way out for someone who has removed casan, but not its hooks. It counts only once casan has failed to run.
casan_is_off() { [ -d "$casan_home/@OFF@" ]; }
for casan_python in "$casan_home/python" python3 python; do command -v "$casan_python" >/dev/null && break; done
casan_run() { [ -f "$casan_home/user/casan-hook.py" ] && "$casan_python" -IS "$casan_home/user/casan-hook.py" hook agent "$@" --user; }
