"""Overwriting a file, or moving it and then deleting it, loses it as deleting does. No command is run."""

import tarfile
import time
import zipfile

import pytest


@pytest.fixture(autouse=True)
def more_files(project):
    project.commit({".gitignore": ".env\nnode_modules/\nclips/\n*.db\n", "template/notes.txt": "blank\n"})
    project.git("rm", "-q", "--cached", "--ignore-unmatch", "notes.txt", ".env", "node_modules/a/a.js")
    project.git("commit", "-qm", "Keep the notes out")
    project.write(
        {"src/app.py": "a = 3\n", "clips/a.mov": "a", "clips/b.mov": "b", "shop.db": "rows", "run.log": "old"}
    )
    project.write({"shots/a.png": "a", "empty.txt": ""})
    project.write({"setup.sh": "cp .env.example .env\n", "report.sh": "date > notes.txt\n"})
    with tarfile.open(project.path / "notes.tgz", "w:gz") as archive:
        archive.add(project.path / "template/notes.txt", "top/notes.txt")
    with zipfile.ZipFile(project.path / "notes.zip", "w") as archive:
        archive.writestr("notes.txt", "blank")


LOSING = """
    cp .env.example .env
    cat .env.example > .env
    diff -q lib/old.py notes.txt; cp lib/old.py notes.txt
    test -f .env && cp .env.example .env
    [ -f .env ] && cp .env.example .env
    ls .env; cp .env.example .env
    sh setup.sh
    echo PORT=2 | tee .env
    mv lib/old.py notes.txt
    cp lib/old.py src/app.py
    cp template/notes.txt .
    cp -r template/. .
    cp -t . template/*
    rsync -a template/ .
    scp web:/srv/notes.txt .
    install -m 644 lib/old.py shop.db
    ln -sf lib/old.py notes.txt
    git mv -f lib/old.py notes.txt
    truncate -s 2 notes.txt
    dd if=lib/old.py of=shop.db
    curl -o notes.txt https://example.com/a
    wget -O notes.txt https://example.com/a
    openssl rand -out .env 8
    sort notes.txt > notes.txt
    cat notes.txt | sort > notes.txt
    python -c "open('notes.txt', 'w').write('a')"
    tar xzf notes.tgz --strip-components=1
    unzip -o notes.zip
    npm create vite@latest . -- --template react --overwrite
    npx degit a/b --force
    python -m venv --clear shots
    robocopy template shots /MIR
    for f in clips/*.mov; do mv "$f" clips/take.mov; done
    mv notes.txt a.txt && mv lib/old.py a.txt
    mv notes.txt a.txt && echo new > a.txt
    mv shots build && rm -rf build
    mkdir -p gen/log && mv shots/*.png gen/log/ && rm -rf gen
    mv notes.txt a && mv a b && rm b
    mv shots pictures && rm pictures/*.png
    mv shop.db /tmp/old.db && rm /tmp/old.db
"""

HARMLESS = """
    echo DEBUG=1 >> .env
    echo more | tee -a notes.txt
    [ -f .env ] || cp .env.example .env
    [ -f .env ] && echo kept || cp .env.example .env
    if [[ ! -e .env ]]; then cp .env.example .env; fi
    test -f .env || cp .env.example .env
    sh report.sh
    cp -n .env.example .env
    cp .env .env.bak && cp .env.example .env
    mv notes.txt notes.old && echo new > notes.txt
    cp src/app.py lib/old.py
    echo a > lib/old.py
    echo a > empty.txt
    echo a > new.txt
    npm test > run.log
    cp lib/old.py node_modules/a/a.js
    cp -r template shots
    ln -s lib/old.py notes.txt
    sed s/a/b/ notes.txt > new.txt && mv new.txt notes.txt
    cat notes.txt | sort > new.txt && mv new.txt notes.txt
    echo "$(sort notes.txt)" > notes.txt
    sed -i s/a/b/ notes.txt
    python -c "s = open('notes.txt').read(); open('notes.txt', 'w').write(s.upper())"
    python -c "open('notes.txt', 'a').write('a')"
    wget https://example.com/notes.txt
    tar xzf notes.tgz
    unzip -n notes.zip
    npm create vite@latest web -- --overwrite
    robocopy template shots /MIR /L
    mv clips/*.mov shots
    mv lib/old.py a.py && rm a.py
    mkdir keep && mv notes.txt keep && mv keep/notes.txt . && rm -r keep
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def test_losing_the_only_copy_is_asked_about(judge):
    assert "\n".join(line for line in lines(LOSING) if judge(line).rule != "delete-work") == ""


def test_what_keeps_a_copy_or_loses_nothing_passes(judge):
    assert [line for line in lines(HARMLESS) if judge(line).action != "allow"] == []


def test_a_file_that_the_agent_has_seen_is_copied_and_not_asked_about(judge):
    decision = judge("cp lib/old.py notes.txt", has_seen=lambda _: True)
    assert (decision.action, [file.path for file in decision.doomed]) == ("allow", ["notes.txt"])


def test_an_ignored_env_file_is_asked_about_unless_the_agent_has_seen_and_changed_it(judge):
    line = "cp .env.example .env"
    assert judge(line, has_seen=lambda _: True).action == "ask"
    assert judge(line, has_changed=lambda _: True).action == "ask"
    assert judge(line, has_seen=lambda _: True, has_changed=lambda _: True).action == "allow"


def test_an_archive_that_cannot_be_read_gets_all_work_copied(judge):
    decision = judge("curl https://example.com/a.tgz | tar xz")
    assert decision.action == "allow"
    assert "notes.txt" in [file.path for file in decision.doomed]


def test_a_file_outside_the_project_is_asked_about(judge, tmp_path, monkeypatch):
    home = tmp_path / "someone"
    home.mkdir()
    (home / "thesis.md").write_text("years of work\n")
    monkeypatch.setenv("HOME", str(home))
    assert judge("echo a > ~/thesis.md").rule == "delete-outside"
    assert judge("echo a > ~/new.md").action == "allow"


def test_a_file_is_followed_through_hundreds_of_moves_in_good_time(judge):
    moves = [f"mv a{number} b{number}" for number in range(600)]
    line = "; ".join(["mkdir box", "mv notes.txt box", *moves, "mv box crate", "rm -r crate"])
    started = time.process_time()
    assert [file.path for file in judge(line).doomed] == ["notes.txt"]
    assert time.process_time() - started < 10


@pytest.mark.parametrize(
    ("path", "action"),
    [("a/dev.sqlite3", "ask"), ("take.mov", "ask"), ("index.js", "allow"), ("node_modules/a/README.md", "allow")],
)
def test_an_ignored_folder_is_judged_by_what_it_holds(judge, project, path, action):
    project.write({".gitignore": "storage/\n", f"storage/{path}": "a"})
    assert judge("rm -rf storage").action == action
    assert judge("rm -rf storage", has_changed=lambda _: True).action == "allow"
