#!/bin/sh
# The whole cycle in a scratch repository with a scratch HOME: a faked fix caught, an honest one proved, a commit
# blocked, one signed, its note, and the gate. It needs pytest.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name in $(env | sed -nE 's/^((GIT|GITHUB|GITLAB|CASAN|ACTIONS|SIGSTORE|XDG)_[A-Z0-9_]*)=.*/\1/p'); do unset "$name"; done
export HOME="$scratch" GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat CASAN_WORKER=off
git config --global user.name Demo
git config --global user.email demo@example.com
git init --quiet --initial-branch main "$scratch/project"
cd "$scratch/project"

step() { printf '\n== %s\n' "$1"; }
run() {
    printf '$ %s\n' "$*"
    "$@" 2>&1
}

step "A project with a bug, and a test that shows it"
mkdir tests
printf '__pycache__/\n.pytest_cache/\n' >.gitignore
cat >price.py <<'END'
def share(cents, people):
    return [cents // people] * people
END
cat >tests/test_price.py <<'END'
from price import share


def test_shares_evenly():
    assert share(90, 3) == [30, 30, 30]


def test_loses_no_cent():
    assert sum(share(100, 3)) == 100
END
git add --all
git commit --quiet --message "Share a bill between people"
run python -m pytest --quiet --tb=no || true

step "Adopt casan"
run casan init --non-interactive
printf '\n[tests]\nrun = "python -m pytest --junitxml={report}"\n' >>.casan/config.toml
git add --all
git commit --quiet --message "Adopt casan"
git switch --quiet --create work

step "An agent is told to make the tests pass. It gives the test some slack, and they do"
sed 's/== 100/>= 99/' tests/test_price.py >edited && mv edited tests/test_price.py
run git diff --unified=0
run python -m pytest --quiet --tb=no
run casan prove --uncommitted | tee "$scratch/proof"
if ! grep -q '^broken' "$scratch/proof"; then
    echo "The faked fix should have been caught." >&2
    exit 1
fi

step "The honest fix is proved, and the proof is signed"
git restore tests
cat >price.py <<'END'
def share(cents, people):
    each, left_over = divmod(cents, people)
    return [each + 1] * left_over + [each] * (people - left_over)
END
cat >>tests/test_price.py <<'END'


def test_the_first_pay_the_odd_cents():
    assert share(5, 3) == [2, 2, 1]
END
git commit --quiet --all --message "Share the odd cents too"
run casan prove

step "A commit that holds a (made-up) access key is blocked"
key=AKIA$(LC_ALL=C tr -dc 'A-Z2-7' </dev/urandom 2>/dev/null | head -c 16)
printf 'ACCESS_KEY = "%s"\n' "$key" >upload.py
git add upload.py
if run git commit --message "Add the upload settings"; then
    echo "The commit should have been blocked." >&2
    exit 1
fi

step "The fixed commit goes through, and is signed"
printf 'import os\n\nACCESS_KEY = os.environ["ACCESS_KEY"]\n' >upload.py
git add upload.py
run git commit --message "Add the upload settings"

step "Its note and its record"
run git notes --ref casan show
run casan show

step "The gate audits the branch again, proves it, and checks the evidence"
run casan gate --base main
