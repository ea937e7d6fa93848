// Package clients runs go-redis against `redstep serve --clock virtual`.
package clients

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// onBothProtocols runs a test on an empty server, in RESP2 and in RESP3.
func onBothProtocols(t *testing.T, test func(*testing.T, *redis.Client)) {
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
			address := "127.0.0.1:" + os.Getenv("REDSTEP_PORT")
			client := redis.NewClient(&redis.Options{Addr: address, Protocol: protocol, ReadTimeout: time.Minute})
			defer client.Close()
			expect(t, client.FlushAll(t.Context()), "OK")
			test(t, client)
		})
	}
}

func expect[T any](t *testing.T, command interface{ Result() (T, error) }, want T) {
	t.Helper()
	if got, err := command.Result(); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v and error %v, want %v", got, err, want)
	}
}

func TestRepliesOfEachShape(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		expect(t, client.HSet(ctx, "user", "name", "小明"), 1)
		expect(t, client.HGetAll(ctx, "user"), map[string]string{"name": "小明"})
		scores := []redis.Z{{Score: 1.5, Member: "a"}, {Score: 2, Member: "b"}}
		expect(t, client.ZAdd(ctx, "board", scores...), 2)
		expect(t, client.ZRangeWithScores(ctx, "board", 0, -1), scores)
		expect(t, client.XAdd(ctx, &redis.XAddArgs{Stream: "s", ID: "1-1", Values: []string{"k", "v"}}), "1-1")
		if info, err := client.XInfoStream(ctx, "s").Result(); err != nil || info.Length != 1 {
			t.Fatal(info, err)
		}
		if commands, err := client.Command(ctx).Result(); err != nil || !commands["get"].ReadOnly {
			t.Fatal(err)
		}
		if info, err := client.ClientInfo(ctx).Result(); err != nil || info.User != "default" {
			t.Fatal(info, err)
		}
	})
}

func TestScriptsAndTransactions(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		add := redis.NewScript("return redis.call('incrby', KEYS[1], ARGV[1])")
		expect[any](t, add.Run(ctx, client, []string{"stock"}, 5), int64(5))
		err := client.Watch(ctx, func(tx *redis.Tx) error {
			expect(t, client.Decr(ctx, "stock"), 4)
			_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Decr(ctx, "stock").Err() })
			return err
		}, "stock")
		if !errors.Is(err, redis.TxFailedErr) {
			t.Fatal(err)
		}
	})
}

func TestSubscriberGetsMessages(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		subscription := client.PSubscribe(ctx, "news.*")
		defer subscription.Close()
		if _, err := subscription.Receive(ctx); err != nil {
			t.Fatal(err)
		}
		expect(t, client.Publish(ctx, "news.today", "hello"), 1)
		if message, err := subscription.ReceiveMessage(ctx); err != nil || message.Payload != "hello" {
			t.Fatal(message, err)
		}
	})
}

func TestVirtualClock(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		expect(t, client.Set(ctx, "session", "x", time.Hour), "OK")
		expect[any](t, client.Do(ctx, "REDSTEP", "ADVANCE", 3_599_999), "OK")
		expect(t, client.PTTL(ctx, "session"), time.Millisecond)
		expect[any](t, client.Do(ctx, "REDSTEP", "ADVANCE", 2), "OK")
		expect(t, client.Exists(ctx, "session"), 0)
	})
}

func TestRetryAfterALostReplyCountsTwice(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, client *redis.Client) {
		expect[any](t, client.Do(t.Context(), "REDSTEP", "DROP", "AFTER", "incr"), "OK")
		expect(t, client.Incr(t.Context(), "paid"), 2)
	})
}
