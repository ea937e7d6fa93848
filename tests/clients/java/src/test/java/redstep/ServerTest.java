package redstep;

import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

/** A test against `redstep serve`. It starts with no keys. */
@Timeout(120)
abstract class ServerTest {
  static final String HOST = "127.0.0.1";
  static final int PORT = Integer.parseInt(System.getenv("REDSTEP_PORT"));

  /** A connection apart from the library that is under test. */
  final Jedis control = new Jedis(HOST, PORT, 120_000);

  @BeforeEach
  void emptyServer() {
    control.flushAll();
  }

  @AfterEach
  void closeControl() {
    control.close();
  }

  void redstep(String... words) {
    control.sendCommand("REDSTEP"::getBytes, words);
  }

  static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
