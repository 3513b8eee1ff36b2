"""An event as a file: the JSON subset of YAML, which is read a hundred times faster than the rest of it."""

import hashlib
import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pairsight.core.errors import PairsightError
from pairsight.core.record.events import AnyEvent, Event

FORMAT = 1
SUFFIX = ".yaml"
NAME = re.compile(r"\d{8}T\d{12}Z-[0-9a-f]{12}\.yaml")
_CHECK_LENGTH = 12
_DECODER = msgspec.json.Decoder(AnyEvent)
# JSON allows these raw, but YAML refuses them or reads them as line breaks, and some reorder the text of a diff.
_UNSAFE = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"

Kind = TypeVar("Kind", bound=Event)


def quoted(value: object, indent: int | None = None) -> str:
    """Text that JSON and YAML both read back as exactly this value."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", text)


def stamped(draft: Kind, author: str, after: tuple[str, ...]) -> Kind:
    """The event with its header. Its name ends in a hash of its content, which the nonce makes random."""
    now = datetime.now(UTC)
    event = msgspec.structs.replace(
        draft, format=FORMAT, author=author, time=now, after=after, nonce=os.urandom(8).hex()
    )
    return msgspec.structs.replace(event, id=f"{now:%Y%m%dT%H%M%S%fZ}-{_check(encode(event))}")


def encode(event: Event) -> bytes:
    fields = msgspec.to_builtins(event)
    fields.pop("id", None)
    if fields.pop("supersedes", None):
        fields["supersedes"] = sorted(event.supersedes)
    header = {name: fields.pop(name) for name in ("format", "kind", "author", "time")}
    return (quoted(header | fields, indent=2) + "\n").encode()


def read_event(folder: Path, name: str) -> tuple[Event, bool]:
    """The event, and whether its file is still as it was written."""
    try:
        # Building a Path for each of many thousands of events would take longer than reading them.
        with open(f"{folder}{os.sep}{name}", "rb", buffering=0) as file:  # noqa: PTH123
            content = file.read().replace(b"\r\n", b"\n")
    except OSError as error:
        raise PairsightError(f"This event cannot be read: {error.strerror}.", file=folder / name) from None
    try:
        event: Event = _DECODER.decode(content)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        event = _from_yaml(content, folder / name)
    if event.format != FORMAT:
        raise _unreadable(folder / name, event.format, "it has no format version")
    event_id = name.removesuffix(SUFFIX)
    msgspec.structs.force_setattr(event, "id", event_id)
    return event, name == f"{event_id.partition('-')[0]}-{_check(content)}{SUFFIX}"


def _check(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_CHECK_LENGTH]


def _from_yaml(content: bytes, path: Path) -> Event:
    """The slow way, for lone surrogates, for files that a tool has reformatted, and to say what is wrong."""
    import yaml

    fields: Any = None
    try:
        fields = yaml.safe_load(content)
        event: Event = msgspec.convert(fields, AnyEvent)
    except (yaml.YAMLError, ValueError, RecursionError, msgspec.ValidationError) as error:
        fault = str(error) if isinstance(fields, dict) else "it is cut short, or is not an event"
        raise _unreadable(path, fields.get("format") if isinstance(fields, dict) else None, fault) from None
    return event


def _unreadable(path: Path, version: object, fault: str) -> PairsightError:
    if isinstance(version, int) and version > FORMAT:
        cause = f"This event has format version {version}, and this pairsight reads version {FORMAT}."
        return PairsightError(cause, file=path, hint="Upgrade pairsight.")
    hint = "Restore it from version control. If it is lost for good, move it out of the folder."
    return PairsightError(f"This event is damaged: {fault}.", file=path, hint=hint)
