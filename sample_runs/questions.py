"""The sample assistant's cases, read from questions.md."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Question:
    case_id: str
    document_id: str
    title: str
    topic: str
    text: str
    sentence: str
    right: str
    wrong: tuple[str, ...]


def questions() -> list[Question]:
    found = []
    for section in Path(__file__).with_name("questions.md").read_text(encoding="utf-8").split("\n## ")[1:]:
        heading, *lines = filter(None, section.splitlines())
        document_id, title = heading.split(": ")
        for number, line in enumerate(lines, 1):
            topic, text, answer = line.removeprefix("- ").split("; ")
            before, choices, after = re.split("[{}]", answer)
            right, *wrong = choices.split("|")
            case_id, sentence = f"{document_id}-{number:02}", before + "{}" + after
            found.append(Question(case_id, document_id, title, topic, text, sentence, right, tuple(wrong)))
    return found
