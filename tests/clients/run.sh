# ./dev test clients: installs Java, Go and Python, and runs their Redis libraries against `redstep serve`.
# Arguments go to Node's test runner, as in --test-name-pattern=Java.
set -euo pipefail

node=$(command -v node)
source tools/pixi.sh
activate tests/clients/pixi.toml "Java, Maven, Go and Python (about a minute, once)"
export MAVEN_ARGS="--batch-mode --no-transfer-progress -Dmaven.repo.local=$cache/maven"
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# This Java brings certificates of its own. Behind a proxy, only the system's will do.
system_certificates=/etc/ssl/certs/java/cacerts
[[ -r $system_certificates ]] && MAVEN_OPTS+=" -Djavax.net.ssl.trustStore=$system_certificates"
export GOMODCACHE=$cache/go/modules GOCACHE=$cache/go/build GOTOOLCHAIN=local
# Most of Go's time goes on compiling its standard library, which is quicker unoptimised.
export GOFLAGS="-modcacherw '-gcflags=all=-N -l'"
export PYTHONDONTWRITEBYTECODE=1 RUFF_NO_CACHE=true
"$node" --test --test-reporter=spec "$@" 'tests/clients/*.test.mjs'
