- name: an application's session hands off and recalls its own past
  host: { audience: script, environment: { BATON_AUDIENCE: application } }
  steps:
    - { do: [{ do: busy }, { command: now }], expect: [{ replace-context: Never push to main }] }
    - { restart: true, command: recall which row was rejected, reply: row 812 }

- name: an application's sessions are hidden from each other and from the owner's project
  steps:
    - session: app
      set: { audience: script, environment: { BATON_AUDIENCE: application } }
      do: [{ prompt: Keep the okapi., agent: I will. }, { do: record }, { command: write }]
    - session: other
      set: { audience: script, environment: { BATON_AUDIENCE: application } }
      do: &search
        - { prompt: Hello. }
        - { command: recall Keep }
        - { command: recall Keep --from app }
        - { command: sessions }
        - { command: show app }
        - { command: take }
        - { command: take --last }
        - { command: take --from app }
      never: [{ reply|notify|inject: okapi }]
    - { session: owner, do: *search, never: [{ reply|notify|inject: okapi }], store: okapi }

- name: an application's session gets nothing of the owner's, with a scope or without
  steps:
    - session: owner
      do:
        - { prompt: Keep the okapi., agent: I will. }
        - { command: pin --project Feed the okapi. }
        - { do: record }
        - { command: write }
    - session: private
      set: { environment: { BATON_AUDIENCE: application } }
      do: &reach
        - { prompt: Hello. }
        - { command: recall Keep }
        - { command: recall Keep --from owner }
        - { command: sessions --all, refusal: "." }
        - { command: take }
        - { command: take --last }
        - { command: "off", refusal: only the machine's owner }
        - { command: prune --store --yes, refusal: "." }
      never: [{ reply|notify|inject: okapi }]
    - session: scoped
      set: { environment: { BATON_SCOPE: /projects/app, BATON_PROJECT: /projects/app } }
      do: *reach
      never: [{ reply|notify|inject: okapi }]

- name: the sessions of a scope recall each other from any folder, and nobody else does
  host: { audience: script, environment: { BATON_AUDIENCE: application } }
  steps:
    - set: { environment: { BATON_SCOPE: ada } }
      do: [{ prompt: Keep the okapi., agent: I will. }, { do: record }]
    - session: same
      set: { project: /projects/zoo, environment: { BATON_SCOPE: ada } }
      command: recall Keep
      reply: okapi
    - { session: upper, set: { environment: { BATON_SCOPE: Ada } }, command: recall Keep, reply: { not: okapi } }
    - { session: slash, set: { environment: { BATON_SCOPE: ada/ } }, command: recall Keep, reply: { not: okapi } }
    - { session: none, command: recall Keep, reply: { not: okapi } }
    - { session: owner, set: { audience: interactive, environment: {} }, command: recall Keep, reply: { not: okapi } }

- name: a scope does not join a gateway's chats
  host: { audience: gateway, environment: { BATON_SCOPE: ada } }
  steps:
    - do: [{ prompt: Keep the okapi., agent: I will. }, { do: record }, { command: now }]
    - { session: b, command: recall Keep, reply: { not: okapi } }

- name: the owner's shell lists and erases the sessions of the scope that it names
  steps:
    - set: { audience: script, environment: { BATON_SCOPE: ada } }
      do: [{ prompt: Keep the okapi., agent: I will. }, { do: record }]
    - session: shell
      set: { id: "", audience: shell, environment: { BATON_SCOPE: ada } }
      do: [{ command: sessions, reply: okapi }, { command: prune a, store: { not: okapi } }]

- name: the owner's shell erases an application's private session
  host: { environment: { BATON_AUDIENCE: application } }
  steps:
    - { do: [{ prompt: Keep the okapi., agent: I will. }, { command: now }], store: okapi }
    - { session: shell, set: { id: "", audience: shell }, command: prune a, store: { not: okapi } }
