name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUST_VERSION: "1.95"
  GODOT_VERSION: 4.6.3

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-24.04
            archive: linux.x86_64
            program: Godot_v4.6.3-stable_linux.x86_64
            data: .local/share/godot
          - system: windows-latest
            archive: win64.exe
            program: Godot_v4.6.3-stable_win64_console.exe
            data: AppData/Roaming/Godot
          - system: macos-latest
            archive: macos.universal
            program: Godot.app/Contents/MacOS/Godot
            data: Library/Application Support/Godot
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --component clippy,rustfmt
          rustup default "$RUST_VERSION"
      - name: Install a virtual display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xdotool libgl1 libgl1-mesa-dri
      - name: Install Godot and its export templates
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
          ARCHIVE: Godot_v${{ env.GODOT_VERSION }}-stable_${{ matrix.archive }}.zip
          TEMPLATES: Godot_v${{ env.GODOT_VERSION }}-stable_export_templates.tpz
          PROGRAM: ${{ runner.temp }}/${{ matrix.program }}
          DATA: ${{ matrix.data }}
        run: |
          gh release download "$GODOT_VERSION-stable" --repo godotengine/godot --pattern "$ARCHIVE" --pattern "$TEMPLATES"
          unzip -q "$ARCHIVE"
          unzip -q "$TEMPLATES"
          mkdir -p "$HOME/$DATA/export_templates"
          mv templates "$HOME/$DATA/export_templates/$GODOT_VERSION.stable"
          echo "GODOT=$PROGRAM" >> "$GITHUB_ENV"
      - name: Test
        run: cargo xtask test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-24.04
            platforms: linux linux-arm64 android web web-threads
            targets: aarch64-unknown-linux-gnu,aarch64-linux-android
          - system: windows-latest
            platforms: windows
            targets: x86_64-pc-windows-msvc
          - system: macos-latest
            platforms: macos ios
            targets: aarch64-apple-darwin,x86_64-apple-darwin,aarch64-apple-ios
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --component rust-src --target ${{ matrix.targets }}
          rustup default "$RUST_VERSION"
      - name: Install micromamba, which fetches Emscripten and the old C library
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Package
        run: cargo xtask package --platform ${{ matrix.platforms }}
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ runner.os }}
          path: target/package/*.zip

  join:
    needs: package
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: package-*
          path: packages
      - name: Join the addons of all platforms
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal
          cargo "+$RUST_VERSION" xtask package --complete --merge packages/*/*.zip
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: target/package/*.zip

  publish:
    if: github.ref_type == 'tag'
    needs: [test, join]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - name: Publish the zips, if the tag is the version in Cargo.toml
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          grep --quiet --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          gh release create "$GITHUB_REF_NAME" release/*.zip --verify-tag --notes-file CHANGELOG.md
