- name: a claim that a crash left is given up after a minute
  steps:
    - do: park
    - { session: b, script: [{ when: inject|remove-key, outcome: unsupported }], command: take }
    - { session: c, command: take, never: [inject] }
    - { wait: 2m, together: [c, d], command: take, expect: [{ inject: Never push to main, times: 1 }] }
    - { session: e, wait: 2m, command: take, never: [inject] }

- name: what a gateway chat writes expires like any other handoff
  steps:
    - { set: { audience: gateway }, do: park }
    - { session: owner, wait: 32d, command: prune, store: { not: push to main } }

- name: old handoffs that wait cost a prompt nothing, and lists of them are short
  steps:
    - { together: [s1, s2, s3, s4, s5, s6, s7, s8], prompt: Keep the prices. }
    - { together: [s1, s2, s3, s4, s5, s6, s7, s8], command: write }
    - { wait: 3d, prompt: Hello., never: [{ read-key: { key: "parked|claim" } }] }
    - { command: status, reply: [3 older, not: "(from simulated session.*){6}"] }
    - { command: take, reply: [8 handoffs, not: "(from simulated session.*){6}"] }
    - { command: status, style: json, reply: "(Keep the prices.*){8}" }

- name: a session that cannot be deleted does not keep the others
  steps:
    - { session: a, prompt: Keep the okapi., command: now }
    - { session: b, prompt: Keep the zebra., command: now }
    - session: c
      wait: 32d
      script: [{ when: { remove-key: { key: "sessions/[^/]+$" } }, times: 1, outcome: { failed: { text: Permission denied } } }]
      command: prune
      refusal: [Erased 1 session, Permission denied]
    - { session: c, command: prune, reply: Erased 1 session, store: { not: okapi|zebra } }

- name: the pins of a session that is in use stay, though it never handed off
  steps:
    - command: pin Use tabs in Makefiles.
    - { repeat: 2, wait: 20d, prompt: Go on., agent: Done. }
    - { session: b, command: prune }
    - { command: pin, reply: Use tabs in Makefiles }

- name: a session that took work keeps its own earlier record, and the one that it took
  steps:
    - { session: b, do: [{ do: work }, { command: now }] }
    - { prompt: Keep the prices., agent: I will., command: write }
    - { session: b, command: take, expect: [inject] }
    - { session: b, repeat: 2, wait: 20d, prompt: Go on., agent: Done. }
    - { session: b, do: [{ command: prune }, { command: recall checksum_zebra, reply: row 812 }], store: Keep the prices }

- name: after the clock steps back the shell still shows the latest handoff
  steps:
    - { prompt: Keep the okapi., command: now }
    - { session: b, wait: -2h, prompt: Keep the zebra., command: now }
    - { session: shell, set: { id: "", audience: shell }, command: show, reply: Keep the zebra }

- name: retain says how long an unused session stays, and no variable shortens that
  steps:
    - { do: three-sessions, command: retain forever }
    - { session: c, wait: 400d, command: prune, reply: forever, store: okapi }
    - { session: c, command: retain 500, reply: "500" }
    - { session: c, set: { environment: { BATON_RETAIN: "1" } }, command: prune, store: okapi }
    - { session: c, command: retain soon, refusal: soon }
    - { session: c, command: retain 7 }
    - { session: c, command: sessions --all, reply: { not: "prices|importer|okapi" } }
    - { session: c, command: prune, reply: Erased 3 sessions, store: { not: "prices|importer|okapi" } }

- name: pruning the session that took work erases it and no other, for good
  steps:
    - do: park
    - { session: b, command: take, do: [{ prompt: Keep the prices. }, { agent: I will. }, { do: record }] }
    - { session: c, command: prune b, reply: session b, store: [checksum_zebra, not: prices] }
    - { session: b, do: [{ prompt: Keep the header. }, { agent: I will. }, { do: record }] }
    - { session: b, command: now, expect: [{ replace-context: Keep the prices }], store: { not: "prices|Keep the header" } }

- name: prune --repository lists what will go, and erases it only on a yes
  steps:
    - do: three-sessions
    - { command: prune --repository, refusal: [/projects/app, 2 sessions, --yes] }
    - script: [{ when: &confirm { other: { name: confirm } }, outcome: missing }]
      command: prune --repository
      refusal: nothing was erased
      store: [prices, importer]
    - script: [{ when: *confirm, outcome: done }]
      command: prune --repository
      expect: [{ other: { name: confirm, fields: { "0": { name: question, value: [/projects/app, not: zoo] } } } }]
      reply: Erased
      store: [okapi, not: "prices|importer"]

- name: prune --store asks no script, and with --yes leaves no text
  steps:
    - do: three-sessions
    - { command: prune --store, style: json, refusal: [/projects/app, /projects/zoo, --yes], never: [*confirm] }
    - { command: prune --store --yes, reply: Erased, never: [*confirm] }
    - { do: record, store: { not: "prices|importer|okapi|/projects" } }

- name: upkeep of a store that is up to date asks for no further step
  host: { id: "", audience: shell }
  steps:
    - { turn: { other: { name: upkeep, fields: [] } }, expect: [describe], never: [{ other: { name: upkeep-again } }] }
