"""Histories of a tool loop, in the shapes that the providers' APIs take."""

import json

from work import TASK, filler

WINDOW = 20_000
SYSTEM = {"role": "system", "content": "You look after a build."}
# Each step takes about 1,000 tokens, so a history of this many is well past the window.
MANY_STEPS = 30


def checksum(number):
    return f"artifact-{7919 * (number + 13)}"


def log(number):
    half = filler(f"log {number}", lines=25)
    return f"{half}The checksum of shard{number} is {checksum(number)}.\n{half}"


def chat_step(number):
    function = {"name": "read_log", "arguments": json.dumps({"number": number})}
    call = {"id": f"call_{number}", "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"call_{number}", "content": log(number)},
    ]


def responses_step(number):
    call = {"call_id": f"call_{number}", "name": "read_log"}
    return [
        {"type": "function_call", **call, "arguments": json.dumps({"number": number})},
        {"type": "function_call_output", "call_id": f"call_{number}", "output": log(number)},
    ]


def anthropic_step(number):
    call = {"id": f"call_{number}", "name": "read_log", "input": {"number": number}}
    result = {"tool_use_id": f"call_{number}", "content": log(number)}
    return [
        {"role": "assistant", "content": [{"type": "tool_use", **call}]},
        {"role": "user", "content": [{"type": "tool_result", **result}]},
    ]


def user(text):
    return {"role": "user", "content": text}


def steps(numbers, step=chat_step):
    return [message for number in numbers for message in step(number)]


def tool_loop(count=MANY_STEPS, step=chat_step, task=TASK):
    return [user(task), *steps(range(count), step)]
