from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

VALID_HOOKS = {"pre_llm_call", "post_api_request", "post_llm_call", "on_session_end"}


class PluginContext:
    """Holds what the one plugin has registered, so it is the plugin manager too."""

    current = None

    def __init__(self):
        PluginContext.current = self
        self.hooks, self.tools = {}, {}
        self.engine = self.slash = self.shell = self._cli_ref = None
        self.has_worker_thread = False

    def register_hook(self, name, hook):
        self.hooks[name] = hook

    def register_context_engine(self, engine):
        self.engine = engine

    def register_command(self, name, handler, description, hint=""):
        self.slash = handler

    def register_cli_command(self, name, description, add_arguments, handler):
        self.shell = add_arguments, handler

    def register_tool(self, name, toolset, schema, handler):
        self.tools[name] = handler

    def inject_message(self, text):
        self._cli_ref.queue.append(text)
        return True


def get_plugin_manager():
    return PluginContext.current


def invoke_hook(name, **details):
    """Hermes would log a hook's exception. Here it fails the test."""
    plugins = get_plugin_manager()
    if not plugins.has_worker_thread or name == "pre_gateway_dispatch":
        return plugins.hooks[name](**details)
    with ThreadPoolExecutor(1) as worker:
        return worker.submit(copy_context().run, plugins.hooks[name], **details).result()
