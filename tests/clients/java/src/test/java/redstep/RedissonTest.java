package redstep;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

// Redisson has deprecated the two queues that tutorials teach.
@SuppressWarnings("deprecation")
class RedissonTest extends ServerTest {
  private static final long LEASE_MILLIS = 6000;
  private static RedissonClient redisson;

  @BeforeAll
  static void connect() {
    var config = new Config().setLockWatchdogTimeout(LEASE_MILLIS);
    config.useSingleServer().setAddress("redis://" + HOST + ":" + PORT).setTimeout(60_000);
    redisson = Redisson.create(config);
  }

  @AfterAll
  static void disconnect() {
    redisson.shutdown();
  }

  @Test
  void fullQueueHoldsUpItsProducerUntilThereIsRoom() throws Exception {
    var queue = redisson.<String>getBoundedBlockingQueue("queue");
    assertTrue(queue.trySetCapacity(2));
    assertTrue(queue.offer("a") && queue.offer("b"));
    assertFalse(queue.offer("c"));

    var producer = queue.putAsync("c");
    await(() -> !control.pubsubChannels().isEmpty());
    assertFalse(producer.isDone());
    assertEquals("a", queue.take());
    producer.get();
    assertEquals(List.of("b", "c"), queue.readAll());
  }

  @Test
  void watchdogRenewsLockAndReleaseWakesWaiter() throws Exception {
    var lock = redisson.getLock("lock");
    lock.lock();
    lock.lock();
    assertEquals(2, lock.getHoldCount());
    long firstExpiry = control.pexpireTime("lock");
    await(() -> control.pexpireTime("lock") > firstExpiry);

    long otherThread = -2;
    assertFalse(lock.tryLockAsync(otherThread).get());
    final var waiter = lock.lockAsync(otherThread);
    lock.unlock();
    lock.unlock();
    waiter.get();
    assertTrue(lock.isHeldByThread(otherThread));
    lock.unlockAsync(otherThread).get();
    assertFalse(lock.isLocked());
  }

  @Test
  void lockWithLeaseIsLostWhenTheServersClockPassesIt() {
    var lock = redisson.getLock("leased");
    lock.lock(1, HOURS);
    redstep("ADVANCE", "3600001");
    assertFalse(lock.isHeldByCurrentThread());
  }

  @Test
  void rateLimiterGivesOnlyItsPermits() {
    var limiter = redisson.getRateLimiter("limiter");
    assertTrue(limiter.trySetRate(RateType.OVERALL, 3, Duration.ofHours(1)));
    assertTrue(limiter.tryAcquire(2));
    assertFalse(limiter.tryAcquire(2));
    assertEquals(1, limiter.availablePermits());

    limiter.setRate(RateType.OVERALL, 1, Duration.ofMillis(100));
    limiter.acquire();
    assertTrue(limiter.tryAcquire(Duration.ofMinutes(1)));
  }

  @Test
  void delayedQueueHandsOverOnlyWhatIsDue() throws Exception {
    var orders = redisson.<String>getBlockingQueue("orders");
    var delayed = redisson.getDelayedQueue(orders);
    delayed.offer("later", 1, HOURS);
    delayed.offer("soon", 100, MILLISECONDS);
    assertEquals("soon", orders.take());
    assertNull(orders.poll());
    assertEquals(List.of("later"), delayed.readAll());
    delayed.destroy();
  }
}
