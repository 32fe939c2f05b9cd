"""Command lines that call a given program, in scripts, workflows and documentation alike."""

import re
from typing import TYPE_CHECKING

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax import grammars
from ptorefactor.syntax.base import Item, Span, clean, decode, line_span

if TYPE_CHECKING:
    from tree_sitter import Node

_REST = re.compile(rb"""(?:[^\n\\`;|&#'"]|\\\r?\n|\\.|'[^'\n]*'|"[^"\n]*")*+""")
_WORD = re.compile(rb"""(?:[^\s\\'"]|\\[^\r\n]|'[^'\n]*'|"[^"\n]*")+""")
_NOT_PLAIN = re.compile(r"""['"\\=]""")
_PLAIN_LEAD = re.compile(rb"[\s#]*(?:\w+=\S*\s+)*(?:\S*python\S*\s+)?[\w./${}\"-]*")
_TAIL = re.compile(rb"((?:\|[^\n;{#\\]*)?)(?:#[^\n]*)?(?:\n|\Z)")
_EMPTY_BRANCH = (
    rb"(?m)^([ \t]*)(.*\b(?:then|do|else)[ \t]*(?:#.*)?(\r?\n))"  # the line that opens it
    rb"((?:[ \t]*(?:#.*)?\r?\n)*)"  # comments
    rb"([ \t]*(fi|done|else|elif)\b(.*\n?))"
)


def parse(data: bytes) -> "Node":
    root = grammars.parser("bash").parse(clean(data).replace(b"\\\r\n", b" \\\n").replace(b"\r\n", b" \n")).root_node
    if root.has_error:
        raise Unreadable("it is not valid shell", grammars.first_error(root).start_byte)
    return root


def invocations(data: bytes, programs: list[str]) -> list[Item]:
    """Each call. The cells are its arguments, unquoted.

    One that is commented out is marked disabled,
    and one that shares its line with something else, embedded.
    """
    found = []
    for call in re.finditer(rb"(?:%b)(?=\s)" % b"|".join(re.escape(each.encode()) for each in programs), data):
        start = line_span(data, call.start())[0]
        lead = data[start : call.start()]
        if re.search(rb"[\w-]\Z", lead):
            continue
        rest = _REST.match(data, call.end())
        end = rest.end() if rest else call.end()
        words = [span for word in _WORD.finditer(data, call.end(), end) for span in _unquoted(word)]
        tail = _TAIL.match(data, end)
        unit = start + len(lead) - len(lead.lstrip()), start + len(data[start : tail.end(1) if tail else end].rstrip())
        fields = {"disabled": "yes"} if re.search(rb"(?:^|\s)#", lead) else {}
        if not tail or not _PLAIN_LEAD.fullmatch(lead) or data[:start].endswith((b"\\\n", b"\\\r\n")):
            fields["embedded"] = "yes"
        found.append(Item(call[0].decode(), call.start(), unit, fields=fields, cells=words))
    return found


def _unquoted(word: re.Match[bytes]) -> list[Span]:
    text = decode(word[0])
    if not _NOT_PLAIN.search(text):
        return [Span(text, word.start())]
    parts = text.split("=", 1) if text.startswith("--") else [text]
    starts = [word.start(), word.start() + len(parts[0]) + 1]
    return [
        Span(re.sub(r"""['"\\]""", "", part), start + part.startswith(("'", '"')))
        for part, start in zip(parts, starts, strict=False)
    ]


def option(call: Item, flags: list[str]) -> Span | None:
    """The value after the last of `flags` in a call."""
    values = [value for flag, value in zip(call.cells, call.cells[1:], strict=False) if flag.text in flags]
    return values[-1] if values else None


def is_literal(value: str) -> bool:
    """False for a variable or a placeholder."""
    return bool(re.fullmatch(r"[\w./:*?-]+", value)) and "..." not in value


def without_empty_branches(script: bytes) -> bytes:
    """The shell refuses a branch with no command. Drop a block that is all empty; give any other a `:`."""

    def mend(match: re.Match[bytes]) -> bytes:
        indent, opening, ending, comments, closing, keyword, rest = match.groups()
        if opening.startswith(b"#"):
            return match[0]
        if opening.startswith((b"if ", b"for ")) and keyword in (b"fi", b"done") and not (comments + rest).strip():
            return b""
        return indent + opening + comments + indent + b"  :" + ending + closing

    mended = re.sub(_EMPTY_BRANCH, mend, script)
    return script if mended == script else without_empty_branches(mended)
