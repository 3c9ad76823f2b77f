#include "timer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 15, COLD_CALLS = 200 };

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int rising(const void* a, const void* b) {
  const double x = *(const double*)a, y = *(const double*)b;
  return (x > y) - (x < y);
}

void time_warm(work call, void* state, long calls) {
  double times[SAMPLES];
  size_t n = 0;
  for (const double first = now(); n < SAMPLES && (n < 3 || now() - first < 0.5); n++) {
    const double start = now();
    double done = 0;
    for (; now() - start < 0.01; done += ROWS) {
      for (long i = 0; i < calls; i++) call(state, i);
    }
    times[n] = (now() - start) / done;
  }
  qsort(times, n, sizeof *times, rising);
  printf("%g 0\n", times[n / 2]);
}

void time_cold(work call, void* state, size_t flush) {
  double times[COLD_CALLS];
  void* const block = calloc(flush, 1);
  volatile char* const memory = block;
  if (!block) abort();
  for (long n = 0; n < COLD_CALLS; n++) {
    for (size_t i = 0; i < flush; i += CACHE_LINE) memory[i] = (char)(memory[i] + 1);
    now();
    const double start = now();
    call(state, n % ROWS);
    times[n] = now() - start;
  }
  free(block);
  qsort(times, COLD_CALLS, sizeof *times, rising);
  printf("%g %g\n", times[COLD_CALLS / 2], times[COLD_CALLS * 99 / 100 - 1]);
}
