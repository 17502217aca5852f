"""A turn, with Hermes' order of hooks and of calls to the engine.

The adapter looks for the locals `agent` and `messages` in the frames of this package.
"""

import json
import uuid

from agent.model_metadata import estimate_messages_tokens_rough as estimate
from agent.turn_request_assembly import assemble_api_request
from hermes_cli.plugins import get_plugin_manager, invoke_hook

MAX_STEPS = 40


class Refusal(Exception):
    def __init__(self, status_code, reason):
        self.details = {"status_code": status_code, "reason": reason, "error": {"message": reason}}


def run_conversation(agent, prompt, history):
    agent._current_turn_id = uuid.uuid4().hex
    messages = [*history, {"role": "user", "content": prompt}]
    if added := _hook(agent, "pre_llm_call", user_message=prompt, is_first_turn=not history):
        messages[-1]["api_content"] = f"{prompt}\n\n{added}"
    agent.save(messages)
    for _ in range(MAX_STEPS):
        messages = _compress_if_due(agent, messages, estimate(_as_sent(agent, messages)))
        try:
            reply = _request(agent, messages)
        except KeyboardInterrupt:
            _hook(agent, "on_session_end", interrupted=True)
            return messages
        except Refusal as refusal:
            _hook(agent, "api_request_error", **refusal.details)
            if refusal.details["reason"] != "context_overflow" or not agent.compression_enabled:
                return messages
            messages, _ = agent._compress_context(messages, None)
            continue
        messages += [reply, *(_run_tool(agent, call) for call in reply.get("tool_calls", []))]
        agent.save(messages)
        if messages[-1] is reply:
            _hook(agent, "post_llm_call")
            _hook(agent, "on_session_end", interrupted=False)
            return messages
        count = agent.context_compressor.last_real_prompt_tokens
        messages = _compress_if_due(agent, messages, count)
    raise AssertionError("the turn does not end")


def _as_sent(agent, messages):
    return assemble_api_request(agent, messages=messages).api_messages


def _compress_if_due(agent, messages, tokens):
    if agent.compression_enabled and agent.context_compressor.should_compress(tokens):
        messages, _ = agent._compress_context(messages, None)
    return messages


def _request(agent, messages):
    sent = _as_sent(agent, messages)
    reply = agent.scripted_model.answer(sent)
    agent.context_compressor.last_real_prompt_tokens = estimate(sent)
    _hook(agent, "post_api_request", usage={"prompt_tokens": estimate(sent), "output_tokens": 10})
    return reply


def _run_tool(agent, call):
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    if name == "terminal":
        result = json.dumps({"output": call["output"], "exit_code": 0})
    else:
        result = get_plugin_manager().tools[name](arguments, session_id=agent.session_id)
    content = _hook(agent, "transform_tool_result", result=result) or result
    return {"role": "tool", "content": content, "tool_call_id": call["id"], "tool_name": name}


def _hook(agent, name, **details):
    ids = {"session_id": agent.session_id, "turn_id": agent._current_turn_id}
    return invoke_hook(name, platform=agent.platform, **ids, **details)
