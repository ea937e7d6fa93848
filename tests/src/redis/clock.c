/* Preloaded into redis-server, so that its wall clock moves only when a test moves it. The file
 * named by REDSTEP_CLOCK holds the time in Unix milliseconds. The monotonic clock stays real. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/select.h> /* for timeval; C libraries disagree on the prototype in sys/time.h */
#include <time.h>

static uint64_t milliseconds(void) {
    static const volatile uint64_t *shared;
    if (!shared) {
        shared = mmap(NULL, sizeof *shared, PROT_READ, MAP_SHARED, open(getenv("REDSTEP_CLOCK"), O_RDONLY), 0);
        if (shared == MAP_FAILED) abort();
    }
    return *shared;
}

int gettimeofday(struct timeval *restrict out, void *restrict zone) {
    (void)zone;
    uint64_t now = milliseconds();
    *out = (struct timeval){.tv_sec = now / 1000, .tv_usec = now % 1000 * 1000};
    return 0;
}

time_t time(time_t *out) {
    time_t now = milliseconds() / 1000;
    if (out) *out = now;
    return now;
}
