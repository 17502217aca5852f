"""The end of a live context, as the guest reads it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from .values import Case, Fields

Role: TypeAlias = Literal["user", "agent", "tool", "other"]

# An image costs at most some 1,600 tokens, whatever the size of its file.
IMAGE_BYTES = 6400


class Step(NamedTuple):
    """One of the host's messages, which is kept or dropped whole."""

    role: Role
    text: str
    """With the name and the arguments of each call."""
    calls: int = 0
    results: int = 0
    images: int = 0

    def size_in_bytes(self) -> int:
        return len(self.text.encode(errors="replace")) + self.images * IMAGE_BYTES


def recent_steps(newest_first: Iterable[Step], max_bytes: int = 0) -> Case:
    """Answer `read-recent`, which never gives less than `read-tail`. With no bytes, it is that."""
    earlier = iter(newest_first)
    steps: list[Step] = []
    for step in earlier:
        steps.append(step)
        if step.role == "agent":
            break
    if max_bytes:
        size = sum(step.size_in_bytes() for step in steps)
        for step in earlier:
            size += step.size_in_bytes()
            if size > max_bytes:
                break
            steps.append(step)
    messages: list[Fields] = [step._asdict() for step in reversed(steps)]
    return Case("tail", {"messages": messages})
