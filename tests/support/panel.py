"""Build the panel's pages in this process, and read them."""

from html.parser import HTMLParser

from casan_git.git.repo import Repo
from casan_git.review.panel.site import find_page, render_page
from casan_git.review.panel.view import PanelScope, PanelView, PublicRepo

_VOID_TAGS = ("meta", "link", "img", "input")


class Parsed(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source = source
        self.elements = []
        self.text = ""
        self._spans = []
        self._open = []
        self.feed(source)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._spans.append([len(self.text), len(self.text)])
        if tag not in _VOID_TAGS:
            self._open.append(self._spans[-1])

    def handle_endtag(self, tag):
        self._open.pop()[1] = len(self.text)

    def handle_data(self, data):
        self.text += data

    def texts(self, selector):
        """Of the elements with this tag, or after a dot this class, with white space folded."""
        texts = []
        for (tag, attributes), (start, end) in zip(self.elements, self._spans, strict=True):
            if selector == tag or selector.removeprefix(".") in attributes.get("class", "").split():
                texts.append(" ".join(self.text[start:end].split()))
        return texts


def build(repo, folder, *options):
    """The exit code, and each file of the static site."""
    ran = repo.casan("panel", "--no-fetch", "--output", folder, *options)
    return ran.code, {path.name: path.read_text() for path in folder.glob("*")}


def render(repo, name, *, static=False, base=None, **query):
    """One page, as it is served at the printed address, or as a static site has it."""
    with (PublicRepo if static else Repo)(repo.path) as opened:
        view = PanelView(opened, PanelScope("HEAD", base, 100), served=not static)
        rendered = render_page(view, find_page(view, name, query))
    assert rendered.error is None, rendered.error
    return Parsed(rendered.html.decode())


def render_head(repo, **options):
    return render(repo, f"commit-{repo.head}.html", **options)
