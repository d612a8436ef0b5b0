from casan_git.git.repo import Repo
from casan_git.model.makers import UNKNOWN, LineRange
from casan_git.policy.active import head_policy
from casan_git.review.attribution import attribute_commits, blame_file


def test_lines_that_no_record_tells_of_are_unknown(repo):
    first = repo.commit({'a "b"\té.txt': "one\ntwo\n"})
    second = repo.commit({'a "b"\té.txt': "one\nnew\nnewer\ntwo\n"})
    with Repo(repo.path) as opened:
        [attribution] = attribute_commits(opened, [second], head_policy(opened))
        lines = blame_file(opened, "HEAD", 'a "b"\té.txt', head_policy(opened))
    assert attribution.maker == UNKNOWN
    assert attribution.files == {'a "b"\té.txt': [LineRange(2, 3, UNKNOWN)]}
    assert [(line.commit, line.maker) for line in lines] == [(c, UNKNOWN) for c in (first, second, second, first)]
