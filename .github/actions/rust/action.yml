name: Rust
description: Installs the Rust version that Cargo.toml names

inputs:
  platform:
    description: A folder of npm/, whose target is added
    required: false

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal
        rustup default "$version"
    - if: inputs.platform
      shell: bash
      env:
        PLATFORM: ${{ inputs.platform }}
      run: rustup target add "$(jq --join-output .rustTarget "npm/$PLATFORM/package.json")"
