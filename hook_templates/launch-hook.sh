#!/bin/sh
# Written by casan init. Runs the runtime that this clone accepted then, whatever has been checked out since.
python=@PYTHON@
runtime=@RUNTIME@
home=@HOME@

# A graphical client starts without the shell's variables.
[ -z "$home" ] || export CASAN_HOME="${CASAN_HOME:-$home}"

# This branch is from before casan was adopted, or from after it was dropped. See adopt/departure.py.
if [ ! -f .casan/version.lock ]; then
    export CASAN_UNPINNED=1
    [ "$runtime" != @VENDORED@ ] || runtime=${0%/*/*}/fallback/runtime
fi

# Tell the hook of casan's that ran the project's, so that it does not call casan a second time.
[ -z "$CASAN_HOOK_CALLER" ] || true 2>/dev/null >"${0%/*}/reached.$1.${CASAN_HOOK_CALLER##*/}"

# pre-commit or prek is calling, and will run casan for this stage from its own config. prek prefers prek.toml.
if [ -n "$PRE_COMMIT_RUNNING_LEGACY" ] || { [ -n "$PREK_RUNNING_LEGACY" ] && [ ! -f prek.toml ]; }; then
    case $1 in
    commit-msg) id=casan-commit-msg ;;
    post-commit) id=casan-attest ;;
    pre-push) id=casan-push ;;
    *) id= ;;
    esac
    if [ -n "$id" ] && grep -Eqs "^[^#]*id: *[\"']?$id" .pre-commit-config.yaml; then
        [ "$1" = pre-push ] || exit 0
        # They run no hook of their config for a push that has no new commit.
        export CASAN_ONLY_TAGS=1
    fi
fi

if [ ! -x "$python" ]; then
    echo "casan: the $1 hook cannot find $python." >&2
    echo "       Install casan again from the source in .casan/version.lock, then run: casan init" >&2
    # A client would take 2 for a refusal of the prompt.
    [ "$1" != agent ] || exit 1
    exit 2
fi

# -IS keeps the environment and the checkout from supplying modules.
exec "$python" -IS "${0%/*}/casan-hook.py" --runtime "$runtime" hook "$@"
