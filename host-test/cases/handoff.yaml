- name: crossing inside a tool loop hands off once, keeps the unseen result and goes on
  steps:
    - do: busy
    - do: cross
      expect:
        - write-key
        - replace-context:
            brief: ['^<baton-brief', Never push to main\., port the exporter, '</baton-brief>\s*$']
            keep-last: 2
            carry-on: "."
          times: 1
        - notify: { kind: finished }
      never: [submit|ask-model|open-session]
      context: ['^<baton-brief', export_unseen]
    - { turn: paused, never: [replace-context|submit] }

- name: after a final answer the successor waits for the user
  steps:
    - do: work
    - do: fill
      expect: [{ replace-context: { brief: '\bwait', carry-on: null } }]
      never: [submit]

- name: after a question the successor waits, and knows what was asked
  steps:
    - do: work
    - prompt: Speed up the lookup.
    - agent: Should I add an index or a cache?
      usage: 155000
      turn: finished
      expect: [{ replace-context: { brief: '\bwait', carry-on: null } }]
      context: add an index or a cache\?

- name: the first handoff says where handoffs are kept, and the second does not
  steps:
    - { do: [{ do: work }, { do: fill }], expect: [{ notify: /store }] }
    - { wait: 20m, do: fill, expect: [replace-context], never: [{ notify: /store }] }

- name: the host's own compaction is answered with a brief
  steps:
    - do: busy
    - { turn: { compacting: { cause: threshold } }, expect: [{ replace-context: Never push to main }] }

- name: the argument of the host's compact command is not the successor's goal
  steps:
    - do: work
    - turn: { compacting: { cause: requested, goal: drop the logs } }
      expect: [{ replace-context: [Never push to main, not: drop the logs] }]
      never: [submit]

- name: an overflow hands off with no model call, and keeps the prompt that failed
  host: { abilities: [replace-context, ask-model], environment: { BATON_NOTE: "on" }, note: Try the cache. }
  steps:
    - do: work
    - prompt: Explain the giant diff.
    - turn: { compacting: { cause: overflow } }
      expect: [{ replace-context: { keep-last: 1, carry-on: "." } }]
      never: [ask-model]
      context: </baton-brief>\s*Explain the giant diff\.$

- name: a prompt that the provider refuses as too long is sent again after the brief
  host: { abilities: [replace-context, submit, ask-model], environment: { BATON_NOTE: "on" } }
  steps:
    - do: work
    - prompt: Explain the giant diff.
    - turn: { refused: { status: 400, message: "prompt is too long: 201234 tokens > 200000 maximum" } }
      expect: [{ replace-context: { carry-on: "." } }]
      never: [ask-model]
      context: </baton-brief>.*Explain the giant diff\.

- name: a rate limit is no overflow
  steps:
    - do: busy
    - turn: { refused: { status: 429, message: "Rate limit reached: too many tokens per minute" } }
      never: [replace-context|open-session]
      store: { not: handoffs|importer }
    - turn: { refused: { status: 400, message: "This model's maximum context length is 200000 tokens" } }
      expect: [replace-context]

- name: a key in the prompt just typed reaches the successor, and not the store
  steps:
    - do: work
    - prompt: Deploy with DEPLOY_TOKEN=q8Zr2LmX7vKp4TnB9wYc please.
    - do: cross
      expect: [replace-context]
      context: </baton-brief>\s*Deploy with DEPLOY_TOKEN=q8Zr2LmX7vKp4TnB9wYc please\.$
      store: [Never push to main, not: q8Zr2LmX7vKp4TnB9wYc]

- name: state follows the conversation when the host changes the session id
  steps:
    - do: work
    - { command: pin Use tabs in Makefiles. }
    - { usage: 130000, expect: [{ notify: { kind: warning } }] }
    - { set: { id: rotated }, turn: { renamed: { previous: a } } }
    - { usage: 131000, never: [notify] }
    - { do: fill, expect: [{ replace-context: [Use tabs in Makefiles, Never push to main] }] }

- name: a handoff is found under the new id after a restart
  host: { audience: gateway }
  steps:
    - do: [{ do: work }, { do: fill }]
    - { set: { id: rotated }, turn: { renamed: { previous: a } } }
    - { restart: true, command: show, reply: Never push to main }

- name: a session's record and pins survive its end, and that of the process
  steps:
    - do: [{ do: work }, { command: pin Use tabs in Makefiles. }, { do: fill }, { turn: ended }]
    - { restart: true, wait: 2h, turn: started }
    - { do: fill, expect: [{ replace-context: [Use tabs in Makefiles, Never push to main] }] }

- name: the next handoff reads only what is new, and quotes no earlier brief
  steps:
    - do: [{ do: work }, { do: fill }]
    - wait: 20m
      do: fill
      expect: [{ replace-context: [Never push to main, not: "<baton-brief.*<baton-brief"] }]
      never: [{ read-transcript: { position: 0 } }]

- name: a transcript that comes by row gives the same brief
  host: { by-row: true, max-chunk: 200 }
  steps:
    - do: [{ do: work }, { do: fill }]
    - { wait: 20m, prompt: Keep the CSV header., agent: I will. }
    - { do: fill, expect: [{ replace-context: Never push to main.*Keep the CSV header }] }

- name: chunks of bytes that cut characters in two lose nothing
  host: { bytes: true, max-chunk: 7 }
  steps:
    - { prompt: 不要修改数据库 👩‍🔬, agent: 好的。 }
    - { command: now, expect: [{ replace-context: 不要修改数据库 👩‍🔬 }] }

- name: with a full disk the host compacts as usual, and the user is told
  steps:
    - do: busy
    - script: [{ when: write-key|create-key, outcome: { failed: { text: No space left on device } } }]
      do: [{ do: cross, repeat: 3 }, { turn: { compacting: { cause: threshold } } }]
      expect: [{ notify: [{ kind: failed }, No space left] }]
      never: [replace-context, { notify: { kind: finished } }]
      context: ^Fix the importer

- name: a transcript that cannot be read leaves the context alone
  steps:
    - do: busy
    - script: [{ when: read-transcript, outcome: { failed: { text: Permission denied } } }]
      do: cross
      expect: [{ notify: [{ kind: failed }, Permission denied] }]
      never: [replace-context]

- name: a second event during a handoff starts no second one
  steps:
    - do: busy
    - script: [{ when: read-transcript, times: 1, meanwhile: [{ usage: 156000, turn: paused }] }]
      do: cross
      expect: [{ replace-context: null, times: 1 }]

- name: two handoffs that interleave in one instance do not mix
  steps:
    - { session: b, prompt: Translate the menu. Keep the prices., agent: Translated. }
    - do: work
    - script: [{ when: write-key, times: 1, meanwhile: [{ session: b, usage: 155000, turn: finished }] }]
      do: fill
      context: [^<baton-brief, Never push to main, not: Keep the prices]
    - { session: b, context: [^<baton-brief, Keep the prices, not: push to main] }

- name: names that a later interface adds are ignored
  steps:
    - do: work
    - turn: { other: { name: hibernated, fields: [{ name: depth, value: deep }] } }
      never: [notify|replace-context|write-key]
    - { set: { abilities: [other, replace-context], facts: { colour: teal } }, do: fill, expect: [replace-context] }

- name: pointer mode keeps the standing words, and says how to fetch the rest
  host: { environment: { BATON_MODE: pointer } }
  steps:
    - do: busy
    - do: cross
      expect: [{ replace-context: [Never push to main, port the exporter, baton_recall, not: trims each row] }]

- name: the budget bounds the brief
  steps:
    - { command: budget 3000, reply: "3,?000|3k" }
    - do: work
    - { repeat: 60, user: "Rename column_${n} in the ${5*very }long report.", agent: Renamed. }
    - { do: fill, expect: [{ replace-context: [Never push to main, { min: 2000, max: 3000 }] }] }
