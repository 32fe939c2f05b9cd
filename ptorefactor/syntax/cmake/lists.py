"""The entries that end up in some list variables, each at the place where it is written.

Nothing is run. Every branch that is not ruled out counts, so the result is what some configuration lists.
An entry that is commented out, ruled out or removed again is marked disabled. So is a glob, such as `*`,
that stands for entries that the file computes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ptorefactor.syntax.base import Item, Span
from ptorefactor.syntax.cmake.commands import Command, commands

FOLDERS = "add_subdirectory"
_REFERENCE = re.compile(r"\$\{([\w./+-]+)\}")
_ANY_REFERENCE = re.compile(r"\$\w*[{<].*[}>]")
_COMMENTED_ENTRY = re.compile(rb'#+[ \t]*"?(\w+)')
_COMMENTED_COMMAND = re.compile(rb"(?im)^[ \t]*#+[ \t]*(?:add_subdirectory\s*\(|list\s*\(\s*APPEND\s+\w+)([^()\n]*)\)")
_ONLY_READ = ("LENGTH", "GET", "FIND", "JOIN", "SUBLIST", "SORT", "REVERSE")

Entries = dict[int, Item]  # by where each is written


def items(data: bytes, variables: list[str]) -> list[Item]:
    """Values of the list variables, and folders added by name."""
    found = _Lists(data, variables).entries()
    listed = {item.text for item in found if "disabled" not in item.fields}
    for command in _COMMENTED_COMMAND.finditer(data):
        for word in re.compile(rb"\w+").finditer(data, *command.span(1)):
            found.append(Item(word[0].decode(), word.start(), word.span(), fields=_marks("disabled", "embedded")))
    # Beside a live entry, `# tadd needs a device` is a remark, and `# tadd` a leftover.
    return [item for item in found if "remark" not in item.fields or item.text not in listed]


def _marks(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "yes")


def _disabled(item: Item) -> Item:
    return replace(item, fields=item.fields | _marks("disabled"))


def _computed(glob: str, start: int) -> Item:
    return Item(glob, start, (start, start), fields=_marks("disabled", "computed"))


class _Lists:
    def __init__(self, data: bytes, variables: list[str]) -> None:
        self._data, self._wanted = data, variables
        self._values: defaultdict[str, Entries] = defaultdict(dict)
        self._era: defaultdict[str, str] = defaultdict(str)  # changes where some configuration drops a list's values
        self._computed: set[str] = set()  # words that another command may have set as a variable
        self._includes = False
        self._bodies: defaultdict[str, list[Command]] = defaultdict(list)
        self._folders: Entries = {}
        self._used: Entries = {}

    def entries(self) -> list[Item]:
        for command in commands(self._data):
            if command.function:
                self._bodies[command.function.split()[0].lower()].append(command)
            elif command.name in self._bodies:
                self._call(command, self._bodies[command.name])
            else:
                self._run(command)
        found = self._used.copy()
        # A list that names no folder has nothing to do with the folders of other lists.
        if any(item.fields.get("list") in self._wanted for item in self._folders.values()):
            found = self._folders | found
        for variable in self._wanted:
            found |= self._values[variable]
        return [found[start] for start in sorted(found)]

    def _call(self, call: Command, body: list[Command]) -> None:
        parameters = body[0].function.split()[1:]
        for parameter, argument in zip(parameters, call.arguments, strict=False):
            self._values[parameter] = self._expanded([argument])
            if len(call.arguments) == 1 and call.arguments[0].start in self._values[parameter]:
                self._values[parameter][argument.start].unit = call.span
        self._values["ARGN"] = self._expanded(call.arguments[len(parameters) :])
        for command in body:
            self._run(replace(command, branch=call.branch + command.branch, is_dead=call.is_dead or command.is_dead))

    def _run(self, command: Command) -> None:
        words = [argument.text for argument in command.arguments]
        if not words:
            return
        if command.name in ("set", "unset"):
            self._set(command, words)
        elif command.name == "list" and len(words) > 1:
            self._change(command, words[0], words[1])
        elif command.name == "foreach":
            self._loop(command, words)
        elif command.name == FOLDERS:
            self._add_folder(command)
        elif command.name == "include":
            self._includes = True
        elif command.name not in ("if", "while", "message"):
            self._computed.update(words)

    def _set(self, command: Command, words: list[str]) -> None:
        variable = words[0]
        end = next((index for index, word in enumerate(words) if word in ("CACHE", "PARENT_SCOPE")), len(words))
        arguments = [each for each in command.arguments[1:end] if each.text != f"${{{variable}}}"]
        values = self._expanded(arguments)
        if len(arguments) == end - 1 and not command.is_dead:
            if command.branch:
                self._era[variable] = f"{command.span[0]}/"
            else:
                self._values[variable] = {}
        self._add(command, variable, values)

    def _change(self, command: Command, action: str, variable: str) -> None:
        values = self._values[variable]
        if action in ("APPEND", "PREPEND", "INSERT"):
            self._add(command, variable, self._expanded(command.arguments[3 if action == "INSERT" else 2 :]))
        elif command.is_dead or action in _ONLY_READ:
            self._computed.add(command.arguments[-1].text)
        elif action == "REMOVE_DUPLICATES":
            for start, item in values.items():
                values[start] = replace(item, branch=f"{start}/")  # no two of them are in one build
        elif action == "REMOVE_ITEM" and not command.branch:
            gone = {item.text for item in self._expanded(command.arguments[2:]).values() if not item.branch}
            values.update({start: _disabled(item) for start, item in values.items() if item.text in gone})
        else:
            self._era[variable] = f"{command.span[0]}/"

    def _add(self, command: Command, variable: str, values: Entries) -> None:
        for comment in command.comments:
            values |= {item.start: item for item in _commented(self._data, comment)}
        for start, item in values.items():
            fields = {"list": variable} | item.fields if variable in self._wanted else item.fields
            item = replace(item, fields=fields, branch=self._era[variable] + command.branch + item.branch)
            self._values[variable].setdefault(start, _disabled(item) if command.is_dead else item)

    def _loop(self, command: Command, words: list[str]) -> None:
        """The loop's variable stands for all of its values at once."""
        values: Entries = {}
        mode = "ITEMS"
        for argument in command.arguments[1:]:
            if argument.text in ("IN", "LISTS", "ITEMS"):
                mode = argument.text
            else:
                values |= self._read(argument.text, argument.start) if mode == "LISTS" else self._expanded([argument])
        self._values[words[0]] = values

    def _add_folder(self, command: Command) -> None:
        for start, item in self._expanded(command.arguments[:1]).items():
            is_literal = start == command.arguments[0].start and "disabled" not in item.fields
            if "list" not in item.fields:
                item = replace(item, fields=item.fields | {"list": FOLDERS}, branch=command.branch + item.branch)
                item.unit = command.span if is_literal else item.unit
            is_wanted = is_literal or item.fields["list"] != FOLDERS
            item = _disabled(item) if command.is_dead else item
            self._folders.setdefault(start, item)
            if is_wanted:
                self._used.setdefault(start, item)

    def _read(self, variable: str, start: int) -> Entries:
        if not self._values[variable] and (self._includes or variable in self._computed):
            return {start: _computed("*", start)}
        return self._values[variable].copy()

    def _expanded(self, arguments: list[Span]) -> Entries:
        found: Entries = {}
        for argument in arguments:
            for part in re.finditer(r"[^;]+", argument.text):
                start = argument.start + len(argument.text[: part.start()].encode())
                if reference := _REFERENCE.fullmatch(part[0]):
                    found |= self._read(reference[1], start)
                elif "$" in part[0]:
                    found[start] = _computed(_ANY_REFERENCE.sub("*", part[0]), start)
                else:
                    found[start] = Item(part[0], start, _unit(self._data, start, start + len(part[0].encode())))
        return found


def _unit(data: bytes, start: int, end: int) -> tuple[int, int]:
    """An entry with its quotes, or with one of the semicolons that join it to others."""
    before, after = data[start - 1 : start], data[end : end + 1]
    if after == b";":
        return start, end + 1
    if before == b";":
        return start - 1, end
    return (start - 1, end + 1) if before == after == b'"' else (start, end)


def _commented(data: bytes, comment: Span) -> Iterator[Item]:
    """The first word of a line comment, and each word of a bracket comment."""
    span = comment.start, comment.start + len(comment.text.encode().rstrip())
    if re.match(r"#\[=*\[", comment.text):
        words = list(re.compile(rb"(\w+)").finditer(data, *span))
    else:
        words = [word] if (word := _COMMENTED_ENTRY.match(data, *span)) else []
    for word in words:
        is_remark = re.match(rb"[ \t]+\w", data[word.end() : span[1]])
        fields = _marks("disabled", "remark") if is_remark else _marks("disabled")
        yield Item(word[1].decode(), word.start(1), span if len(words) == 1 else word.span(), fields=fields)
