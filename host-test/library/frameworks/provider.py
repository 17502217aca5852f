"""The hosts' scripted model, with what the frameworks' clients need of the Responses API."""

import json
from itertools import pairwise

from model import PROVIDERS, Model
from wire import Refuse, Responses, fresh_id

PREFIXES = {"reasoning": "rs", "message": "msg", "function_call": "fc"}
FAILS_IN_STREAM = "This reply stands for an overflow that is reported inside the stream."


class WholeResponses(Responses):
    def plain(self, batch, body, tokens):
        response = super().plain(batch, body, tokens)
        for item in response["output"]:
            # The end of an id names its reply, so that a request shows whose reasoning is missing.
            item["id"] = f"{fresh_id(PREFIXES[item['type']])}_{response['id'][-8:]}"
            item["status"] = "completed"
            for part in item.get("content", []):
                part["annotations"] = []
        response["usage"]["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
        response["usage"]["output_tokens_details"] = {"reasoning_tokens": 0}
        frame = {"object": "response", "created_at": 1, "model": body["model"]}
        return response | frame | {"status": "completed"}

    def stream(self, batch, body, tokens):
        whole = self.plain(batch, body, tokens)
        opening = whole | {"output": [], "status": "in_progress", "usage": None}
        events = [("created", {"response": opening})]
        if batch.text == FAILS_IN_STREAM:
            refusal = self.overflow(tokens, 0)
            error = {"code": refusal.code, "message": refusal.message}
            events.append(("failed", {"response": opening | {"status": "failed", "error": error}}))
        else:
            for index, item in enumerate(whole["output"]):
                place = {"output_index": index, "item_id": item["id"]}
                events += [(name, place | data) for name, data in item_events(item)]
            events.append(("completed", {"response": whole}))
        numbered = (
            {"type": f"response.{name}", "sequence_number": number} | data
            for number, (name, data) in enumerate(events)
        )
        return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in numbered)


def item_events(item):
    if item["type"] == "message":
        yield "output_item.added", {"item": item | {"content": []}}
        yield "output_text.delta", {"content_index": 0, "delta": item["content"][0]["text"]}
    elif item["type"] == "function_call":
        yield "output_item.added", {"item": item | {"arguments": ""}}
        yield "function_call_arguments.delta", {"delta": item["arguments"]}
    else:
        yield "output_item.added", {"item": item}
    yield "output_item.done", {"item": item}


def call_without_its_reasoning(body):
    for earlier, item in pairwise([{}, *body.get("input", [])]):
        is_known_call = item.get("type") == "function_call" and "id" in item
        if is_known_call and earlier.get("id", "")[-8:] != item["id"][-8:]:
            return f"Item '{item['id']}' was provided without its required 'reasoning' item."
    return None


class StrictModel(Model):
    def answer(self, request, provider):
        if error := call_without_its_reasoning(request.body):
            self.rejections.append(error)
            return Refuse(400, error)
        if request.body.keys() & {"previous_response_id", "conversation"}:
            # The calls that its results answer are on the server.
            self.requests.append(request)
            return self.agent(request)
        return super().answer(request, provider)


PROVIDERS["/v1/responses"] = WholeResponses()
