"""Splitting, spelling and matching names: what TFOOBAR, TFooBar, tfoobar and FOOBAR have in common."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

SEPARATORS = "_.-"
_WORDS = r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z][a-z0-9]*|[0-9]+"


def fold(text: str) -> str:
    """What all spellings of a name share."""
    return text.replace("_", "").replace(".", "").replace("-", "").upper()  # several times quicker than `translate`


def words(identifier: str) -> list[str]:
    return re.findall(_WORDS, identifier)


def stem(name: str, prefix: str) -> str:
    return name[len(prefix) :] if name.upper().startswith(prefix.upper()) else name


@cache
def finder(name: str, separators: str = SEPARATORS) -> re.Pattern[bytes]:
    """Finds `name` in lower-cased text. Its underscores may be dots or hyphens, or be left out."""
    parts = [re.escape(part) for part in re.split(r"[_.-]", name.lower()) if part]
    return re.compile(f"[{separators}]?".join(parts).encode())


def needle(name: str) -> bytes:
    """The longest text that every spelling has, in lower case."""
    return max(re.split(r"[_.-]", name.lower()), key=len).encode()


def starts_word(data: bytes, at: int) -> bool:
    """Whether a word of an identifier, in any case style, starts at `at`. Only ASCII letters join words."""
    before, here, after = data[at - 1 : at] if at else b"", data[at : at + 1], data[at + 1 : at + 2]
    if not before.isalpha():
        return True
    if before.islower():
        return here.isupper()
    return here.isupper() and after.islower()


def ends_word(data: bytes, at: int) -> bool:
    after = data[at : at + 1]
    if not after.isalpha():
        return not (after.isdigit() and data[at - 1 : at].isdigit())
    return starts_word(data, at)


def is_whole(data: bytes, start: int, end: int) -> bool:
    """Whether a stretch is one or more whole words."""
    return starts_word(data, start) and ends_word(data, end)


def camel(name: str, prefix: str, vocabulary: Counter[str]) -> str:
    """The CamelCase of a name, cut into words that the repository uses. A part that does not split is one word."""
    name = re.sub(r"[.-]", "_", name)
    if not name.isupper() and not name.islower():
        return "".join(part[:1].upper() + part[1:] for part in name.split("_"))
    rest = stem(name, prefix)
    lead = name[: len(name) - len(rest)].upper()
    plain = [_split(part, vocabulary) for part in name.split("_")]
    if lead and all(plain) and not all(_split(part, vocabulary) for part in rest.split("_")):
        lead, rest = "", name  # the prefix is only the first letter of a word
    return lead + "".join(word for part in rest.split("_") for word in _split(part, vocabulary) or [part.capitalize()])


def _split(part: str, vocabulary: Counter[str]) -> list[str]:
    """The fewest known words that spell `part`; among equals, those whose rarest word is the most used."""
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(part) + 1):
        ways = [[*best[start], word] for start in best if (word := part[start:end].capitalize()) in vocabulary]
        if ways:
            best[end] = min(ways, key=lambda way: (len(way), -min(vocabulary[word] for word in way)))
    return best.get(len(part), [])


def vocabulary(texts: Iterable[bytes]) -> Counter[str]:
    """The capitalised words inside CamelCase identifiers."""
    found: Counter[bytes] = Counter()
    for text in texts:
        found.update(re.findall(rb"[A-Z](?:(?<=[A-Za-z0-9].)[a-z][a-z0-9]*|[a-z][a-z0-9]*(?=[A-Z]))", text))
    return Counter({word.decode(): count for word, count in found.items()})
