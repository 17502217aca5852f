"""The ways to talk to the fake Hermes in `fake_hermes/`: a terminal, a gateway and the shell."""

import argparse
from types import SimpleNamespace

from agent.conversation_loop import run_conversation
from hermes_cli.plugins import get_plugin_manager, invoke_hook
from hermes_state import SessionDB
from run_agent import AIAgent


class Terminal:
    """Stands for `HermesCLI`."""

    def __init__(self, model):
        get_plugin_manager()._cli_ref = self
        self.agent = AIAgent(model, "cli")
        self.session_id = self.agent.session_id
        self.conversation_history, self.queue = [], []

    def send(self, prompt):
        self.conversation_history = run_conversation(self.agent, prompt, self.conversation_history)
        self.session_id = self.agent.session_id

    def baton(self, line):
        reply = get_plugin_manager().slash(line)
        while self.queue:
            self.send(self.queue.pop(0))
        return reply

    def compress(self, goal=None):
        self.conversation_history, _ = self.agent._compress_context(
            self.conversation_history, None, focus_topic=goal, force=True
        )
        self.session_id = self.agent.session_id

    def undo(self):
        """Takes back the last prompt and all that followed it. No hook tells of that."""
        database = self.agent._session_db
        prompt = "SELECT max(id) FROM messages WHERE session_id = ?1 AND role = 'user' AND active"
        undo = f"UPDATE messages SET active = 0 WHERE session_id = ?1 AND id >= ({prompt})"
        database.execute(undo, self.session_id)
        self.conversation_history = database.get_messages_as_conversation(self.session_id)

    def close(self):
        invoke_hook("on_session_finalize", session_id=self.session_id)

    def _init_agent(self):
        pass


class Gateway:
    """Gives each person a session named after them, and makes an agent for each message."""

    def __init__(self, model):
        get_plugin_manager().has_worker_thread = True
        self._model, self._db = model, SessionDB()

    def send(self, person, prompt):
        agent = AIAgent(self._model, "irc", person)
        run_conversation(agent, prompt, self._db.get_messages_as_conversation(person))

    def baton(self, person, line):
        event = SimpleNamespace(source=person)
        invoke_hook("pre_gateway_dispatch", event=event, session_store=self)
        return get_plugin_manager().slash(line)

    def get_or_create_session(self, source):
        return SimpleNamespace(session_id=source)


def shell(*words):
    """Runs `hermes baton WORDS`, and returns its exit code."""
    add_arguments, run = get_plugin_manager().shell
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    try:
        run(parser.parse_args(words))
    except SystemExit as ending:
        return ending.code
    return 0
