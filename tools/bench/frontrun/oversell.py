"""The programs of ../find-race-sample.ts under frontrun.

Arguments: the program, the buyers, the stock, the seconds allowed and Redis's port.
It must be started by the `frontrun` launcher.
"""

import json
import signal
import sys
import time
from collections.abc import Callable

import frontrun
import redis

SCRIPT = """if tonumber(redis.call('GET', KEYS[1])) > 0 then
  redis.call('DECR', KEYS[1])
end"""

program = sys.argv[1]
buyers, stock, limit, port = map(int, sys.argv[2:])


def naive(client: redis.Redis) -> None:
    if int(client.get("stock")) > 0:
        client.decr("stock")


def script(client: redis.Redis) -> None:
    client.eval(SCRIPT, 1, "stock")


def watch(client: redis.Redis) -> None:
    with client.pipeline() as transaction:
        while True:
            transaction.watch("stock")
            if int(transaction.get("stock")) <= 0:
                return
            transaction.multi()
            transaction.decr("stock")
            try:
                transaction.execute()
            except redis.WatchError:
                continue
            return


def connect() -> redis.Redis:
    client = redis.Redis("127.0.0.1", port)
    client.ping()
    return client


def buyer() -> Callable[[object], None]:
    """Connects beforehand, so that frontrun does not explore handshakes."""
    buy, client = {"naive": naive, "script": script, "watch": watch}[program], connect()
    return lambda _: buy(client)


shop = connect()
# Ending the launcher would leave this process running, so it ends itself.
signal.alarm(limit)
start, start_cpu = time.perf_counter(), time.process_time()
result = frontrun.explore(
    setup=lambda: shop.set("stock", stock),
    workers=[buyer() for _ in range(buyers)],
    invariant=lambda _: int(shop.get("stock")) >= 0,
    # By default it leaves out every schedule with more than two preemptions.
    preemption_bound=None,
    # findRace also confirms a finding once.
    reproduce_on_failure=1,
)
sample = {
    "outcome": {True: "safe", False: "broken", None: "unknown"}[result.property_holds],
    "runs": result.num_explored,
    "seconds": time.perf_counter() - start,
    "processorSeconds": time.process_time() - start_cpu,
}
print(json.dumps(sample))
