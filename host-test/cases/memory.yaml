- name: a recorded session is searched and continued with no handoff
  steps:
    - do: [{ do: busy }, { do: record }]
    - { session: b, restart: true, command: recall which row was rejecetd, reply: [row 812, another chain] }
    - { session: b, command: sessions, reply: [session a, Fix the importer] }
    - { session: b, command: take --last, expect: [{ inject: [Never push to main, port the exporter] }, submit] }

- name: a session that is not asked to be recorded leaves nothing in the store
  steps:
    - { do: busy, store: ^$ }

- name: a subagent, a gateway chat and a session of a Baton that is off are not recorded
  steps:
    - { session: sub, set: { audience: subagent }, do: [{ do: work }, { do: record }] }
    - { session: chat, set: { audience: gateway }, do: [{ do: work }, { do: record }] }
    - { do: [{ command: "off" }, { do: work }, { do: record }], store: { not: importer } }

- name: two sessions that record at once keep their own records
  steps:
    - { session: a, prompt: Keep the okapi. }
    - { session: b, prompt: Keep the zebra. }
    - { together: [a, b], turn: { other: { name: record, fields: [] } } }
    - { session: c, command: recall okapi zebra, reply: [okapi, zebra, 2 of 2] }

- name: a handoff that begins while a step is being recorded loses and repeats nothing
  steps:
    - do: [{ do: work }, { do: record }, { user: Keep the header., agent: I will. }]
    - script: [{ when: write-key, times: 1, meanwhile: [{ command: now, expect: [{ replace-context: Keep the header }] }] }]
      do: record
    - do: [{ user: Go on., agent: Done. }, { do: record }]
    - { command: recall --turn 2, reply: [Keep the header, not: Keep the header.*Keep the header] }
    - { command: now, expect: [{ replace-context: ['push to main.*\[2 ✓\] Keep the header.*\[3 ✓\] Go on'] }] }

- name: a full disk stops the recording, and the user is told once
  steps:
    - do: [{ do: work }, { do: record }]
    - script: [{ when: write-key|create-key, outcome: { failed: { text: No space left on device } } }]
      repeat: 3
      do: [{ prompt: "Step ${n}." }, { do: record }]
      expect: [{ notify: No space left, times: 1 }]
    - { session: b, command: recall checksum_zebra, reply: row 812 }

- name: a session keeps its record when the host changes its id
  steps:
    - do: [{ do: work }, { do: record }]
    - { set: { id: rotated }, turn: { renamed: { previous: a } } }
    - do: [{ user: Keep the header., agent: I will. }, { do: record }]
    - { session: b, command: sessions, reply: [rotated, not: 'session a\b'] }
    - { session: b, command: take --last, expect: [{ inject: ['\[1 ✓\] Fix.*\[2 ✓\] Keep the header', not: '\[3'] }] }
