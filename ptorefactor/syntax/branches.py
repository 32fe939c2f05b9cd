"""Which conditional branch each entry of a file stands in, told by the keywords that start lines."""

import re
from bisect import bisect_right
from functools import lru_cache

from ptorefactor.syntax.base import DEEPEST, Item

PREPROCESSOR = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:(?P<open>if)|(?P<next>el)|endif)")
# Also those of make, automake, CMake and the shell.
ANY_LANGUAGE = re.compile(
    rb"(?mi)^[ \t]*#?[ \t]*(?:(?P<open>if(?:n?def|n?eq)?)|(?P<next>el(?:se|if|seif|ifn?def))|endif|fi)\b"
)


def mark(items: list[Item], text: bytes, keywords: re.Pattern[bytes]) -> list[Item]:
    if items:
        starts, branches = _branches(text, keywords)
        for item in items:
            item.branch = branches[bisect_right(starts, item.start) - 1]
    return items


@lru_cache(1)  # several surfaces often read one file in turn
def _branches(text: bytes, keywords: re.Pattern[bytes]) -> tuple[list[int], list[str]]:
    """Where each stretch between two keywords starts, and the branch that it is in."""
    starts, branches = [0], [""]
    for keyword in keywords.finditer(text):
        around = branches[-1] if keyword["open"] else re.sub(r"\d+/\Z", "", branches[-1])
        is_inside = (keyword["open"] or keyword["next"]) and around.count("/") < DEEPEST
        starts.append(keyword.start())
        branches.append(f"{around}{len(starts)}/" if is_inside else around)
    return starts, branches
