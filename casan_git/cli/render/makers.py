"""Who is credited with lines, in words."""

from collections.abc import Callable

from casan_git.review.shares import Credit


def describe_credit(credit: Credit, quote: Callable[[str], str] = str) -> str:
    """Completes "by …". `quote` is applied to each name, since a user may have chosen it."""
    if credit.by == "person":
        return "a person"
    if credit.named:
        return f"an unknown maker, in commits that name {quote(credit.named)}"
    if credit.by == "unknown":
        return "an unknown maker"
    client = quote(credit.client) if credit.client else "an agent"
    if credit.model:
        return f"{client} with {quote(credit.model)}"
    return client
