- name: a usage limit brings one offer, whose command carries the turn on
  steps:
    - do: [{ do: busy }, { do: record }]
    - turn: { refused: { status: 429, message: Usage limit reached } }
      do: record
      expect: [{ notify: baton take --last --in, times: 1 }]
    - restart: true
      turn: { refused: { status: 429, message: Usage limit reached } }
      never: [{ notify: baton take }]
    - { session: b, command: take --last, expect: [{ inject: Carry on }, submit], never: [&again { notify: taken before }] }
    - { session: c, command: take --from a, expect: [*again] }

- name: a limit that follows new work is offered again, and names its session if another ran beside it
  steps:
    - do: [{ do: busy }, { do: record }]
    - { turn: { refused: { message: Credit balance is too low } }, expect: [{ notify: baton take }] }
    - { session: b, do: [{ do: work }, { do: record }] }
    - do: [{ user: Go on., agent: It is done. }, { user: Paint the gate. }, { do: record }]
    - turn: { refused: { message: Credit balance is too low } }
      expect: [{ notify: baton take --from a --in }]

- name: a busy server or a bad key is no usage limit
  steps:
    - do: [{ do: busy }, { do: record }]
    - { turn: { refused: { status: 529, message: Overloaded } }, never: [notify] }
    - { turn: { refused: { status: 401, message: Invalid API key } }, never: [notify] }
