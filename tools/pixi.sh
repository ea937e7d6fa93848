# Sourced to get `activate`, which installs a pixi.toml into the cache and puts its programs on PATH.

cache=${REDSTEP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/redstep}
mkdir -p "$cache"
export REDSTEP_CACHE=$cache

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

# Each version of a manifest gets an environment of its own, so branches never disturb each other.
activation_script() {
    local manifest=$1 contents=$2
    local PATH=$PATH:$cache/pixi/bin environment=$cache/env-$(digest <"$manifest")
    have pixi || install_pixi
    if [[ ! -e $environment/installed ]]; then
        progress "Installing $contents"
        mkdir -p "$environment"
        cp "$manifest" "$environment"
        pixi install --all --manifest-path "$environment/pixi.toml" >&2
        touch "$environment/installed"
    fi
    pixi shell-hook --shell bash --frozen --manifest-path "$environment/pixi.toml"
}

activate() {
    local activation
    activation=$(set -e; activation_script "$@")
    set +u # conda's activation scripts read unset variables
    eval "$activation"
    set -u
}
