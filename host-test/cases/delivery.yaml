- name: a parked handoff reaches the next session at its first prompt, once
  steps:
    - do: park
    - { session: b, restart: true, turn: started, never: [inject] }
    - { session: b, do: ask-and-receive }
    - { session: b, do: ask-in-vain }
    - { session: c, restart: true, do: ask-in-vain }

- name: the session that took a handoff continues its writer's work
  steps:
    - do: park
    - { session: b, do: ask-and-receive }
    - { session: b, do: fill, expect: [{ replace-context: Never push to main }] }
    - { session: b, command: recall checksum_zebra, reply: row 812 }

- name: two projects called app do not see each other's handoffs
  steps:
    - do: park
    - { session: b, set: { project: /elsewhere/app }, do: ask-in-vain, never: [notify] }
    - { session: b, command: take, never: [inject] }
    - { session: b, command: show, never: [{ reply: push to main }] }
    - { session: c, do: ask-and-receive }

- name: BATON_PROJECT makes two folders one project
  host: { environment: { BATON_PROJECT: /projects/shop } }
  steps:
    - do: park
    - { session: b, set: { project: /projects/worktree }, do: ask-and-receive }

- name: of two handoffs in one folder a third session is told, gets neither, and picks by writer
  steps:
    - { set: { id: first-writer }, do: park }
    - { session: b, set: { id: second-writer }, prompt: Keep the prices., agent: I will., command: write }
    - { session: c, prompt: Hello., expect: [{ notify: [first-wr, second-w, --from] }], never: [inject] }
    - { session: c, command: take, never: [inject] }
    - session: c
      command: take --from second-writer
      expect: [{ inject: [Keep the prices, not: push to main] }]
    - { session: d, command: take --from first-writer, expect: [{ inject: Never push to main }] }

- name: a handoff is picked by its own id
  steps:
    - do: work
    - { command: write, style: json, reply: { json: { id: "(?<id>.+)" } } }
    - { session: b, prompt: Keep the prices., agent: I will., command: write }
    - { session: c, command: "show ${id}", reply: Never push to main }
    - { session: c, command: "take --from ${id}", expect: [{ inject: Never push to main }] }

- name: ids that share their first eight characters stay two sessions
  steps:
    - { set: { id: 019a7c3e-1111 }, do: park }
    - { session: b, set: { id: 019a7c3e-2222 }, prompt: Keep the prices., agent: I will., command: write }
    - { session: c, command: take --from 019a7c3e, never: [inject] }
    - { session: b, command: take, expect: [{ inject: [Never push to main, not: Keep the prices] }] }
    - { session: c, command: take --from 019a7c3e-2222, expect: [{ inject: Keep the prices }] }

- name: of eight sessions that start at once exactly one gets the brief
  steps:
    - do: park
    - together: [b, c, d, e, f, g, h, i]
      prompt: Where were we?
      expect: [{ inject: <baton-brief, times: 1 }]

- name: of two that take at once exactly one gets the brief
  steps:
    - do: park
    - { together: [b, c], command: take, expect: [{ inject: <baton-brief, times: 1 }] }

- name: a session that opens and closes with no prompt leaves the handoff waiting
  steps:
    - do: park
    - { session: b, do: [{ turn: started }, { command: status }, { turn: ended }], never: [inject] }
    - { session: c, do: ask-and-receive }

- name: an unrelated session that resumes or compacts gets nothing
  steps:
    - do: park
    - { session: b, user: Translate the menu., agent: Translated., turn: started, do: ask-in-vain }
    - session: b
      set: { abilities: [inject] }
      do: [{ turn: { compacting: { cause: threshold } } }, { turn: compacted }, { prompt: Go on. }]
      context: { not: push to main }
    - { session: c, do: ask-and-receive }

- name: a script, a gateway chat or a subagent gets nothing unasked
  steps:
    - do: park
    - { session: script, set: { audience: script }, do: ask-in-vain }
    - { session: chat, set: { audience: gateway }, do: ask-in-vain, never: [notify] }
    - { session: unknown, set: { audience: other }, do: ask-in-vain, never: [notify] }
    - { session: subagent, set: { audience: subagent }, do: ask-in-vain, never: [notify] }
    - { session: b, do: ask-and-receive }

- name: a gateway chat cannot list, read, take or erase the handoffs of others
  steps:
    - { set: { id: private-writer }, do: work }
    - { command: write, style: json, reply: { json: { id: "(?<id>.+)" } } }
    - session: chat
      set: { audience: gateway }
      do:
        - do: [{ command: status }, { command: log }, { command: doctor }, { command: show }, { command: take }]
          never: [{ reply|notify: "${id}|private-" }]
        - command: show ${id}
        - command: take --from ${id}
        - command: take --from private-writer --peek
        - command: recall checksum
        - command: recall --turn 1
        - command: export
        - command: prune ${id}
        - command: prune --all
      never: [{ reply|notify|inject|write-key: "push to main|row 812" }]
    - { session: b, do: ask-and-receive }

- name: a gateway chat sees its own record, and its neighbour does not
  host: { audience: gateway }
  steps:
    - do: [{ do: work }, { do: fill }]
    - { command: recall checksum_zebra, reply: row 812 }
    - { session: b, do: [{ command: recall checksum_zebra }, { command: show }], never: [{ reply: "row 812|to main" }] }

- name: what a gateway chat parks does not reach the owner unasked
  steps:
    - { set: { audience: gateway }, do: [{ do: work }, { command: write }] }
    - { session: b, do: ask-in-vain }

- name: a handoff arrives unasked within 18 hours
  steps:
    - do: park
    - { session: b, wait: 17h, do: ask-and-receive, expect: [{ inject: 17 ?h }] }

- name: a day-old handoff does not arrive unasked, and is shown with its age
  steps:
    - do: park
    - { session: b, wait: 24h, do: ask-in-vain }
    - { session: b, command: show, reply: [Never push to main, "24 ?h|1 day|a day"] }
    - { session: b, command: take, expect: [{ inject: Never push to main }] }

- name: another host's session is told of a handoff, and takes it
  steps:
    - { set: { name: claude-code }, do: park }
    - { session: b, set: { name: hermes }, do: ask-in-vain, expect: [{ notify: /baton take }] }
    - { session: b, command: take, expect: [{ inject: Never push to main }], never: [submit] }
    - { session: c, set: { name: claude-code }, do: ask-in-vain }

- name: taking work that was under way carries it on
  steps:
    - { do: [{ do: busy }, { command: write }] }
    - { session: b, command: take, expect: [inject, { submit: null, times: 1 }] }

- name: a handoff never goes back to its writer
  steps:
    - do: [{ do: park }, { do: ask-in-vain }]
    - { restart: true, command: take, never: [inject] }
    - { session: b, do: ask-and-receive }

- name: a peek claims nothing
  steps:
    - do: park
    - { session: b, command: take --peek, expect: [{ reply|inject: Never push to main }], never: [create-key|submit] }
    - { session: c, do: ask-and-receive }

- name: take with nothing waiting succeeds with no brief
  host: { name: shell, audience: shell, abilities: [inject] }
  steps:
    - { command: take, expect: [notify], reply: ^$, never: [inject] }

- name: a brief that could not be injected is still waiting
  steps:
    - do: park
    - { session: b, script: [{ when: inject, outcome: { failed: { text: closed } } }], prompt: Hello. }
    - { session: c, do: ask-and-receive }

- name: a session that parks twice leaves its latest handoff waiting
  steps:
    - do: park
    - { prompt: Keep the CSV header., agent: I will., command: write }
    - { session: b, do: ask-and-receive, context: Keep the CSV header }
    - { session: c, do: ask-in-vain }

- name: a handoff made in place is not waiting for anyone
  steps:
    - do: hands-off-at-auto
    - { session: b, do: ask-in-vain, never: [notify] }
