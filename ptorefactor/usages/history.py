"""Records of history, which say what a name was and must go on saying it."""

import posixpath
import re
from bisect import bisect_right
from codecs import BOM_UTF8

from ptorefactor.base import globs
from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax import markdown
from ptorefactor.usages.corpus import Text, language_of
from ptorefactor.usages.model import Mode, Target, Use

_LOG = r"change[-_ ]?logs?|changes|news|history|release[-_ ]?notes?|what'?s[-_ ]?new"
# The name may go on with a language or a version.
_LOG_FILE = re.compile(rf"(?i)(?:{_LOG})(?:[_-][a-z]{{2}}|[._-]v?\d+)*(?:(?:\.[a-z-]{{2,5}})?\.(?:md|rst|adoc|txt))?")
_LOG_FOLDER = re.compile(rf"(?i)(?:^|/)(?:{_LOG})(?:\.d)?/")
_LOG_TITLE = re.compile(r"(?i)change ?log|release notes?|(?:revision|version) history|(?:变更|更新|修订)(?:日志|记录)")
_REMOVAL_TITLE = re.compile(r"(?i)\b(?:removed|renamed|deprecated|retired)\b|已[移删]除|已?[废弃][弃用]")
_TELLS_OF_RENAME = re.compile(
    r"(?i)(?<![a-z_])(?:renam(?:e[ds]?|ing)|formerly|previously|deprecat[a-z]+)(?![a-z_])|改名|重命名|原名".encode()
)
_TELLS_OF_REMOVAL = re.compile(r"(?i)\b(?:was|were|been|is|are) removed|已(?:移|删)除".encode())


def is_log(path: str) -> bool:
    """A changelog, or a page or numbered fragment in a folder of release notes."""
    name = posixpath.basename(path)
    if _LOG_FILE.fullmatch(name):
        return True
    return bool(_LOG_FOLDER.search(path)) and (language_of(path) == "prose" or name[0].isdigit())


class History:
    """What one text tells of the past of one name."""

    def __init__(self, inventory: Inventory, text: Text, target: Target) -> None:
        self._target = target
        self._is_log = text.kind == "content" and is_log(text.path)
        self._sections = self._past_sections(text) if text.path.endswith(".md") else []
        spec = inventory.rules.rename.legacy
        may_have_table = spec and text.kind == "content" and globs.matches(text.path, spec.files)
        may_tell = spec and may_have_table and legacy.says(text.data, spec.headers + spec.sentences)
        mentions = legacy.mentions_in(inventory, [text.path]).get(text.path, []) if may_tell else []
        self._old = {mention.old.start for mention in mentions}
        if target.mode is Mode.RETIRED and text.language == "cpp" and b"deprecated" in text.lower:
            self._old |= {entry.start for entry in inventory.entries_of(text.path) if "deprecated" in entry.item.fields}
        self._kept_true = {mention.new.start for mention in mentions}

    def holds(self, use: Use) -> bool:
        if use.start in self._old or use.start in self._kept_true:
            return use.start in self._old
        is_past = self._is_log or bisect_right(self._sections, use.start) % 2 == 1 or self._is_on_a_telling_line(use)
        return is_past and not _is_in_a_local_link(use)

    def _past_sections(self, text: Text) -> list[int]:
        """Where each section about the past starts and ends, in turn."""
        titles = [_LOG_TITLE, _REMOVAL_TITLE] if self._target.mode is Mode.RETIRED else [_LOG_TITLE]
        lines = b"\n".join(re.findall(rb"\n(#.*)", b"\n" + text.data.removeprefix(BOM_UTF8))).decode(errors="replace")
        if text.kind != "content" or not any(title.search(lines) for title in titles):
            return []
        try:
            headings = markdown.page(text.data).headings
        except Unreadable:
            return []
        edges: list[int] = []
        level = 0  # of the heading whose section is open
        for heading in headings:
            if level and heading.level <= level:
                edges.append(heading.start)
                level = 0
            if not level and any(title.search(heading.text) for title in titles):
                edges.append(heading.start)
                level = heading.level
        return edges

    def _is_on_a_telling_line(self, use: Use) -> bool:
        """Such as "TFOO was renamed to TBAR". While the old name is live, the line must have the new one too."""
        if self._target.mode is Mode.RETIRED:
            line = use.before() + use.after()
            return bool(_TELLS_OF_RENAME.search(line) or _TELLS_OF_REMOVAL.search(line)) and use.is_prose
        new = self._target.new.encode()
        if not new or new not in use.text.data[max(use.start - 200, 0) : use.end + 200]:
            return False
        line = use.before() + b" " + use.after()
        rest, has_new = re.subn(rb"(?<!\w)%b(?!\w)" % re.escape(new), b" ", line)
        return bool(has_new and _TELLS_OF_RENAME.search(rest)) and use.is_prose


def _is_in_a_local_link(use: Use) -> bool:
    """A link's target is no statement about the past: it must lead somewhere today."""
    return re.search(rb"\]\([^\s():]*\Z", use.before()) is not None
