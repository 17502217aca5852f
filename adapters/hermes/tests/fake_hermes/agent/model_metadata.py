import json

MINIMUM_CONTEXT_LENGTH = 64_000


def estimate_messages_tokens_rough(messages):
    return sum(len(json.dumps(message["content"])) for message in messages) // 4


def estimate_request_tokens_rough(messages, tools):
    return estimate_messages_tokens_rough(messages)
