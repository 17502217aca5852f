name: baton
description: Hands a long session to a fresh context, with no keystroke and no model call
license: MIT
python_dependencies: ["wasmtime>=51,<52"]
