# Each build replaces this file with a copy of `baton_context.driver`. So the adapter needs no
# package of that name, and does not meet one that the user has installed.
from baton_context.driver import *  # noqa: F403
