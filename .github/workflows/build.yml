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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-22.04 # The oldest C library on offer, so that packages load on most systems.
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
      - name: Package
        run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ runner.os }}
          path: target/package/*.zip
      - name: Test
        run: cargo xtask test

  all-platforms:
    needs: build
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: package-*
          path: packages
      - name: Join the addons of all platforms
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal
          cargo "+$RUST_VERSION" xtask package --merge packages/*/*-addon.zip
      - uses: actions/upload-artifact@v4
        with:
          name: addons
          path: target/package/*.zip
