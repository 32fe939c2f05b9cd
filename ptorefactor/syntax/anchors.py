"""The anchors that GitHub and MkDocs give to the headings of a page."""

import re
import unicodedata
from collections import Counter

from ptorefactor.syntax.markdown import Heading


def slugs(headings: list[Heading]) -> list[set[str]]:
    """All that may name each heading."""
    return [set(filter(None, pair)) for pair in zip(on_github(headings), in_mkdocs(headings), strict=True)]


def on_github(headings: list[Heading]) -> list[str]:
    """Letters of any script stay. A repeat is numbered `-1`, `-2`."""
    found, taken = [], set()
    repeats: Counter[str] = Counter()
    for heading in headings:
        kept = [each for each in heading.text.strip().lower() if each in "-_ " or _is_part_of_word(each)]
        slug = plain = "".join(kept).replace(" ", "-")
        while slug in taken:
            repeats[plain] += 1
            slug = f"{plain}-{repeats[plain]}"
        taken.add(slug)
        found.append(slug)
    return found


def _is_part_of_word(character: str) -> bool:
    return unicodedata.category(character).startswith(("L", "M", "Nd", "Nl", "Pc"))


def in_mkdocs(headings: list[Heading]) -> list[str]:
    """Only ASCII stays. An empty anchor or a repeat is numbered `_1`, `_2`. An HTML heading gets none."""
    found = []
    taken = {"", *(heading.explicit for heading in headings)}
    latest: dict[str, str] = {}  # so that many repeats are not counted up from the start each time
    for heading in headings:
        if heading.explicit or heading.is_html:
            found.append(heading.explicit)
            continue
        letters = unicodedata.normalize("NFKD", heading.text).encode("ascii", "ignore").decode()
        plain = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", letters).strip().lower())
        slug = latest.get(plain, plain)
        while slug in taken:
            numbered = re.fullmatch(r"(.*)_(\d{1,9})", slug)
            slug = f"{numbered[1]}_{int(numbered[2]) + 1}" if numbered else f"{slug}_1"
        taken.add(slug)
        latest[plain] = slug
        found.append(slug)
    return found
