"""A file of bearer tokens. A line is `TOKEN NAME ROLE`, or a token alone, which may do anything."""

import codecs
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ltga.client.endpoint import check_token, read_credential
from ltga.core.errors import SpecError

SHORTEST_NAMED_TOKEN = 16  # so that a name in the wrong column never becomes a token


class Role(StrEnum):
    ADMIN = "admin"
    USER = "user"
    VIEWER = "viewer"
    EVALUATOR = "evaluator"


@dataclass(frozen=True)
class Holder:
    name: str = ""
    role: Role = Role.ADMIN


def read_tokens(path: str | Path) -> dict[str, Holder]:
    """In the order of the file. No error quotes a line, since any word of it may be a secret."""
    lines = [line.split() for line in _text(read_credential("token file", path)).splitlines()]
    # In a file of single words, one that begins with # is a token like any other.
    has_comments = any(len(words) > 1 for words in lines)
    holders: dict[str, Holder] = {}
    for number, words in enumerate(lines, 1):
        if not words or (has_comments and words[0].startswith("#")):
            continue
        try:
            check_token(words[0])
            holder = _holder(words)
            if holders.setdefault(words[0], holder) != holder:
                raise SpecError("an earlier line gives this token another name or role")
        except SpecError as error:
            raise SpecError(f"the token file {str(path)!r}, line {number}: {error}") from None
    if not holders:
        raise SpecError(f"the token file {str(path)!r} holds no token")
    return holders


def _text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell writes
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _holder(words: list[str]) -> Holder:
    if len(words) == 1:
        return Holder()
    if len(words) < 3 or (len(words) > 3 and not words[3].startswith("#")):
        raise SpecError("expected TOKEN NAME ROLE, with no space in the name, or a token alone")
    token, name, role = words[:3]
    if role.lower() not in list(Role):
        raise SpecError(f"the third word must be a role: {', '.join(Role)}")
    if len(token) < SHORTEST_NAMED_TOKEN:
        raise SpecError(
            f"the first word must be a token of {SHORTEST_NAMED_TOKEN} characters or more"
        )
    if not re.fullmatch(r"[\w.@+-]{1,64}", name):
        raise SpecError("a name has up to 64 letters, digits and any of _.@+-, in UTF-8")
    return Holder(name, Role(role.lower()))
