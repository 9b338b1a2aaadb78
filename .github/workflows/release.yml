# From a tag such as v1.0.0, makes a draft release. Every step is a script of release/.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    # The downloads need a C library no newer than this system's.
    container: debian:12
    timeout-minutes: 240
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: release/version "$GITHUB_REF_NAME"
      - run: release/install-cuda && echo /usr/local/cuda-13.0/bin >> "$GITHUB_PATH"
      - run: make deps release-deps
      - run: release/linux
      - run: release/check
      - uses: actions/upload-artifact@v4
        with: {name: linux, path: build/dist/*, if-no-files-found: error}
  image:
    needs: linux
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: linux, path: build/dist}
      - run: release/image
      - uses: actions/upload-artifact@v4
        with: {name: image, path: build/dist/*-image.tar.gz, if-no-files-found: error}
  windows:
    runs-on: windows-2022
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      # With its history, in which it looks up the baseline of vcpkg.json.
      - uses: actions/checkout@v4
        with: {repository: microsoft/vcpkg, path: build/vcpkg, fetch-depth: 0}
      - name: Install the CUDA Toolkit
        shell: bash
        run: |
          curl -fsSL -o build/cuda.exe https://developer.download.nvidia.com/compute/cuda/13.0.2/network_installers/cuda_13.0.2_windows_network.exe
          build/cuda.exe -s crt_13.0 cudart_13.0 cufft_dev_13.0 documentation_13.0 nvcc_13.0 nvvm_13.0 thrust_13.0
      - name: Build the zip
        shell: cmd
        run: |
          call "%ProgramFiles%\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvars64.bat"
          set "CUDA_PATH=%ProgramFiles%\NVIDIA GPU Computing Toolkit\CUDA\v13.0"
          set "PATH=%CUDA_PATH%\bin;%PATH%"
          set "VCPKG_ROOT=%CD%\build\vcpkg"
          call release\windows.cmd
      - uses: actions/upload-artifact@v4
        with: {name: windows, path: build/dist/*, if-no-files-found: error}
  draft:
    needs: [linux, image, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {path: build/dist, merge-multiple: true}
      - run: release/checksums
      - run: gh release create "$GITHUB_REF_NAME" build/dist/* --draft --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
