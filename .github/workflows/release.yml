# A tag vX.Y.Z drafts a release with the packages of each platform. Nothing goes to a registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  pack:
    strategy:
      matrix:
        # The programs link glibc dynamically, so the older Ubuntu serves more users.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      # Not every Windows has Microsoft's C runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable && rustup default stable
      - run: python packaging/build.py
      - name: Install each package and hold it to the tag
        run: |
          python -m venv "$RUNNER_TEMP/wheel"
          clients=("$RUNNER_TEMP"/{wheel,npm}/bin/wyx-client)
          if [[ $RUNNER_OS == Windows ]]; then
            clients=("$RUNNER_TEMP"/{wheel/Scripts,npm}/wyx-client)
          fi
          "$(dirname "${clients[0]}")/pip" install --no-index dist/*.whl
          npm install --global --ignore-scripts --prefix "$RUNNER_TEMP/npm" ./dist/*.tgz
          cd examples/shop
          for client in "${clients[@]}"; do
            test "$("$client" --version)" = "wyx-client ${GITHUB_REF_NAME#v}"
            "$client" check
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          # Each runner packs the extension, and files of one name are corrupted when they are merged.
          path: |
            dist/*.whl
            dist/*.tgz
            ${{ matrix.runner == 'ubuntu-22.04' && 'dist/*.vsix' || '' }}
          if-no-files-found: error

  draft:
    needs: [check, pack]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.whl *.tgz *.vsix > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
