"""The one error that users see: what could not be done, where, and what to try."""

from collections.abc import Sequence


class PairsightError(Exception):
    """Bad input or settings. The commands print it and exit 2; the app shows it."""

    def __init__(self, cause: str, *, file: object = None, record: str | None = None, hint: str | None = None) -> None:
        self.cause = cause
        self.file = None if file is None else str(file)
        self.record = record
        self.hint = hint
        place = ", ".join(part for part in (self.file, record) if part)
        super().__init__((f"{place}: " if place else "") + cause + (f"\n{hint}" if hint else ""))


class AmbiguityError(PairsightError):
    """Several readings are plausible. Setting `option` to one of `choices` settles it; the app offers a picker."""

    SHOWN = 60

    def __init__(self, cause: str, *, option: str, choices: Sequence[str], file: object = None) -> None:
        self.option = option
        self.choices = tuple(choices)
        lines = [f"Add --{option.replace('_', '-')} with one of:", *(f"  {name}" for name in choices[: self.SHOWN])]
        if len(choices) > self.SHOWN:
            lines.append(f"  and {len(choices) - self.SHOWN} more (pairsight describe lists them all)")
        super().__init__(cause, file=file, hint="\n".join(lines))
