# ./dev test: runs the named parts, or all of them, and reports each one's result and time.
set -uo pipefail

WASM=(--target wasm32-unknown-unknown)
BESIDE_DIST=(format eslint tsc clippy native wasm crates)
BESIDE_SHIPPED=(cli clients)
ALONE=(browser sites package)
PARTS=("${BESIDE_DIST[@]}" dist shipped "${BESIDE_SHIPPED[@]}" "${ALONE[@]}")

node_test() { node --test --test-reporter=spec --test-concurrency="${2:-1}" "$1"; }

part_format() { cargo fmt --all --check; }
part_eslint() { npx eslint --max-warnings 0 .; }
part_tsc() { npx tsc; }

part_clippy() {
    cargo clippy --locked --workspace --exclude redstep-web --all-targets -- -D warnings &&
        cargo clippy --locked --workspace --all-targets "${WASM[@]}" -- -D warnings
}

part_native() { cargo test --locked --workspace --exclude redstep-web --exclude redstep-worker --no-fail-fast; }

part_wasm() {
    GECKODRIVER=geckodriver WASM_BINDGEN_TEST_TIMEOUT=300 cargo test --locked -p redstep-tests --tests "${WASM[@]}"
}

# Fails when a size budget is exceeded. The parts after it test what it built.
part_dist() { node tools/build/dist.ts --check; }
part_shipped() { node_test 'tests/shipped/*.test.mjs'; }
part_cli() { node_test 'tests/cli/*.test.mjs'; }
part_clients() { bash tests/clients/run.sh; }
part_browser() { node_test 'tests/browser/*.test.mjs' 2; }
part_sites() { node_test 'tests/sites/*.test.mjs'; }
part_package() { node_test 'tests/package/*.test.mjs'; }
part_crates() { node_test 'tests/crates/*.test.mjs'; }

if [[ ${1:-} == --list ]]; then
    printf '%s\n' "${PARTS[@]}"
    exit
fi
for part; do
    if ! declare -F "part_$part" >/dev/null; then
        echo "./dev test: no part named '$part'. The parts are: ${PARTS[*]}" >&2
        exit 2
    fi
done

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

run_parts() {
    local part started result
    for part; do
        echo "==> $part"
        started=$SECONDS result=passed
        "part_$part" || result=FAILED
        printf '%-8s %s in %d s\n' "$part" $result $((SECONDS - started)) >>"$scratch/summary"
    done
}

# The first part mostly uses one core, so the others, which do not need it, run meanwhile.
run_beside() {
    run_parts "$1" >"$scratch/$1" 2>&1 &
    run_parts "${@:2}"
    echo "==> Waiting for $1"
    wait
    cat "$scratch/$1"
}

if (($#)); then
    run_parts "$@"
else
    run_beside dist "${BESIDE_DIST[@]}"
    run_beside shipped "${BESIDE_SHIPPED[@]}"
    run_parts "${ALONE[@]}"
fi
echo
cat "$scratch/summary"
[[ $(grep -c ' passed ' "$scratch/summary") == $(($# ? $# : ${#PARTS[@]})) ]]
