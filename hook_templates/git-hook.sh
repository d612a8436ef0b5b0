#!/bin/sh
# Written by casan init, which will overwrite any edit. A hook that was here before runs first, from NAME.casan-previous.
stage=@STAGE@
previous=${0%/*}/$stage.casan-previous

input=
case $stage in
pre-push | post-rewrite) while IFS= read -r line; do input="$input$line
"; done ;;
esac

if [ -x "$previous" ]; then
    printf %s "$input" | @PREVIOUS@ "$@"
    status=$?
    case $stage in
    post-*) ;;
    *) [ $status -eq 0 ] || exit $status ;;
    esac
elif [ $stage = pre-push ] && command -v git-lfs >/dev/null && [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ]; then
    # Git LFS installs its hook only where there is none, and without it a push leaves the large files behind.
    printf %s "$input" | git lfs pre-push "$@" || exit
fi

# In an ordinary clone this script's own path names git's folder, which saves starting git to ask.
casan=.git/casan/launch/hook
[ "$0" = ".git/hooks/$stage" ] || casan=$(git rev-parse --git-common-dir)/casan/launch/hook
if [ ! -x "$casan" ]; then
    echo "casan: this clone has lost $casan. Run: casan init" >&2
    exit 2
fi
exec "$casan" "$stage" "$@" <<END
$input
END
