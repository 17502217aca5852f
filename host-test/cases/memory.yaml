- name: a recorded session is searched and continued with no handoff
  steps:
    - do: [{ do: busy }, { do: record }]
    - { session: b, restart: true, command: recall which row was rejecetd, reply: [row 812, 'other work, simulated session a'] }
    - { session: b, command: sessions, reply: [session a, Fix the importer] }
    - { session: b, command: take --last, expect: [{ inject: [Never push to main, port the exporter] }] }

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

- name: a full disk stops the recording, and the user is told
  steps:
    - do: [{ do: work }, { do: record }]
    - script: [{ when: write-key|create-key, outcome: { failed: { text: No space left on device } } }]
      repeat: 3
      do: [{ prompt: "Step ${n}." }, { do: record }]
      expect: [{ notify: No space left }]
    - { session: b, command: recall checksum_zebra, reply: row 812 }

- name: a session keeps its record when the host changes its id
  steps:
    - do: [{ do: work }, { do: record }]
    - { set: { id: rotated }, turn: { renamed: { previous: a } } }
    - do: [{ user: Keep the header., agent: I will. }, { do: record }]
    - { session: b, command: sessions, reply: [rotated, not: 'session a\b'] }
    - { session: b, command: take --last, expect: [{ inject: ['\[1 ✓\] Fix.*\[2 ✓\] Keep the header', not: '\[3'] }] }

- name: what is said while recording is off is not stored once it is on again
  steps:
    - do: [{ do: work }, { do: record }]
    - do: [{ command: remember off }, { prompt: Feed the okapi. }, { agent: The okapi is fed. }, { do: record }]
    - do: [{ command: remember on }, { prompt: Keep the prices. }, { agent: I will. }, { do: record }]
      store: [Never push to main, Keep the prices, not: okapi]

- name: a settings file in or above the working folder turns recording off, whatever else says on
  host: { environment: { BATON_REMEMBER: "on" } }
  steps:
    - { session: a, set: { project-settings: '{"remember": "off"}' } }
    - { session: b, set: { project-settings: '{"remember": "on"}', extra: { enclosing-settings: '{"remember": "off"}' } } }
    - { together: [a, b], prompt: Feed the okapi. }
    - { together: [a, b], turn: { other: { name: record, fields: [] } }, store: { not: okapi } }
    - { session: b, command: remember on, reply: \.baton\.json }

- name: a settings file cannot turn recording on, and one above the working folder sets nothing else
  host: { project-settings: '{"remember": "on"}', extra: { enclosing-settings: '{"remember": "on", "threshold": "60k"}' } }
  steps:
    - { command: remember off, do: [{ do: work }, { do: record }], store: { not: importer } }
    - do: hands-off-at-auto

- name: show reads a recorded session, and another repository's only in a shell
  steps:
    - do: three-sessions
    - { session: b, command: show a, reply: [Fix the importer.*cat importer\.log.*trims each row, not: prices] }
    - { session: b, command: show far, refusal: { not: okapi } }
    - session: shell
      set: { id: "", audience: shell }
      command: show far
      style: json
      reply: { json: { is_whole: true, messages: { "0": { speaker: user, text: Feed the okapi } } } }

- name: sessions lists this repository's, and with --all every repository's
  steps:
    - do: three-sessions
    - { session: c, command: sessions, reply: [Keep the prices.*Fix the importer, not: okapi] }
    - session: c
      command: sessions --all
      reply: ['/projects/app[^\n]*2 sessions', '/projects/zoo[^\n]*1 session', Feed the okapi, /store]

- name: a gateway chat cannot list, read, take or erase a recorded session
  steps:
    - do: three-sessions
    - session: chat
      set: { audience: gateway }
      do:
        - { command: sessions, reply: "." }
        - { command: sessions --all, refusal: "." }
        - { command: show b, refusal: "." }
        - { command: take --from b }
        - { command: take --last }
        - { command: recall Keep }
        - { command: prune b, refusal: "." }
        - { command: prune --repository --yes, refusal: "." }
        - { command: prune --store --yes, refusal: "." }
      never: [{ reply|notify|inject: "prices|importer|okapi|/projects/zoo" }]
      store: [prices, importer, okapi]
    - { session: chat, prompt: Keep the zebra., agent: I will., command: now }
    - { session: chat, command: show chat, reply: Keep the zebra }
    - { session: chat, command: prune chat, reply: Erased 1 session, store: [prices, not: Keep the zebra] }
