package redstep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.csc.CacheConfig;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XReadGroupParams;

class JedisTest extends ServerTest {
  private final Jedis jedis = new Jedis(HOST, PORT, 120_000);

  @AfterEach
  void disconnect() {
    jedis.close();
  }

  @Test
  void lockIsReleasedOnlyByItsOwner() {
    var lease = SetParams.setParams().nx().px(60_000);
    assertEquals("OK", jedis.set("lock", "mine", lease));
    assertNull(jedis.set("lock", "yours", lease));
    var release = jedis.scriptLoad(
        "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end");
    assertNull(jedis.evalsha(release, 1, "lock", "yours"));
    assertEquals(1L, jedis.evalsha(release, 1, "lock", "mine"));
  }

  @Test
  void pipelinesRunAndWatchedTransactionsFail() {
    try (var pipeline = jedis.pipelined()) {
      for (int count = 0; count < 1000; count++) {
        pipeline.incr("stock");
      }
    }
    jedis.watch("stock");
    assertEquals(999, control.decr("stock"));
    var transaction = jedis.multi();
    transaction.decr("stock");
    assertNull(transaction.exec());
  }

  @Test
  void blockedPopEndsWhenTheClockPassesItsTimeout() throws Exception {
    var popped = CompletableFuture.supplyAsync(() -> jedis.blpop(3600, "queue"));
    await(() -> control.info("clients").contains("blocked_clients:1"));
    redstep("ADVANCE", "3600000");
    assertNull(popped.get());
  }

  @Test
  void groupReadsAndAcknowledgesAnEntry() {
    jedis.xgroupCreate("orders", "workers", StreamEntryID.XGROUP_LAST_ENTRY, true);
    var id = jedis.xadd("orders", StreamEntryID.NEW_ENTRY, Map.of("item", "书"));
    var streams = jedis.xreadGroup("workers", "a", XReadGroupParams.xReadGroupParams(),
        Map.of("orders", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
    assertEquals(Map.of("item", "书"), streams.get(0).getValue().get(0).getFields());
    assertEquals(1, jedis.xack("orders", "workers", id));
  }

  @Test
  void userIsKeptToItsKeys() {
    control.aclSetUser("app", "on", ">secret", "~app:*", "+@all");
    jedis.auth("app", "secret");
    assertEquals("OK", jedis.set("app:1", "v"));
    assertThrows(JedisAccessControlException.class, () -> jedis.get("other"));
    assertEquals("other", control.aclLog().get(0).getObject());
    assertEquals(List.of("app", "default"), control.aclUsers());
  }

  @Test
  void lostReplyIsAnErrorAlthoughTheCommandRan() {
    redstep("DROP", "AFTER", "incr");
    assertThrows(JedisConnectionException.class, () -> jedis.incr("paid"));
    assertEquals("1", control.get("paid"));
  }

  @Test
  void clientSideCacheIsInvalidated() throws Exception {
    var config = DefaultJedisClientConfig.builder().protocol(RedisProtocol.RESP3).build();
    try (var client = RedisClient.builder().hostAndPort(HOST, PORT).clientConfig(config)
        .cacheConfig(CacheConfig.builder().build()).build()) {
      control.set("price", "10");
      assertEquals("10", client.get("price"));
      assertEquals("10", client.get("price"));
      assertTrue(client.getCache().getStats().getHitCount() > 0);
      control.set("price", "12");
      await(() -> client.get("price").equals("12"));
    }
  }
}
