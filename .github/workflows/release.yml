# Builds the command and the Python wheel for each system, and attaches them to a release of the tag.
name: Release

on:
  push:
    tags: ["v*"]
  # Builds everything, and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: |
          for manifest in Cargo.toml crates/python/Cargo.toml; do
            if ! grep --quiet --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" "$manifest"; then
              echo "::error file=$manifest::the version is not that of the tag $GITHUB_REF_NAME"
              exit 1
            fi
          done

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a C library as new as that of the system that built it.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      NAME: gatta-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build and try the binary
        run: |
          cargo install --locked --path . --root staged
          staged/bin/gatta match tictactoe expert random --games 100
          mkdir dist "$NAME"
          cp staged/bin/* README.md LICENSE "$NAME"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --manifest-path crates/python/Cargo.toml --out dist

      - name: Try the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          cd "$RUNNER_TEMP"
          python -c 'import gatta; print(gatta.match("tictactoe", ["expert", lambda p: p.legal_moves()[0]]))'
          gatta match tictactoe expert random --games 100

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- gatta-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
