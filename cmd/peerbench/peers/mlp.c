// mlp FLUSH times a ReLU network written as plain loops of fixed sizes, and prints its
// probabilities for each row. FLUSH is 0 for warm caches. The compiler is given WIDTHS, a list of
// the inputs and each layer's outputs, and BY_INPUT, which is 1 to store the weights with
// a row for each input, where the usual way has one for each output.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "timer.h"

static const int widths[] = {WIDTHS, 0, 0, 0};
enum { LAYERS = sizeof widths / sizeof *widths - 4, MOST_LAYERS = 4, WIDEST = 1024 };

static _Alignas(CACHE_LINE) float weights[MOST_LAYERS][WIDEST * WIDEST / 4], bias[MOST_LAYERS][WIDEST];
static _Alignas(CACHE_LINE) float rows[ROWS * WIDEST], values[MOST_LAYERS][WIDEST];

static inline __attribute__((always_inline)) void layer(const int n, const float* restrict x) {
  const int in = widths[n], out = widths[n + 1];
  const float* restrict w = weights[n];
  float* restrict y = values[n];
#if BY_INPUT
  for (int j = 0; j < out; j++) y[j] = bias[n][j];
  for (int k = 0; k < in; k++) {
    for (int j = 0; j < out; j++) y[j] += w[k * out + j] * x[k];
  }
#else
  for (int j = 0; j < out; j++) {
    float sum = bias[n][j];
    for (int k = 0; k < in; k++) sum += w[j * in + k] * x[k];
    y[j] = sum;
  }
#endif
  for (int j = 0; j < out && n < LAYERS - 1; j++) y[j] = y[j] > 0 ? y[j] : 0;
}

static __attribute__((noinline)) void classify(void* x, long row) {
  layer(0, (const float*)x + row * widths[0]);
  if (LAYERS > 1) layer(1, values[0]);
  if (LAYERS > 2) layer(2, values[1]);
  if (LAYERS > 3) layer(3, values[2]);
  float *p = values[LAYERS - 1], top = p[0], total = 0;
  for (int j = 1; j < widths[LAYERS]; j++) top = fmaxf(top, p[j]);
  for (int j = 0; j < widths[LAYERS]; j++) total += p[j] = expf(p[j] - top);
  for (int j = 0; j < widths[LAYERS]; j++) p[j] /= total;
}

static void fill(float* dst, int count) {
  if (fread(dst, sizeof *dst, (size_t)count, stdin) != (size_t)count) exit(1);
}

// Standard input holds the rows, and then each layer's weights and biases.
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  fill(rows, ROWS * widths[0]);
  for (int n = 0; n < LAYERS; n++) {
    fill(weights[n], widths[n] * widths[n + 1]);
    fill(bias[n], widths[n + 1]);
  }
  const size_t flush = strtoul(argv[1], NULL, 10);
  if (flush > 0) {
    time_cold(classify, rows, flush);
  } else {
    time_warm(classify, rows, ROWS);
  }
  for (int row = 0; row < ROWS; row++) {
    classify(rows, row);
    for (int j = 0; j < widths[LAYERS]; j++) printf("%g ", (double)values[LAYERS - 1][j]);
  }
}
