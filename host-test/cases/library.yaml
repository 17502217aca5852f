- name: an application's tool loop is cut once it fills the window, and a new process sends the same brief
  host: &application { by-row: true }
  steps:
    - messages: &opening
        - { role: system, content: You help with orders. }
        - { role: user, content: Check every order. Never refund more than 250 euros. }
      library: prepare
      extra: &window { window: "4000" }
      reply: { json: { brief: null, keep_from: 0, handed_off: false } }
      never: [write-key]
    - &steps
      repeat: 12
      messages:
        - { role: assistant, content: [{ type: tool_use, id: "call-${n}", name: lookup, input: { order: "${n}" } }] }
        - { role: user, content: [{ type: tool_result, tool_use_id: "call-${n}", content: "${40*A parcel is on its way. }Code TRK${n}Q. ${12*It is not late. }" }] }
    - library: prepare
      extra: *window
      reply: { json: { brief: [250 euros, baton_recall], lead: { "0": 0 }, keep_from: 24, handed_off: true } }
    - restart: true
      library: prepare
      extra: *window
      reply: { json: { brief: 250 euros, keep_from: 24, handed_off: false } }
    - { library: recall, extra: { arguments: '{"query": "TRK3Q"}' }, reply: ['#3', Code TRK3Q] }

- name: an application's edit reaches the brief and the store
  host: *application
  steps:
    - { messages: *opening, do: [*steps, { library: prepare, extra: *window, store: 250 euros }] }
    - { keep-messages: 1, messages: [{ role: user, content: Never refund anything. }], do: [*steps] }
    - library: prepare
      extra: *window
      reply: { json: { brief: [Never refund anything, not: 250 euros] } }
      store: { not: 250 euros }

- name: an application's request is cut by the provider's count, and after an overflow
  host: *application
  steps:
    - { messages: *opening, do: [*steps] }
    - { library: prepare, extra: &roomy { window: "8000" }, reply: { json: { handed_off: false, ticket: '(?<ticket>.+)' } } }
    - { library: answered, extra: { ticket: "${ticket}", tokens: "7000" } }
    - { library: prepare, extra: *roomy, reply: { json: { handed_off: true } } }
    - { session: b, messages: *opening, do: [*steps] }
    - { session: b, library: prepare, extra: { window: "8000", refusal: Overloaded, status: "529" }, reply: { json: { handed_off: false } } }
    - { session: b, library: prepare, extra: { window: "8000", refusal: prompt is too long }, reply: { json: { handed_off: true } } }

- name: an application's store that fails costs no request
  host: *application
  steps:
    - { messages: *opening, do: [*steps] }
    - script: [{ when: read-key, outcome: { failed: { text: connection refused } } }]
      library: prepare
      extra: *window
      expect: [{ notify: connection refused, times: 1 }]
      reply: { json: { brief: 250 euros } }

- name: an application's sessions recall each other only within a scope, until one is erased or expires
  host: *application
  steps:
    - { messages: *opening, library: prepare, extra: &shared { window: "4000", scope: shop } }
    - { session: c, messages: [{ role: user, content: Refund by cheque. }], library: prepare, extra: *shared }
    - { session: b, library: recall, extra: { arguments: &query '{"query": "refund"}' }, reply: Nothing }
    - { session: b, library: recall, extra: { arguments: *query, scope: bank }, reply: Nothing }
    - { session: b, library: recall, extra: { arguments: *query, scope: shop }, reply: [250 euros, cheque] }
    - { library: erase, store: [cheque, not: 250 euros] }
    - { wait: 32d, library: expire, reply: { json: { sessions: 1, has_more: false } }, store: { not: cheque } }

- name: with idle, an application's first prompt after a pause goes out with a brief, also from a new process
  host: *application
  steps:
    - messages: *opening
    - repeat: 10
      messages: [{ role: assistant, content: "${2000*A parcel is on its way. }" }, { role: user, content: "And order ${n}?" }]
    - library: prepare
      extra: &idle { window: "1000000", idle: "on" }
      reply: { json: { brief: null, tokens: { min: 100000 } } }
    - wait: 59m
      messages: [{ role: assistant, content: It has shipped. }, { role: user, content: And the next? }]
      library: prepare
      extra: *idle
      reply: { json: { brief: null } }
    - wait: 1h
      restart: true
      messages: [{ role: assistant, content: That too. }, { role: user, content: I am back. }]
      library: prepare
      extra: *idle
      reply: { json: { brief: 250 euros, handed_off: true, tokens: { max: 25000 } } }
    - { wait: 2h, library: prepare, extra: *idle, reply: { json: { brief: 250 euros, handed_off: false } } }
