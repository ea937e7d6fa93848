package redstep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;

class SpringTest extends ServerTest {
  private static final LettuceConnectionFactory FACTORY = new LettuceConnectionFactory(HOST, PORT);
  private final StringRedisTemplate redis = new StringRedisTemplate(FACTORY);

  @BeforeAll
  static void connect() {
    FACTORY.afterPropertiesSet();
  }

  @AfterAll
  static void disconnect() {
    FACTORY.destroy();
  }

  @Test
  void scriptRunsAgainAfterTheServerHasForgottenIt() {
    var buy = RedisScript.of("""
        if tonumber(redis.call('get', KEYS[1])) < 1 then return false end
        return redis.call('decr', KEYS[1]) >= 0
        """, Boolean.class);
    redis.opsForValue().set("stock", "1");
    assertTrue(redis.execute(buy, List.of("stock")));
    control.scriptFlush();
    assertFalse(redis.execute(buy, List.of("stock")));
  }

  @Test
  void patternListenerHearsExpiriesAndSubscribesAgainAfterDrop() throws Exception {
    var heard = new LinkedBlockingQueue<String>();
    var container = new RedisMessageListenerContainer();
    container.setConnectionFactory(FACTORY);
    container.addMessageListener((message, pattern) -> heard.add(message.toString()),
        new PatternTopic("__keyevent@*__:expired"));
    container.afterPropertiesSet();
    container.start();
    try {
      control.configSet("notify-keyspace-events", "Ex");
      for (var order : List.of("order:1", "order:2")) {
        await(() -> control.pubsubNumPat() == 1);
        redis.opsForValue().set(order, "unpaid", Duration.ofMinutes(30));
        redstep("ADVANCE", "1800001");
        assertEquals(order, heard.take());
        redstep("DROP");
      }
      await(() -> control.pubsubNumPat() == 1);
    } finally {
      container.destroy();
    }
  }

  @Test
  void templateWorksWithEachType() {
    assertTrue(redis.opsForValue().setIfAbsent("lock", "token", Duration.ofMinutes(1)));
    redis.opsForHash().put("user", "name", "小明");
    assertEquals("小明", redis.opsForHash().get("user", "name"));
    redis.opsForZSet().incrementScore("board", "a", 1.5);
    assertEquals(1.5, redis.opsForZSet().score("board", "a"));
    redis.opsForHyperLogLog().add("visitors", "a", "b", "a");
    assertEquals(2, redis.opsForHyperLogLog().size("visitors"));
    redis.opsForList().rightPush("queue", "job");
    assertEquals("job", redis.opsForList().leftPop("queue", Duration.ofMinutes(1)));
  }
}
