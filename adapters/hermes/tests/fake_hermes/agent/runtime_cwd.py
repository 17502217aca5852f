import os

resolve_agent_cwd = os.getcwd
