- name: 80 means 80% of the window
  host: &roomy { wall: 190000 }
  steps: [{ command: threshold 80, reply: 80% }, { do: hands-off-at-160k }]

- name: 80% is a share of the window
  host: *roomy
  steps: [{ command: threshold 80%, reply: 80% }, { do: hands-off-at-160k }]

- name: 80 % may have a space
  host: *roomy
  steps: [{ command: threshold 80 %, reply: 80% }, { do: hands-off-at-160k }]

- name: tokens may be spelt 100K, 100,000, 100000 or 0.1m
  steps:
    - { session: a, command: threshold 100K, do: hands-off-at-100k }
    - { session: b, command: threshold auto, do: hands-off-at-auto }
    - { session: c, command: "threshold 100,000", do: hands-off-at-100k }
    - { session: d, command: threshold auto, do: [{ command: threshold 100000, do: hands-off-at-100k }] }
    - { session: e, command: threshold auto, do: [{ command: threshold 0.1m, do: hands-off-at-100k }] }

- name: switches may be spelt ON, true, OFF or false
  host: { abilities: [replace-context, ask-model], note: Use the cache. }
  steps:
    - { session: a, command: note ON, do: hands-off-at-auto, expect: [ask-model] }
    - { session: b, command: note false, do: hands-off-at-auto, never: [ask-model] }
    - { session: c, command: note true, do: hands-off-at-auto, expect: [ask-model] }
    - { session: d, command: note OFF, do: hands-off-at-auto, never: [ask-model] }

- name: an ambiguous or impossible value is refused by name, and changes nothing
  steps:
    - command: threshold 100k
    - do:
        - { command: threshold 500, refusal: "500" }
        - { command: threshold 100, refusal: "100" }
        - { command: threshold 0.8, refusal: 0\.8 }
        - { command: "threshold 1,5m", refusal: "1,5m" }
        - { command: threshold 0, refusal: "0" }
        - { command: threshold 100%, refusal: 100% }
        - { command: threshold -5, refusal: "-5" }
        - { command: threshold 99999999999999999999k, refusal: "9999" }
        - { command: on soon, refusal: soon }
        - { command: target sideways, refusal: [sideways, in-place, new-session] }
        - { command: mode loud, refusal: [loud, seed, pointer] }
        - { command: budget 12, refusal: "12" }
        - { command: keep lots, refusal: lots }
        - { command: note maybe, refusal: maybe }
        - { command: receipt maybe, refusal: maybe }
      never: [{ write-key: { key: setting } }]
    - do: hands-off-at-100k

- name: each setting shows its default, and then what was set
  steps:
    - { command: threshold, reply: auto }
    - { command: target, reply: in-place }
    - { command: mode, reply: seed }
    - { command: budget, reply: [auto, "38400"] }
    - { command: keep, reply: [auto, "19200"] }
    - { command: note, reply: '\boff\b' }
    - { command: receipt, reply: '\boff\b' }
    - do: [{ command: target new-session }, { command: mode pointer }, { command: receipt on }]
    - { restart: true, command: target, reply: new-session }
    - { command: mode, reply: pointer }
    - { command: receipt, reply: '\bon\b' }

- name: a threshold past auto is capped there, and status says so
  steps:
    - command: threshold 90%
    - { usage: 20000, command: status, reply: [cap, '\b152(k|,000)'] }
    - do: hands-off-at-auto

- name: off gives the host its own behaviour back entirely
  steps:
    - do: [{ session: b, do: park }, { do: work }]
    - command: "off"
    - { do: stays-out-of-the-way, never: [notify|write-key, { show-status: "." }] }
    - { session: c, do: ask-in-vain }

- name: off remembers the threshold, and on takes a new one
  steps:
    - do: [{ command: threshold 100k }, { command: "off" }, { restart: true, command: "on" }]
    - do: hands-off-at-100k
    - { session: b, do: [{ command: "off" }, { command: on auto }, { do: hands-off-at-auto }] }

- name: the project's file outranks the saved setting, and status names it
  host: { project-settings: '{"threshold": "100k"}' }
  steps:
    - command: threshold 60k
    - { command: status, reply: \.baton\.json }
    - do: hands-off-at-100k

- name: the environment outranks both, and a command says so
  host: { project-settings: '{"threshold": "70k"}', environment: { BATON_THRESHOLD: 100k } }
  steps:
    - { command: threshold 60k, reply: BATON_THRESHOLD }
    - { command: status, reply: BATON_THRESHOLD|environment }
    - do: hands-off-at-100k

- name: BATON_ENABLED turns it off
  host: { environment: { BATON_ENABLED: "false" } }
  steps:
    - { command: "on", reply: BATON_ENABLED }
    - do: stays-out-of-the-way

- name: a project's file may have a BOM, CRLF and a number
  host: { project-settings: "\ufeff{\r\n  \"threshold\": 100000\r\n}\r\n", bytes: true }
  steps: [{ do: hands-off-at-100k }]

- name: a project's file sets the mode, but not the switch, the target or the note
  host:
    abilities: [replace-context, open-session, ask-model]
    project-settings: '{"enabled": "off", "target": "new-session", "note": "on", "mode": "pointer"}'
  steps:
    - { do: hands-off-at-auto, never: [open-session|ask-model] }
    - { command: mode, reply: pointer }

- name: a key that a project's file cannot set is named
  host: { project-settings: '{"$schema": "x", "budget": 5000, "treshold": "80%", "mode": "pointer"}' }
  steps:
    - { command: status, reply: 'ignores `budget`, `treshold` in' }

- name: a project's file cannot set a threshold under 50k
  steps:
    - { session: a, set: { project-settings: '{"threshold": "5k"}' } }
    - { session: a, do: work, never: [replace-context] }
    - { session: a, command: status, reply: '50(k|,000)' }
    - { session: b, set: { project-settings: '{"threshold": "2%"}' }, do: work, never: [replace-context] }

- name: a bad threshold is named, and suspends automatic handoff but not now
  host: { environment: { BATON_THRESHOLD: lots } }
  steps:
    - { do: [{ do: work }, { do: fill }], expect: [{ notify: lots, times: 1 }], never: [replace-context] }
    - { command: status, reply: lots }
    - { command: now, expect: [replace-context] }

- name: another bad value is named, and handoffs go on
  host: { environment: { BATON_MODE: loud } }
  steps:
    - { command: status, reply: loud }
    - do: hands-off-at-auto

- name: a project's file that is too long is refused
  steps:
    - set: { project-settings: '{"threshold": "100k", "comment": "${66000*x}"}' }
    - { command: doctor, expect: [{ reply: [\.baton\.json, "large|long|64"] }] }

- name: a change from another process counts from the next prompt
  steps:
    - do: work
    - { together: [a, shell], turn: started }
    - { session: shell, command: threshold 100k }
    - do: hands-off-at-100k

- name: settings are read again before firing
  steps:
    - do: busy
    - { together: [a, shell], turn: started }
    - { session: shell, command: "off" }
    - { do: cross, never: [replace-context] }

- name: two processes that change settings at once lose neither change
  steps:
    - { together: [a, shell], turn: started }
    - script: [{ when: write-key, times: 1, meanwhile: [{ session: shell, command: mode pointer }] }]
      command: threshold 100k
    - { restart: true, command: mode, reply: pointer }
    - do: hands-off-at-100k

- name: a gateway chat cannot change shared settings
  steps:
    - session: chat
      set: { audience: gateway }
      do: [{ command: threshold 60k, refusal: "." }, { command: "off", refusal: "." }, { command: threshold, reply: auto }]
    - do: hands-off-at-auto

- name: a setting's reply names a project file that was ignored
  host: { project-settings: '{"threshold": ' }
  steps:
    - { command: threshold, reply: [auto, \.baton\.json is ignored] }
    - { command: mode, style: json, reply: [seed, \.baton\.json is ignored] }

- name: budget auto replaces the saved value, and follows the wall within its bounds
  steps:
    - { command: budget 5000, style: json, reply: { json: { budget: { value: ^5000$, is_auto: false } } } }
    - command: budget auto
      style: json
      reply: { json: { budget: { value: ^38400$, is_auto: true } } }
      store: { not: "5000" }
    - { session: b, set: { wall: 16000 }, command: budget, reply: '\b8000' }
    - { session: c, set: { window: 1000000, wall: 967000 }, command: budget, reply: '\b60000' }
    - { session: d, set: { window: null, wall: null }, command: budget, reply: '\b24000' }
