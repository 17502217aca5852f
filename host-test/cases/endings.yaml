- name: sessions says how a session ended, each time that it does
  steps:
    - do: [{ do: work }, { do: record }]
    - { session: shell, set: { id: "", audience: shell }, command: sessions, style: json, reply: '"ending":"finished"' }
    - do: [{ prompt: And the exporter. }, { agent: "Shall I keep the old format?", turn: finished }, { do: record }]
    - { session: shell, command: sessions, style: json, reply: '"ending":"asked you"' }
    - prompt: Yes.
    - tool: { command: cat exporter.py, result: pass }
      turn: { other: { name: record, fields: [{ name: is-working, value: "true" }] } }
    - { session: shell, command: sessions, style: json, reply: '"ending":"running"' }
    - { session: shell, wait: 10m, command: sessions, style: json, reply: '"ending":"broken off"' }
    - { turn: { refused: { status: 429, message: Usage limit reached } }, do: record }
    - { session: shell, command: sessions, style: json, reply: '"ending":"cut off"' }
    - prompt: Try again.
    - tool: { command: cat exporter.py, result: pass }
      turn: { other: { name: record, fields: [{ name: is-stopped, value: "true" }] } }
    - { session: shell, command: sessions, style: json, reply: '"ending":"stopped"' }

- name: a session is parked or handed on only until it goes on
  steps:
    - do: park
    - { session: b, command: sessions, style: json, reply: '"ending":"parked"' }
    - { session: b, command: take }
    - { session: b, command: sessions, style: json, reply: '"ending":"handed on"' }
    - do: [{ prompt: One more thing. }, { agent: That is done., turn: finished }, { do: record }]
    - { session: b, command: sessions, style: json, reply: { not: parked|handed on } }

- name: a session that hands off to a new one is handed on
  steps:
    - set: { abilities: [inject, replace-context, open-session], environment: { BATON_TARGET: new-session } }
    - { do: [{ do: work }, { command: now }], expect: [open-session] }
    - { session: c, command: sessions, style: json, reply: '"ending":"handed on"' }
