# ./dev test: runs the named parts, or all of them, and reports each one's result and time.
set -uo pipefail

WASM=(--target wasm32-unknown-unknown)
PARTS=(format eslint tsc clippy native wasm dist cli browser package crates)

node_test() { node --test --test-reporter=spec --test-concurrency=1 "$@"; }

part_format() { cargo fmt --all --check; }
part_eslint() { npx eslint --max-warnings 0 .; }
part_tsc() { npx tsc; }

part_clippy() {
    cargo clippy --locked --workspace --exclude redstep-web --all-targets -- -D warnings &&
        cargo clippy --locked --workspace --exclude redstep-cli --all-targets "${WASM[@]}" -- -D warnings
}

part_native() { cargo test --locked --workspace --exclude redstep-web --exclude redstep-worker --no-fail-fast; }

part_wasm() {
    GECKODRIVER=geckodriver WASM_BINDGEN_TEST_TIMEOUT=300 cargo test --locked -p redstep-tests --tests "${WASM[@]}"
}

# Fails when a size budget is exceeded. The parts after it test what it built.
part_dist() { node tools/build/dist.ts --check; }
part_cli() { node_test 'tests/cli/*.test.mjs'; }
part_browser() { node_test 'tests/browser/*.test.mjs'; }
part_package() { node_test 'tests/package/*.test.mjs'; }
part_crates() { node_test 'tests/crates/*.test.mjs'; }

if [[ ${1:-} == --list ]]; then
    printf '%s\n' "${PARTS[@]}"
    exit
fi
(($#)) || set -- "${PARTS[@]}"
for part; do
    if ! declare -F "part_$part" >/dev/null; then
        echo "./dev test: no part named '$part'. The parts are: ${PARTS[*]}" >&2
        exit 2
    fi
done

status=0 summary=
for part; do
    echo "==> $part"
    started=$SECONDS result=passed
    "part_$part" || result=FAILED status=1
    summary+=$(printf '\n%-8s %s in %d s' "$part" $result $((SECONDS - started)))
done
echo "$summary"
exit $status
