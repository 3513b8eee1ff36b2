"""A review's events, ordered by what each author had seen rather than by clocks."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pairsight.core.errors import PairsightError
from pairsight.core.record.event_file import NAME, SUFFIX, Kind, read_event, stamped
from pairsight.core.record.events import Event, Undo
from pairsight.core.record.git import committed_names
from pairsight.core.record.paths import EVENTS

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Journal:
    events: Mapping[str, Event] = field(default_factory=dict)  # by id; each comes after those that it names
    heads: tuple[str, ...] = ()  # the events that no other names
    missing: frozenset[str] = frozenset()  # named by another event or known to git, but not there
    altered: frozenset[str] = frozenset()  # no longer as they were written

    def extended(self, draft: Event, author: str) -> "Journal":
        """With one more event, which is not yet on disk."""
        event = stamped(draft, author, self.heads)
        return Journal({**self.events, event.id: event}, (event.id,), self.missing, self.altered)

    @cached_property
    def undone(self) -> frozenset[str]:
        undone: set[str] = set()
        for undo in reversed(self.every(Undo)):
            if undo.id not in undone:
                undone.add(undo.event)
        return frozenset(undone)

    @property
    def given_up(self) -> tuple[str, ...]:
        """The missing and altered events that someone has undone, which accepts their loss in the open."""
        return tuple(sorted((self.missing | self.altered) & self.undone))

    @property
    def faults(self) -> tuple[str, ...]:
        """What keeps the record from being trusted, in words."""
        return tuple(
            _fault(event_id, "was deleted" if event_id in self.missing else "was edited after it was written")
            for event_id in sorted((self.missing | self.altered) - self.undone)
        )

    def every(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events.values() if type(event) is kind]

    def live(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.every(kind) if event.id not in self.undone]

    def current(self, events: Iterable[Kind], keys: Callable[[Kind], Iterable[Key]]) -> dict[Key, list[Kind]]:
        """For each key, the events that speak of it and are neither undone nor superseded, newest first.

        There are several only when their authors had not seen each other's.
        """
        history: defaultdict[Key, list[Kind]] = defaultdict(list)
        for event in events:
            for key in keys(event):
                history[key].append(event)
        return {key: latest for key, about in history.items() if (latest := self._latest(about))}

    def _latest(self, history: list[Kind]) -> list[Kind]:
        if len(history) == 1:
            return [] if history[0].id in self.undone else history
        latest: list[Kind] = []
        overriding: list[Kind] = []
        for event in reversed(history):
            # An undone event in the middle of a chain still passes on what it superseded.
            if any(event.id in later.supersedes for later in reversed(overriding)):
                overriding.append(event)
            elif event.id not in self.undone:
                overriding.append(event)
                latest.append(event)
        return latest

    def find(self, name: str) -> str:
        """The id of the one event, present or missing, that has this id or short id."""
        name = Path(name).name.removesuffix(SUFFIX)
        known = (*self.events, *self.missing)
        found = [event_id for event_id in known if name in (event_id, short_id(event_id))]
        if len(found) != 1:
            cause = f"Several events have the id {name!r}." if found else f"No event has the id {name!r}."
            raise PairsightError(cause, hint="pairsight log lists the ids; an event's file name also works.")
        return found[0]


def short_id(event_id: str) -> str:
    return event_id.rpartition("-")[2][:8]


def _fault(event_id: str, what: str) -> str:
    return (
        f"Event {event_id}{SUFFIX} {what}. Restore it from version control, "
        f"or give it up on the record with: pairsight undo REVIEW {short_id(event_id)}"
    )


def ids(events: Iterable[Event]) -> frozenset[str]:
    return frozenset(event.id for event in events)


def event_names(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except FileNotFoundError:
        return []
    except OSError as error:
        raise PairsightError(f"The events cannot be listed: {error.strerror}.", file=folder) from None


def read_journal(review: Path) -> Journal:
    folder = review / EVENTS
    read = [read_event(folder, name) for name in event_names(folder)]
    events = {event.id: event for event, _ in read}
    named = {earlier for event in events.values() for earlier in event.earlier}
    return Journal(
        events=_causal_order(events),
        heads=tuple(sorted(events.keys() - named)),
        missing=frozenset((named | _committed(review, min(events, default=""))) - events.keys()),
        altered=frozenset(event.id for event, intact in read if not intact),
    )


def _committed(review: Path, oldest: str) -> set[str]:
    """Nothing names the newest event, so only git can miss it. Any before the oldest belonged to an earlier review."""
    # The date only spares git a walk through a long history.
    since = f"{int(oldest[:4]) - 1}-{oldest[4:6]}-01" if NAME.fullmatch(oldest + SUFFIX) else "1980-01-01"
    return {
        name.removesuffix(SUFFIX) for name in committed_names(review, since) if name > oldest and NAME.fullmatch(name)
    }


def _causal_order(events: Mapping[str, Event]) -> dict[str, Event]:
    """By name, which is by time, except that no event comes before one that it names."""
    ordered: dict[str, Event] = {}
    unvisited = set(events)
    stack = list(reversed(list(events)))
    while stack:
        event = events[stack[-1]]
        unvisited.discard(event.id)
        if waiting := unvisited.intersection(event.earlier):
            stack += sorted(waiting, reverse=True)
        else:
            ordered.setdefault(stack.pop(), event)
    return ordered
