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

- name: a chain that cannot be deleted does not keep the others
  steps:
    - { session: a, prompt: Keep the okapi., command: now }
    - { session: b, prompt: Keep the zebra., command: now }
    - session: c
      wait: 32d
      script: [{ when: { remove-key: { key: chains/ } }, times: 1, outcome: { failed: { text: Permission denied } } }]
      command: prune
      refusal: [Erased 1 chain, Permission denied]
    - { session: c, command: prune, reply: Erased 1 chain, store: { not: okapi|zebra } }

- name: the pins of a session that is in use stay, though it never handed off
  steps:
    - command: pin Use tabs in Makefiles.
    - { repeat: 2, wait: 20d, prompt: Go on., agent: Done. }
    - { session: b, command: prune }
    - { command: pin, reply: Use tabs in Makefiles }

- name: a session's earlier record stays for as long as the chain that it joined
  steps:
    - { session: b, do: [{ do: work }, { command: now }] }
    - { prompt: Keep the prices., agent: I will., command: write }
    - { session: b, command: take, expect: [inject] }
    - { session: b, repeat: 2, wait: 20d, prompt: Go on., agent: Done. }
    - { session: b, do: [{ command: prune }, { command: recall checksum_zebra, reply: row 812 }] }

- name: after the clock steps back the shell still shows the latest handoff
  steps:
    - { prompt: Keep the okapi., command: now }
    - { session: b, wait: -2h, prompt: Keep the zebra., command: now }
    - { session: shell, set: { id: "", audience: shell }, command: show, reply: Keep the zebra }
