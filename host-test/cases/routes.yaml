- name: a new session starts from the brief with the same profile, and carries on once
  host: &opens
    abilities: [open-session, replace-context, submit, inject, draft]
    environment: { BATON_TARGET: new-session }
    model: large-model
  steps:
    - do: busy
    - do: cross
      expect:
        - write-key
        - open-session:
            brief: Never push to main
            prompt: "."
            asked-by-user: false
            profile:
              model: ^large-model$
              provider: ^simulated-provider$
              endpoint: ^simulated-endpoint$
              thinking: ^high$
              iteration-budget: 90
        - { submit: null, times: 1 }
      never: [replace-context]
    - { session: a+, context: [^<baton-brief, export_unseen] }

- name: a new session after a final answer waits for the user
  host: *opens
  steps:
    - do: work
    - do: fill
      expect: [{ open-session: { prompt: null } }, { notify: { kind: finished } }]
      never: [submit]

- name: a new session gets the prompt just typed unchanged
  host: *opens
  steps:
    - do: work
    - prompt: Deploy with DEPLOY_TOKEN=q8Zr2LmX7vKp4TnB9wYc please.
    - { do: cross, expect: [open-session], store: { not: q8Zr2LmX7vKp4TnB9wYc } }
    - { session: a+, context: Deploy with DEPLOY_TOKEN=q8Zr2LmX7vKp4TnB9wYc please\. }

- name: a host that opened the session with its prompt is not sent it again
  host: *opens
  steps:
    - do: busy
    - script:
        - when: open-session
          outcome: { opened: { profile: { model: large-model, extra: [] }, prompted: true, extra: [] } }
      do: cross
      expect: [open-session, { notify: { kind: finished } }]
      never: [submit]

- name: a model that the host did not keep is named, with the command that restores it
  host: *opens
  steps:
    - { set: { name: claude-code, ignores-profile: true }, do: work }
    - { do: fill, expect: [open-session, { notify: /model large-model }] }

- name: the rules, pins and record go on through new sessions
  host: *opens
  steps:
    - do: [{ do: work }, { command: pin Use tabs in Makefiles. }, { do: fill }]
    - { session: a+, wait: 20m, restart: true, prompt: Keep the CSV header., agent: I will. }
    - session: a+
      do: fill
      expect: [{ open-session: { brief: Use tabs in Makefiles.*Never push to main.*Keep the CSV header } }]
    - { session: a++, command: recall checksum_zebra, reply: row 812 }

- name: when the new session fails to open the handoff is made in place, and only then reported
  host: *opens
  steps:
    - do: busy
    - script: [{ when: open-session, outcome: { failed: { text: no terminal } } }]
      do: cross
      expect: [open-session, replace-context, { notify: { kind: finished }, times: 1 }]
      never: [submit]
      context: [^<baton-brief, export_unseen]

- name: a new session that fails inside a turn is tried once, and the handoff comes when the turn ends
  needs-one-process: the phase holds that this crossing has had its attempt
  host: { abilities: [open-session], environment: { BATON_TARGET: new-session } }
  steps:
    - do: busy
    - script: [{ when: open-session, outcome: { failed: { text: no terminal } } }]
      do: cross
      expect: [open-session, { notify: no terminal }]
    - { usage: 156000, turn: paused, never: [open-session, write-key] }
    - set: { abilities: [open-session, request-compaction] }
      agent: Done.
      turn: finished
      expect: [request-compaction, replace-context]
      never: [open-session]

- name: queued follow-ups that a new session would lose keep the handoff in place
  host: *opens
  steps:
    - do: work
    - script: [{ when: open-session, outcome: { failed: { text: two prompts are queued } } }]
      do: fill
      expect: [open-session, replace-context]
    - { prompt: First queued prompt., context: ^<baton-brief.*First queued prompt }

- name: a host that cannot open sessions hands off in place
  host: { environment: { BATON_TARGET: new-session } }
  steps:
    - { do: hands-off-at-auto, never: [open-session] }

- name: when every route fails the brief is parked, and the user is told what to type
  host: *opens
  steps:
    - do: work
    - script: [{ when: open-session|replace-context, outcome: unsupported }]
      do: fill
      expect: [open-session, replace-context, { notify: /baton take }]
      never: [{ notify: { kind: finished } }]
    - { session: b, do: ask-and-receive }

- name: a session that was only proposed parks the brief, and no other route is taken
  host: *opens
  steps:
    - do: work
    - script: [{ when: open-session, outcome: proposed }]
      do: fill
      expect: [open-session, notify]
      never: [replace-context|submit, { notify: { kind: finished } }]
    - { session: b, command: take, expect: [{ inject: Never push to main }] }

- name: with no route the handoff waits for the turn to end, and is parked once
  needs-one-process: the phase holds that this crossing has had its attempt
  host: { abilities: [draft, inject] }
  steps:
    - do: busy
    - { do: cross, never: [draft] }
    - agent: The exporter is ported.
      turn: finished
      expect: [{ draft: null, times: 1 }]
    - { prompt: One more thing., agent: Done., usage: 156000, turn: finished, never: [draft] }
    - { session: b, do: ask-and-receive }

- name: a host that compacts on request is asked to, and then answered
  host: &requests { abilities: [request-compaction, submit] }
  steps:
    - do: work
    - { do: fill, expect: [{ request-compaction: null, times: 1 }, { replace-context: null, times: 1 }] }

- name: a requested compaction that comes later still carries the goal
  needs-one-process: the request is a handoff in flight
  host: *requests
  steps:
    - do: work
    - script: [{ when: request-compaction, outcome: done }]
      command: now ship the zip writer
      expect: [request-compaction]
      never: [{ notify: { kind: finished } }]
    - turn: { compacting: { cause: requested } }
      expect: [{ replace-context: ship the zip writer }]

- name: a compaction that is requested and never comes is not requested at every step
  needs-one-process: the request is a handoff in flight
  host: *requests
  steps:
    - do: busy
    - script: [{ when: request-compaction, outcome: done }]
      do: cross
      repeat: 5
      expect: [{ request-compaction: null, times: 1 }]

- name: a refused request for compaction parks the brief
  host: *requests
  steps:
    - do: work
    - script: [{ when: request-compaction, outcome: { failed: { text: busy } } }]
      do: fill
      expect: [request-compaction, { notify: /baton take }]
    - { session: b, set: { abilities: [inject] }, do: ask-and-receive }

- name: at auto a host's trigger is left alone, and its compaction answered
  host: &moves { abilities: [move-trigger, request-compaction, show-status], trigger-floor: 67000 }
  steps:
    - do: [{ do: busy }, { do: cross }]
      never: [{ move-trigger: { tokens: { not: null } } }, request-compaction|replace-context]
    - { turn: { compacting: { cause: threshold } }, expect: [replace-context] }

- name: a threshold moves the trigger, which is then not mistaken for the wall
  host: *moves
  steps:
    - { command: threshold 100k, do: work, expect: [{ move-trigger: { tokens: 100000 } }] }
    - { command: status, reply: ['\b160(k|,000)', '\b100(k|,000)'] }
    - { usage: 97000, turn: finished, never: [request-compaction|replace-context] }
    - { restart: true, do: work, command: status, reply: '\b160(k|,000)' }

- name: off puts the trigger back, and clears the status line
  needs-one-process: an instance undoes only what it told the host itself
  host: *moves
  steps:
    - { command: threshold 100k, do: work }
    - { command: "off", expect: [{ move-trigger: { tokens: null } }, { show-status: ^$ }] }
    - { do: work, never: [{ move-trigger: { tokens: { not: null } } }] }

- name: below the trigger's floor the handoff comes between turns, and the user is told so
  host: *moves
  steps:
    - { command: threshold 50k, do: work, expect: [{ notify|reply: between turns }] }
    - { usage: 51000, turn: finished, expect: [request-compaction, replace-context] }

- name: where the context cannot be replaced the brief follows the host's compaction, once
  host: &injects { abilities: [inject], inject-limit: 10000 }
  steps:
    - do: busy
    - { turn: { compacting: { cause: threshold } }, expect: [write-key], never: [inject] }
    - row: { kind: compaction, text: The host's summary. }
      turn: compacted
      expect: [{ inject: Never push to main, times: 1 }]
    - do: ask-in-vain

- name: a brief that is owed outlives the process
  host: *injects
  steps:
    - { do: [{ do: busy }, { turn: { compacting: { cause: threshold } } }] }
    - { restart: true, set: { abilities: [] }, row: { kind: compaction, text: Summary. }, turn: compacted }
    - { session: b, do: ask-in-vain }
    - { restart: true, set: { abilities: [inject] }, do: ask-and-receive }
    - { restart: true, do: ask-in-vain }

- name: a compaction that was not announced is followed by a brief too
  host: *injects
  steps:
    - do: busy
    - row: { kind: compaction, text: The host's summary. }
      turn: compacted
      expect: [{ inject: [Never push to main, not: The host's summary] }]

- name: on a route of 10,000 characters the whole payload fits
  host: *injects
  steps:
    - do: work
    - { repeat: 150, user: "Rename column_${n} in the ${20*📈}report, and its ${9*very }old tests.", agent: Renamed. }
    - { turn: { compacting: { cause: threshold } } }
    - turn: compacted
      expect: [{ inject: [Never push to main, </baton-brief>, { min: 7000, max: 10000 }] }]
    - { command: write }
    - { session: b, do: ask-and-receive }
