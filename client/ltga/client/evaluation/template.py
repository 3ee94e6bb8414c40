"""A candidate's values as the arguments and the environment of a command."""

import difflib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ltga.core.errors import SpecError

# These decide which code is run, or where it connects, and a candidate must not do that.
RESERVED = re.compile(
    r"PATH|HOME|SHELL|ENV|IFS|PWD|CDPATH|PS4|SHELLOPTS|TMPDIR|BASH\w*|(DY)?LD_\w+|LTGA_\w+"
    r"|PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS)|NODE_(OPTIONS|PATH)|PERL5\w+|RUBY(OPT|LIB)"
    r"|CLASSPATH|\w*JAVA_\w*OPTIONS|GCONV_PATH|GIT_\w+|XDG_\w+|(?i:(https?|all)_proxy)"
)
_SHELL = re.compile(r"(.*/)?(ba|da|k|z|a)?sh")
_INERT = re.compile(r"[\w@%+=:,./-]*")  # means itself to a shell, within quotes or not
SIMILARITY = 0.75  # "rat" is this like "rate", and awk's "print" is not this like "point"


class Template:
    """`{name}` stands for a variable's value and `{{name}}` for `{name}`. Other braces, and the
    shell's own `${name}`, stay as they are."""

    def __init__(self, words: Sequence[str], names: Sequence[str]) -> None:
        self._words = words
        self._names = set(names)
        self._exports = _exports(names)
        odd = [re.escape(name) for name in names if not name.isalnum()]
        inside = "|".join([*odd, r"\w[\w-]*"])
        self._braces = re.compile(rf"\{{(\{{(?:{inside})\}})\}}|(?<!\$)\{{({inside})\}}")
        self._in_code = {n for word in _shell_code(words) for _, n in self._braces.findall(word)}
        self.strays = self._check_placeholders()

    def arguments(self, values: Mapping[str, Any]) -> list[str]:
        """An inactive variable is empty, and an option that is only there for it is left out."""

        def fill(braces: re.Match[str]) -> str:
            escaped, name = braces.groups()
            if name in self._names:
                return as_text(values.get(name, ""))
            return escaped or braces[0]

        arguments: list[str] = []
        for before, word in zip(["", *self._words], self._words, strict=False):
            option, name = self._lone_placeholder(word)
            if name not in self._names or name in values:
                arguments.append(self._braces.sub(fill, word))
            elif not option and before.startswith("-") and _bare(before) == _bare(name):
                arguments.pop()
            elif not option:
                arguments.append("")
        return arguments

    def objection(self, values: Mapping[str, Any]) -> str:
        """Why the command cannot be given these values as text, if it cannot."""
        for name, value in values.items():
            if isinstance(value, str) and "\0" in value:
                return "a command cannot be given a value with a NUL in it"
            if name in self._in_code and not _INERT.fullmatch(as_text(value)):
                return (
                    f"a shell would read {value!r:.80} as code; in place of {{{name}}}, "
                    "write the environment's variable within double quotes"
                )
        return ""

    def environment(self, values: Mapping[str, Any]) -> dict[str, str]:
        """Ours, without what an inactive variable would otherwise inherit."""
        inherited = {key: text for key, text in os.environ.items() if key not in self._exports}
        own = {key: as_text(values[name]) for key, name in self._exports.items() if name in values}
        return inherited | own

    def _lone_placeholder(self, word: str) -> tuple[str, str]:
        """The option and the name in `{name}`, `-O{name}` or `--size={name}`."""
        found = re.fullmatch(r"(-[\w.=-]*)?\{(.+)\}", word)
        return (found[1] or "", found[2]) if found else ("", "")

    def _check_placeholders(self) -> list[str]:
        """Refuses a misspelt name, and gives the other arguments that look like placeholders."""
        used = {name for word in self._words for _, name in self._braces.findall(word) if name}
        unused = {_bare(name): name for name in self._names - used}
        for name in sorted(used - self._names):
            for meant in difflib.get_close_matches(_bare(name), unused, 1, SIMILARITY):
                raise SpecError(
                    f"the command has {{{name}}}, but the variable is {unused[meant]!r:.80}; "
                    f"write {{{{{name}}}}} for the braces themselves"
                )
        lone = {self._lone_placeholder(word)[1] for word in self._words}
        return sorted(lone & used - self._names)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _shell_code(words: Sequence[str]) -> Iterator[str]:
    """The CODE of `sh -c CODE`, and all that follows ssh, which hands it to a shell."""
    for place, word in enumerate(words):
        rest = words[place + 1 :]
        if word.rpartition("/")[2] == "ssh":
            yield from rest
        elif _SHELL.fullmatch(word):
            options = (at for at, each in enumerate(rest) if re.fullmatch("-[a-z]*c[a-z]*", each))
            if (at := next(options, None)) is not None and rest[0].startswith("-"):
                yield from islice((each for each in rest[at:] if not each.startswith("-")), 1)


def _bare(name: str) -> str:
    return name.lstrip("-").replace("-", "_").lower()


def _exports(names: Sequence[str]) -> dict[str, str]:
    """Each variable by its name in the environment. Of two that would share one, only a variable
    that is spelt just so gets it."""
    keys = {name: re.sub(r"^(?=\d)", "x", re.sub(r"\W", "_", name, flags=re.A)) for name in names}
    counts = Counter(keys.values())
    return {
        key: name
        for name, key in keys.items()
        if key and (key == name or counts[key] == 1) and not RESERVED.fullmatch(key)
    }
