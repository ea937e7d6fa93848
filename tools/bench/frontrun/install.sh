# Installs Python and frontrun into the cache, and prints the folder of their programs.
set -euo pipefail

source tools/pixi.sh
activate tools/bench/frontrun/pixi.toml "Python, for frontrun (a few seconds, once)"
# Not among pixi's PyPI dependencies, which need a host that is no package registry.
python -m pip install --quiet --no-deps --root-user-action=ignore frontrun==0.7.0 >&2
dirname "$(command -v python)"
