from types import SimpleNamespace


def assemble_api_request(agent, *, messages, **_):
    sent = [each | {"content": each.get("api_content") or each["content"]} for each in messages]
    return SimpleNamespace(api_messages=sent, tools_for_api=agent.tools)
