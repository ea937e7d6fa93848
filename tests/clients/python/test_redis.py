"""redis-py against `redstep serve --clock virtual`."""

import os
import time
import unittest

import redis
from redis.backoff import NoBackoff
from redis.cache import CacheConfig
from redis.retry import Retry


class Resp2(unittest.TestCase):
    protocol = 2

    def connect(self, **options):
        client = redis.Redis(
            "127.0.0.1",
            int(os.environ["REDSTEP_PORT"]),
            protocol=self.protocol,
            decode_responses=True,
            **options,
        )
        self.addCleanup(client.close)
        return client

    def setUp(self):
        self.client = self.connect()
        self.client.flushall()

    def redstep(self, *words):
        self.client.execute_command("REDSTEP", *words)

    def test_a_transaction_is_tried_again_when_its_key_changes(self):
        seen = []

        def buy(pipe):
            seen.append(int(pipe.get("stock")))
            if len(seen) == 1:
                self.client.decr("stock")
            pipe.multi()
            pipe.set("stock", seen[-1] - 1)

        self.client.set("stock", 5)
        self.client.transaction(buy, "stock")
        self.assertEqual((seen, self.client.get("stock")), ([5, 4], "3"))

    def test_a_lock_is_lost_when_the_clock_passes_its_lease(self):
        first, second = (self.client.lock("lock", timeout=30) for _ in range(2))
        self.assertTrue(first.acquire())
        first.extend(30)
        self.redstep("ADVANCE", 60_000)
        self.assertFalse(second.acquire(blocking=False))
        self.redstep("ADVANCE", 1)
        self.assertTrue(second.acquire(blocking=False))
        self.assertRaises(redis.exceptions.LockNotOwnedError, first.release)

    def test_a_subscriber_gets_messages(self):
        with self.client.pubsub() as listener:
            listener.subscribe("news")
            self.assertEqual(listener.get_message(timeout=60)["type"], "subscribe")
            self.client.publish("news", "你好")
            self.assertEqual(listener.get_message(timeout=60)["data"], "你好")

    def test_an_outage_is_a_connection_error_until_it_ends(self):
        app = self.connect(retry=Retry(NoBackoff(), 1))
        app.set("k", "v")
        self.redstep("DOWN", 5000)
        self.assertRaises(redis.ConnectionError, app.get, "k")
        self.redstep("ADVANCE", 5000)
        self.assertEqual(app.get("k"), "v")

    def test_reports_on_the_server_are_understood(self):
        self.client.acl_setuser(
            "app", True, passwords=["+pw"], keys=["app:*"], categories=["+@read"]
        )
        self.assertEqual(self.client.acl_getuser("app")["keys"], ["~app:*"])
        app = self.connect(username="app", password="pw")
        self.assertRaises(redis.exceptions.NoPermissionError, app.get, "other")
        self.assertEqual(self.client.acl_log(1)[0]["object"], "other")

        self.client.eval("for i = 1, 1000000 do end", 0)
        self.assertGreater(self.client.slowlog_get(1)[0]["duration"], 10_000)
        self.assertEqual(self.client.info()["redis_version"], "8.8.0")
        self.assertEqual(self.client.client_info()["user"], "default")


class Resp3(Resp2):
    protocol = 3

    def test_the_client_side_cache_is_invalidated(self):
        cached = self.connect(cache_config=CacheConfig())
        self.client.set("price", 10)
        self.client.config_resetstat()
        self.assertEqual([cached.get("price") for _ in range(3)], ["10"] * 3)
        self.assertEqual(self.client.info()["keyspace_hits"], 1)
        self.client.set("price", 12)
        deadline = time.monotonic() + 60
        while cached.get("price") != "12":
            self.assertLess(time.monotonic(), deadline)
