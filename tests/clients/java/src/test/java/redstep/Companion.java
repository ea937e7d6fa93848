package redstep;

import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import redis.clients.jedis.Jedis;

/**
 * What a lesson's Java companion sees around it. Whatever it does outside Redis is reported with
 * ECHO, so that one MONITOR log holds everything in order.
 */
public abstract class Companion {
  private static final long START = 1_700_000_000_000L;
  private static final int MOST_SLEEPS = 6;

  private static int port;
  private static int sleeps;
  private static long slept;

  protected static Jedis jedis;
  protected static Database db;

  /** Ends a companion that would loop for ever. */
  private static class Enough extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Stands in for the lesson's database. */
  protected record Database(Map<String, String> rows) {
    /** Reads a row. */
    public String get(String key) {
      jedis.echo("db get " + key);
      return rows.get(key);
    }

    /** Writes a row. */
    public void set(String key, String value) {
      jedis.echo("db set " + key + " " + value);
      rows.put(key, value);
    }
  }

  /** Hides the standard class, so that sleeping moves the server's virtual clock. */
  protected interface Thread {
    /** Returns at once. */
    static void sleep(long millis) {
      if (++sleeps > MOST_SLEEPS) {
        throw new Enough();
      }
      jedis.echo("sleep " + millis);
      jedis.sendCommand("REDSTEP"::getBytes, "ADVANCE", Long.toString(millis));
      slept += millis;
    }
  }

  /** Hides the standard class, so that the time is the lesson's. */
  protected interface System {
    PrintStream out = java.lang.System.out;

    /** The lesson's start, and all that has been slept since. */
    static long currentTimeMillis() {
      return START + slept;
    }
  }

  protected static Jedis connect() {
    return new Jedis("127.0.0.1", port, 120_000);
  }

  protected static void record(String... words) {
    jedis.echo("record " + String.join(" ", words));
  }

  /** Runs one companion against the server on this port. */
  protected static void run(int serverPort, Map<String, String> rows, Runnable companion) {
    port = serverPort;
    sleeps = 0;
    slept = 0;
    jedis = connect();
    db = new Database(new HashMap<>(rows));
    try {
      companion.run();
    } catch (Enough expected) {
      // Its Lua twin stops at the same sleep.
    }
    jedis.echo("end");
  }
}
