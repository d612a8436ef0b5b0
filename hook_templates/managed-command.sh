# Starts a command in an administrator's settings. Only a casan that was installed for the whole machine is run.
casan_home=${CASAN_HOME-}
[ -n "$casan_home" ] || casan_home=~/.casan
unset CASAN_DRIFT PYTHONPATH PYTHONHOME PYTHONPYCACHEPREFIX
for casan_program in @PROGRAMS@; do [ -x "$casan_program" ] && break; done
casan_is_off() { false; }
casan_run() { [ -x "$casan_program" ] && PYTHONNOUSERSITE=1 "$casan_program" hook agent "$@" --managed; }
