"""Seeded Claude Code transcripts, whose text is as varied as that of real sessions."""

import itertools
import json
import random
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from model import strings
from wire import Json

MIN_BYTES = 10_000
MEAN_BYTES = 40_000
MAX_BYTES = 200_000
VOCABULARY_SIZE = 50_000
SOURCE_FILES = 2_000
COMMON_WORDS = "the to and of a in is that it for this with not on be we as test file now"
SYLLABLES = [
    onset + vowel + coda
    for onset in ("", "b", "c", "d", "f", "g", "l", "m", "n", "p", "r", "s", "t", "v", "st", "tr")
    for vowel in "aeiou"
    for coda in ("", "", "n", "r", "t")
]


class Author:
    """Makes up what is said in a repository, with words as frequent as Zipf's law has them."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        made_up = (
            "".join(self.random.choices(SYLLABLES, k=self.random.randint(1, 3)))
            for _ in range(VOCABULARY_SIZE)
        )
        self._vocabulary = list(dict.fromkeys([*COMMON_WORDS.split(), *made_up]))
        ranks = range(1, len(self._vocabulary) + 1)
        self._weights = list(itertools.accumulate(1 / rank for rank in ranks))
        self._paths = [f"src/{'/'.join(self.words(2, 4))}.py" for _ in range(SOURCE_FILES)]

    def words(self, fewest: int, most: int) -> list[str]:
        count = self.random.randint(fewest, most)
        return self.random.choices(self._vocabulary, cum_weights=self._weights, k=count)

    def sentence(self) -> str:
        return " ".join(self.words(5, 20)).capitalize() + "."

    def prose(self) -> str:
        sentences = " ".join(self.sentence() for _ in range(self.random.randint(1, 5)))
        return f"{sentences} See `{self.identifier()}` in {self.path()}."

    def identifier(self) -> str:
        return "_".join(self.words(2, 3))

    def path(self) -> str:
        return self.random.choice(self._paths)

    def hexadecimal(self, digits: int) -> str:
        return f"{self.random.getrandbits(4 * digits):0{digits}x}"

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def command_and_output(self) -> tuple[str, str]:
        command, line = self.random.choice(
            [
                (f"cat {self.path()}", self._source_line),
                (f"grep -rn {self.identifier()} src", self._match_line),
                (f"git log --oneline -- {self.path()}", self._commit_line),
                (f"tail logs/{self.identifier()}.log", self._log_line),
                (f"pytest -v -k {self.identifier()}", self._test_line),
            ]
        )
        return command, "\n".join(line() for _ in range(self.random.randint(3, 50)))

    def _source_line(self) -> str:
        return f"    {self.identifier()} = {self.identifier()}({', '.join(self.words(1, 3))})"

    def _match_line(self) -> str:
        return f"{self.path()}:{self.random.randint(1, 900)}:{self._source_line()}"

    def _commit_line(self) -> str:
        return f"{self.hexadecimal(7)} {self.sentence()}"

    def _log_line(self) -> str:
        clock = ":".join(f"{self.random.randrange(limit):02}" for limit in (24, 60, 60))
        level = self.random.choice(["DEBUG", "INFO", "INFO", "WARN", "ERROR"])
        details = f"request={self.hexadecimal(16)} took={self.random.randint(1, 5000)}ms"
        return f"{clock} {level} {' '.join(self.words(3, 8))} {details}"

    def _test_line(self) -> str:
        verdict = "FAILED" if self.random.random() < 0.05 else "PASSED"
        return f"{self.path()}::test_{self.identifier()} {verdict}"


class Transcript:
    """One session in `project`, which opens with `first_prompt`."""

    def __init__(self, author: Author, project: Path, began: datetime, first_prompt: str) -> None:
        self.id = author.uuid()
        self.now = began
        """The time of the latest row."""
        self.text_bytes = 0
        """The text of the messages, of the calls' arguments and of the results."""
        self._author = author
        self._project = project
        self._rows: list[Json] = []
        extra_bytes = author.random.expovariate(1 / (MEAN_BYTES - MIN_BYTES))
        size = min(MIN_BYTES + extra_bytes, MAX_BYTES)
        self._add_turn(first_prompt)
        while self.text_bytes < size:
            self._add_turn(author.prose())

    def lines(self) -> Iterator[str]:
        return (json.dumps(row, separators=(",", ":")) + "\n" for row in self._rows)

    def _add_turn(self, prompt: str) -> None:
        author = self._author
        self._add("user", {"content": prompt}, prompt, origin={"kind": "human"})
        for _ in range(author.random.randint(0, 4)):
            command, output = author.command_and_output()
            call_id, arguments = f"toolu_{author.hexadecimal(24)}", {"command": command}
            call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": arguments}
            self._add_reply(call, arguments, "tool_use")
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
            # The host stores each output twice.
            self._add("user", {"content": [result]}, output, toolUseResult={"stdout": output})
        answer = author.prose()
        self._add_reply({"type": "text", "text": answer}, answer, "end_turn")

    def _add_reply(self, block: Json, said: object, stop_reason: str) -> None:
        message = {
            "id": f"msg_{self._author.hexadecimal(24)}",
            "model": "scripted",
            "content": [block],
            "stop_reason": stop_reason,
            "usage": {"input_tokens": 15_000 + self.text_bytes // 4, "output_tokens": 100},
        }
        self._add("assistant", message, said)

    def _add(self, role: str, message: Json, said: object, **fields: object) -> None:
        self.text_bytes += sum(len(text.encode()) for text in strings(said))
        self.now += timedelta(seconds=self._author.random.randint(1, 20))
        row = {
            "type": role,
            "message": {"role": role, **message},
            "uuid": self._author.uuid(),
            "parentUuid": self._rows[-1]["uuid"] if self._rows else None,
            "isSidechain": False,
            "timestamp": self.now.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "cwd": str(self._project),
            "sessionId": self.id,
            "gitBranch": "main",
        }
        self._rows.append(row | fields)
