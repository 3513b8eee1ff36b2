"""Values reach DuckDB as bound parameters. Columns are renamed by position, so no file's names appear in SQL."""


class Parameters(dict[str, object]):
    def bind(self, value: object) -> str:
        """The placeholder that stands for this value."""
        name = f"p{len(self)}"
        self[name] = value
        return f"${name}"


def literal(text: str) -> str:
    """For the few statements, such as ATTACH, that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def positional(count: int) -> list[str]:
    return [f"c{index}" for index in range(count)]
