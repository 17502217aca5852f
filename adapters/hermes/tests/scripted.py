"""A model that gives the replies of a script, and keeps the requests that it gets."""

import json
import uuid

RULE = "Leave the vendor folder exactly as it is."
TASK = f"{RULE} Now read the build logs."
NOTE = "The linker is the likely cause."


def call(name, arguments, output=""):
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": uuid.uuid4().hex, "function": function, "output": output}]
    return {"role": "assistant", "content": "", "tool_calls": calls}


def read_log(number, tokens=7_000):
    line = "the module was compiled and linked with nothing to report\n"
    log = f"{line * (tokens * 4 // len(line))}end of log {number}"
    return call("terminal", {"command": f"cat build-{number}.log"}, log)


def read_logs(count):
    return [read_log(number) for number in range(1, count + 1)]


def text_of(request):
    return "\n".join(str(message["content"]) for message in request)


def briefs_in(request):
    return [text for each in request if "<baton-brief" in (text := str(each["content"]))]


class Model:
    def __init__(self):
        self.script, self.requests, self.side_requests = [], [], []

    def answer(self, request):
        """An exception in the script is raised. When the script is over, the model is done."""
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else {"role": "assistant", "content": "Done."}
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def answer_aside(self, request):
        self.side_requests.append(request)
        return NOTE

    @property
    def first_briefed(self):
        return next(request for request in self.requests if briefs_in(request))

    @property
    def brief(self):
        """The one brief in the latest request."""
        [brief] = briefs_in(self.requests[-1])
        return brief
