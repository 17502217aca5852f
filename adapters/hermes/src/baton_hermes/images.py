"""The user's images that go beside a brief."""

from ._driver import CarryImages, Fields
from .messages import Message, attached_images


class CarriedImages:
    """Each event has its own, so those of a handoff that failed reach no later brief."""

    def __init__(self, messages: list[Message]) -> None:
        self._messages = messages
        self._label = ""
        self._chosen: list[Fields] = []

    def choose(self, request: CarryImages) -> bool:
        """Perform `carry-images`."""
        images = attached_images(self._messages)[-request.number :]
        if len(images) < request.number:
            return False
        self._label, self._chosen = request.label, images
        return True

    def add_to(self, context: list[Message]) -> None:
        """Put those that no kept message holds beside the brief, which opens `context`."""
        kept = attached_images(context)
        if missing := [image for image in self._chosen if image not in kept]:
            text = f"{context[0]['content']}\n\n{self._label}"
            context[0] = {"role": "user", "content": [{"type": "text", "text": text}, *missing]}
