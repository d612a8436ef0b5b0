import random

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from casan_git.audit.examples import read_examples
from casan_git.audit.samples import fill_secret_slots
from casan_git.detect.secret_values import SecretGrade
from casan_git.detect.secrets import find_secrets
from casan_git.git.blobs import BlobReader
from casan_git.git.changes import commit_changes, read_commit_ref
from casan_git.git.repo import Repo
from casan_git.model import hunks
from casan_git.model.makers import PERSON, UNKNOWN, LineRange, Maker
from casan_git.policy.catalogue import built_in_files
from casan_git.policy.document import parse
from casan_git.policy.policy import Policy
from casan_git.review.panel import diff
from casan_git.review.panel.masking import SecretMasker
from casan_git.review.panel.view import PanelScope, PanelView
from tests.support.panel import render_head
from tests.support.review import markup
from tests.support.scratch import token
from tests.support.team import govern


def read_diff(repo, makers=()):
    with Repo(repo.path) as opened:
        commit = read_commit_ref(opened, repo.head)
        [change] = commit_changes(BlobReader(opened, 1 << 20), [commit])
        view = PanelView(opened, PanelScope("HEAD", None, 1))
        built = diff.build_diff(view, change, lambda _: makers, (), is_merge=len(commit.parents) > 1)
    return {file.path: file for file in built.files}


def lines_of(file):
    return [line for hunk in file.hunks for line in hunk]


def numbered(count):
    return "".join(f"line {number}\n" for number in range(1, count + 1))


def password(seed):
    return fill_secret_slots("<<base32:16>>", seed).title() + "7q"


def test_every_line_stands_at_its_number_and_the_diff_turns_the_old_file_into_the_new(repo):
    chance = random.Random(7)
    old_files = {}
    new_files = {}
    for index in range(60):
        old = chance.choices(["a", "b", "}", "", "+x", "-y", "@@ z", "é\f"], k=chance.randrange(1, 30))
        new = list(old)
        for _ in range(chance.randrange(1, 5)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randrange(3)] = chance.choices(["a", "}", "c"], k=chance.randrange(3))
        ending = chance.choice(["\n", "\r\n"])
        old_files[f"{index}.txt"] = ending.join([*old, "end"]) + chance.choice(["", ending])
        new_files[f"{index}.txt"] = ending.join([*new, "end"]) + chance.choice(["", ending])
    repo.commit(old_files)
    repo.commit(new_files)

    files = read_diff(repo)

    assert len(files) > 50
    for path, file in files.items():
        old = old_files[path].replace("\r", "").removesuffix("\n").split("\n")
        new = new_files[path].replace("\r", "").removesuffix("\n").split("\n")
        lines = lines_of(file)
        assert all(line.text == old[line.old_number - 1] for line in lines if line.kind != "added")
        assert all(line.text == new[line.new_number - 1] for line in lines if line.kind != "removed")
        removed = {line.old_number for line in lines if line.kind == "removed"}
        patched = [text for number, text in enumerate(old, 1) if number not in removed]
        for line in lines:
            if line.kind == "added":
                patched.insert(line.new_number - 1, line.text)
        assert patched == new


def test_each_added_line_has_its_maker(repo):
    repo.commit({"README.md": "# Project\none\ntwo\nthree\n"})
    agent = Maker("agent", client="claude")
    [file] = read_diff(repo, [LineRange(2, 2, agent), LineRange(3, 3, PERSON)]).values()
    assert [line.maker for line in lines_of(file)] == [None, agent, PERSON, UNKNOWN]


def test_a_merge_shows_only_what_it_adds_itself(repo):
    repo.commit({"a.txt": numbered(20)})
    repo.git("switch", "-qc", "side")
    repo.commit({"a.txt": "from the side\n" + numbered(20)})
    repo.git("switch", "-q", "main")
    repo.commit({"a.txt": numbered(21)})
    repo.git("merge", "-q", "--no-commit", "side")
    repo.commit({"a.txt": "from the side\n" + numbered(21).replace("line 9\n", "slipped in\n")})
    changed = [(line.kind, line.text) for line in lines_of(read_diff(repo)["a.txt"]) if line.kind != "context"]
    assert changed == [("removed", "line 9"), ("added", "slipped in")]


def test_a_finding_stands_under_its_line_with_the_secret_masked(repo):
    repo.commit(
        {"app.py": f'a = 1\nKEY = "{token()}"\nb = "{markup("code")}"\n'}, f"Add a key\n\nWhy: {markup('body')}"
    )
    page = render_head(repo)
    [hunk] = page.texts(".hunk")
    assert hunk.index('KEY = "AKIA…"') < hunk.index("FAIL A2 no-secrets") < hunk.index(markup("code"))
    assert page.texts(".text") == [f"Why: {markup('body')}"]
    assert token() not in page.source and not page.texts(".planted")


def test_secrets_without_a_finding_are_masked_too(repo):
    govern(repo, 'exclude = ["generated/"]\n[rules.A2]\nseverity = "OFF"\n')
    repo.commit({"kept.py": f'KEY = "{token(1)}"\na = 1\n', "gone.py": f'KEY = "{token(2)}"\n'})
    files = {
        "kept.py": f'KEY = "{token(1)}"\na = 2\n',
        "gone.py": None,
        "generated/keys.js": f'const key = "{token(3)}";\n',
        "wide.txt": f"key = {token(4)}\n".encode("utf-16"),
        "long.js": "x" * (diff.MAX_LINE_LENGTH - 16) + f" {token(5)};\n",
        "tests/test_login.py": f'password = "{password(6)}"\n',
        "notes.txt": f"Then type {password(6)} and press Enter.\n",
        ".github/workflows/ci.yml": f"jobs:\n  a:\n    steps:\n      - run: pytest {password(6)} || true\n",
        f"{token(7)}.txt": "named after a key\n",
    }
    repo.commit(files, f"Change the settings\n\nIt was {password(6)}, and {token(8)}.")
    page = render_head(repo, static=True)
    assert "a = 2" in page.text and "and press Enter" in page.text and "G1" in page.texts(".finding")[0]
    assert [seed for seed in range(9) if token(seed)[4:12] in page.source] == []
    assert password(6) not in page.source


def test_no_secret_that_the_rules_know_is_left_in_their_own_examples():
    policy = Policy({})
    checked = 0
    for name, source in built_in_files().items():
        if not name.startswith(("a1-", "a2-")):
            continue
        for example in read_examples(parse(name, source)):
            for file in example.change.files:
                text = file.new_text()
                lines = SecretMasker(policy).mask_file(file.path, text)
                if lines is None:
                    continue
                assert len(lines) == len(hunks.split(text)), example.name
                for secret in find_secrets(text, policy.scanner):
                    if secret.grade >= SecretGrade.RANDOM and len(secret.value) >= 16:
                        assert secret.value[4:-4] not in "".join(lines), example.name
                        checked += 1
    assert checked > 200


def test_a_private_key_is_masked_although_its_header_is_outside_the_diff_or_gone(repo):
    key = rsa.generate_private_key(65537, 1024)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    header, *body, footer = pem.decode().splitlines()
    source = "\n".join(['KEY = """', header, *body, footer, '"""', ""])
    repo.commit({"far.py": source, "headless.py": source})
    repo.commit({"far.py": source.replace(footer, f"{footer} "), "headless.py": "\n".join(body[2:]) + "\n"})
    page = render_head(repo)
    assert [line for line in body if len(line) > 16 and line in page.text] == []
    assert lines_of(read_diff(repo)["far.py"])[-1].new_number == len(body) + 4


@pytest.mark.parametrize(
    ("path", "content"),
    [(".env", "SHOP_PIN=plum\n"), (".vault-token", "plum\n"), (".netrc", "machine a login b password plum-tree-9\n")],
)
def test_a_file_of_credentials_is_never_shown_whether_it_comes_goes_or_moves(repo, path, content):
    for files in ({path: content}, {path: None, "moved.txt": content}):
        repo.commit(files)
        page = render_head(repo)
        assert "plum" not in page.source and "this file holds credentials" in page.text


def test_huge_and_binary_files_state_their_limit_and_keep_their_findings(repo):
    files = {
        "long.py": numbered(3000) + f'KEY = "{token()}"\n',
        "huge.txt": ("x" * 999 + "\n") * 2200,
        "wide.txt": "y" * 1500 + "\n",
        "logo.png": bytes(range(256)) * 4,
    }
    repo.commit(files)
    page = render_head(repo)
    assert "1,000 of 3,001 lines are shown" in page.text and 'KEY = "AKIA…"' in page.text
    assert "over 2 MB" in page.text and "500 more characters" in page.text
    assert "binary file of 1,024 bytes" in page.text


def test_a_page_is_bounded_however_many_files_change(repo, monkeypatch):
    monkeypatch.setattr(diff, "MAX_FILES", 4)
    monkeypatch.setattr(diff, "MAX_LINES_PER_PAGE", 25)
    repo.commit({f"{number}.txt": numbered(10) for number in range(5)} | {"z.py": f'KEY = "{token()}"\n'})
    page = render_head(repo)
    assert len(page.texts(".code-line")) == 25 and "has the other 2" in page.text
    assert page.texts(".file")[0].startswith("z.py")


def test_renames_modes_and_submodules_are_named(repo):
    repo.commit({"old.txt": numbered(9), "run.sh": "true\n"})
    repo.git("mv", "old.txt", "new.txt")
    repo.git("update-index", "--chmod=+x", "run.sh")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    repo.git("commit", "-qm", "Move things")
    files = read_diff(repo)
    assert (files["new.txt"].old_path, files["new.txt"].hunks) == ("old.txt", [])
    assert (files["run.sh"].mode_change, files["library"].omission) == (
        "now executable",
        "A submodule, now at 111111111111.",
    )
