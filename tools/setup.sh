# Sourced by ./dev: installs the toolchain into a cache, without root, and puts it on PATH.

source tools/pixi.sh

# Trunk would download a binary of its own if this exact version were not on PATH.
install_wasm_bindgen() {
    local version
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/[^0-9.]//gp;}' Cargo.lock)
    [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version" ]] && return
    progress "Compiling wasm-bindgen $version (about three minutes, once)"
    env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
        cargo install --locked wasm-bindgen-cli --version "$version" --root "$cache/tools" --force
}

install_node_modules() {
    cmp -s package-lock.json node_modules/.installed-lock.json && return
    progress "Installing JavaScript tools"
    npm ci --no-audit --no-fund >&2
    cp package-lock.json node_modules/.installed-lock.json
}

# Cargo does not notice when the script that compiles Lua for wasm changes.
forget_stale_lua() {
    local stamp=$CARGO_TARGET_DIR/wasm-cc profile
    cmp -s tools/wasm-cc "$stamp" && return
    for profile in dev wasm; do
        cargo clean --quiet --package mlua-sys --target wasm32-unknown-unknown --profile $profile
    done
    mkdir -p "$CARGO_TARGET_DIR"
    cp tools/wasm-cc "$stamp"
}

# Inside `pixi shell` the toolchain is already here.
if [[ ${PIXI_PROJECT_NAME:-} != redstep ]]; then
    activate pixi.toml "Rust, zig, Node, Firefox and Redis (a few minutes, once)"
fi
# Cargo prefers its home's clippy and rustfmt, which may be another version's, unless PATH ranks them.
export PATH=$PWD/tools/bin:$cache/tools/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
# Cargo tells sources apart by their times, so two checkouts must not share its output.
export REDSTEP_BUILD=${REDSTEP_BUILD:-$cache/build-$(pwd -P | digest)}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$REDSTEP_BUILD/target}
install_wasm_bindgen
install_node_modules
forget_stale_lua
