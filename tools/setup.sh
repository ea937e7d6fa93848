# Sourced by ./dev: installs the toolchain into a cache, without root, and puts it on PATH.

cache=${REDSTEP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/redstep}
mkdir -p "$cache"

progress() { printf '==> %s\n' "$*" >&2; }
digest() { cksum | cut -d' ' -f1; }
have() { command -v "$1" >/dev/null; }

install_pixi() {
    progress "Installing pixi into $cache/pixi"
    rm -rf "$cache/pixi"
    for installer in micromamba conda; do
        if have $installer; then
            $installer create --yes --prefix "$cache/pixi" --override-channels --channel conda-forge pixi >&2
            return
        fi
    done
    local download=(curl -fsSL)
    have curl || download=(wget -qO-)
    "${download[@]}" https://pixi.sh/install.sh | PIXI_HOME=$cache/pixi PIXI_NO_PATH_UPDATE=1 bash >&2
}

# Each version of pixi.toml gets an environment of its own, so branches never disturb each other.
activation_script() {
    local PATH=$PATH:$cache/pixi/bin environment=$cache/env-$(digest <pixi.toml)
    have pixi || install_pixi
    if [[ ! -e $environment/installed ]]; then
        progress "Installing Rust, zig, Node, Firefox and Redis (a few minutes, once)"
        mkdir -p "$environment"
        cp pixi.toml "$environment"
        pixi install --all --manifest-path "$environment/pixi.toml" >&2
        touch "$environment/installed"
    fi
    pixi shell-hook --shell bash --frozen --manifest-path "$environment/pixi.toml"
}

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

# Inside `pixi shell` the toolchain is already here.
if [[ ${PIXI_PROJECT_NAME:-} != redstep ]]; then
    activation=$(set -e; activation_script)
    set +u # conda's activation scripts read unset variables
    eval "$activation"
    set -u
fi
# Cargo prefers its home's clippy and rustfmt, which may be another version's, unless PATH ranks them.
export PATH=$PWD/tools/bin:$cache/tools/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
# Cargo tells sources apart by their times, so two checkouts must not share its output.
export REDSTEP_BUILD=${REDSTEP_BUILD:-$cache/build-$(pwd -P | digest)}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$REDSTEP_BUILD/target}
install_wasm_bindgen
install_node_modules
