# How each format-N.json came about, and what must still work from it. Never change `recorded`.

recorded:
  - command: threshold 100k
  - do: work
  - command: pin Use tabs in Makefiles.
  - { command: now, expect: [replace-context] }
  - { session: b, prompt: Translate the menu. Keep the prices., agent: 菜单已翻译。, command: write }

afterwards:
  - { restart: true, wait: 1h, command: threshold, reply: '100(k|,000)' }
  - { command: show, reply: Never push to main }
  - { command: recall checksum_zebra, reply: row 812 rejected }
  - { command: log, reply: hand }
  - { command: doctor, reply: ^Nothing is wrong }
  - do: fill
    expect: [{ replace-context: Use tabs in Makefiles.*Never push to main.*Tidy up the tests }]
    # Only the opening, by which a session's copies are known, may be read again.
    never: [{ read-transcript: { position: 0, max-bytes: { min: 16385 } } }, { replace-context: push to main.*push to main }]
  - { session: c, prompt: Where were we?, expect: [{ inject: [Keep the prices, 菜单已翻译] }] }
