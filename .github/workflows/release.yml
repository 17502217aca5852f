name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  commands:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, system: ubuntu-latest }
          - { target: aarch64-unknown-linux-musl, system: ubuntu-24.04-arm }
          - { target: universal-apple-darwin, system: macos-latest }
          - { target: x86_64-pc-windows-msvc, system: windows-latest }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --locked --package baton-cli --package baton-guest
      - uses: actions/download-artifact@v8
        with:
          name: built
      - run: tar -xzf packages.tar.gz
      # SQLite, which holds OpenCode's sessions, is compiled from C.
      - if: endsWith(matrix.target, 'musl')
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      # This builds and archives. Nothing is uploaded until every system has passed.
      - uses: taiki-e/upload-rust-binary-action@v1
        id: build
        with:
          bin: baton
          target: ${{ matrix.target }}
          manifest-path: adapters/cli/Cargo.toml
          build-tool: cargo
          checksum: sha256
          dry-run: true
        env:
          BATON_PACKAGES: ${{ github.workspace }}/target/packages
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: ${{ steps.build.outputs.archive }}.*
          if-no-files-found: error
      # The one in dist/ is not optimised.
      - uses: taiki-e/upload-rust-binary-action@v1
        id: conformance
        with:
          bin: baton-conformance
          target: ${{ matrix.target }}
          manifest-path: host-test/Cargo.toml
          build-tool: cargo
          checksum: sha256
          dry-run: true
      - uses: actions/upload-artifact@v7
        with:
          name: conformance-${{ matrix.target }}
          path: ${{ steps.conformance.outputs.archive }}.*
          if-no-files-found: error

  publish:
    needs: commands
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          path: downloads
          merge-multiple: true
      - run: |
          tar -xzf downloads/baton-dist.tar.gz
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          cargo xtask release --tag "$GITHUB_REF_NAME" --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" > notes.md
          git push origin release
          gh release create "$GITHUB_REF_NAME" --notes-file notes.md --generate-notes \
            downloads/baton-* dist/baton.wasm dist/baton.core.wasm dist/baton.wit \
            dist/hermes/*.whl dist/python/*.whl dist/typescript/*.tgz
