// Each kernel's definition, as one would write it in C and leave it to the compiler.
#include <stdint.h>

#define IN const float* restrict
#define OUT float* restrict
#define EACH for (long i = 0; i < n; i++)
// Clang would add a faster loop for a step of 1, and that would be the one modelled.
#define STRIDED(step) __builtin_assume(step > 1)
#define MIN __builtin_fminf
#define MAX __builtin_fmaxf
#define ABS __builtin_fabsf

typedef union {
  float f;
  uint32_t u;
  int32_t i;
} bits;

void product(OUT c, IN a, IN b, long rows, long depth, long n) {
  for (long r = 0; r < rows; r++) {
    for (long k = 0; k < depth; k++) {
      EACH c[r * n + i] += a[r * depth + k] * b[k * n + i];
    }
  }
}

void wide_axpy(double* restrict y, const double* restrict x, double a, long n) { EACH y[i] += a * x[i]; }

void downdate(double* restrict row, const double* restrict v, const double* restrict w, double x, double y, long n) {
  EACH row[i] = row[i] - x * w[i] - y * v[i];
}

float decay(OUT row, IN ratios, long n) {
  float sum = 0;
  EACH sum += row[i] = row[i] * ratios[i] + 1e-20f;
  return sum;
}

void layer(OUT y, IN w, IN x, long out, long n) {
  for (long j = 0; j < out; j++) {
    float sum = 0;
    EACH sum += w[j * n + i] * x[i];
    y[j] = sum;
  }
}

int32_t int8_dot(const int8_t* restrict w, const int8_t* restrict x, long n) {
  int32_t sum = 0;
  EACH sum += w[i] * x[i];
  return sum;
}

float int8_range(IN x, long n) {
  float most = 0;
  EACH most = MAX(most, ABS(x[i]));
  return most;
}

void int8_round(int8_t* restrict q, IN x, float scale, long n) { EACH q[i] = (int8_t)__builtin_rintf(x[i] * scale); }

float dot(IN x, IN y, long n) {
  float sum = 0;
  EACH sum += x[i] * y[i];
  return sum;
}

double precise_dot(IN x, IN y, long n) {
  double sum = 0;
  EACH sum += (double)x[i] * y[i];
  return sum;
}

float dot_about(IN taps, IN x, float centre, long n) {
  float sum = 0;
  EACH sum += taps[i] * (x[i] - centre);
  return sum;
}

float sum_about(IN x, float centre, long n) {
  float sum = 0;
  EACH sum += x[i] - centre;
  return sum;
}

void axpy(OUT y, IN x, float a, long n) { EACH y[i] += a * x[i]; }
void leak(OUT x, float slope, long n) { EACH x[i] = MAX(x[i], slope * x[i]); }
void leak_slope(OUT delta, IN y, float slope, long n) { EACH delta[i] *= y[i] > 0 ? 1 : slope; }
void bell_slope(OUT delta, IN y, float low, long n) { EACH delta[i] *= (y[i] - low) * (1 - y[i]); }
void squash(OUT e, float height, long n) { EACH e[i] = height / (1 + e[i]) + (1 - height); }
void rescale(OUT y, IN x, float shift, float scale, long n) { EACH y[i] = (x[i] - shift) * scale; }
void standardize(OUT y, IN x, IN shift, IN scale, long n) { EACH y[i] = (x[i] - shift[i]) * scale[i]; }
void multiply(OUT z, IN x, IN y, long n) { EACH z[i] = x[i] * y[i]; }

// The C library's expf and logf would be calls, and far slower than these.
static inline float exp_within(float x) {
  const float whole = __builtin_rintf(x * 1.442695f), r = x - whole * 0.6931472f;
  const bits power = {.i = ((int32_t)whole + 127) << 23};
  return (((((0.00831253f * r + 0.04189012f) * r + 0.16667114f) * r + 0.49999231f) * r + 1) * r + 1) * power.f;
}

void exponential(OUT y, IN x, long n) { EACH y[i] = x[i] < -87 ? 0 : exp_within(MIN(x[i], 88)); }
void gaussian(OUT y, IN x, float shift, long n) { EACH y[i] = exp_within(MAX(MIN(x[i] + shift, 0), -50)); }

void logarithm(OUT y, IN x, long n) {
  EACH {
    bits m = {.f = MIN(MAX(x[i], 0x1p-126f), 0x1.fffffep127f)};
    const int32_t whole = (m.i - 0x3f3504f3) >> 23;
    m.u -= (uint32_t)whole << 23;
    const float s = (m.f - 1) / (m.f + 1), q = s * s;
    y[i] = (float)whole * 0.6931472f + s * (((2.f / 7 * q + 2.f / 5) * q + 2.f / 3) * q + 2);
  }
}

static inline float flush(float x, float tiny) { return ABS(x) > tiny ? x : 0; }

void momentum(OUT w, IN g, OUT v, float rate, float keep, float l2, long n) {
  EACH {
    v[i] = flush(keep * v[i] + g[i] + l2 * w[i], 1e-25f);
    w[i] = flush(w[i] - rate * v[i], 1e-18f);
  }
}

void adam(OUT w, IN gradient, OUT mean, OUT square, float rate, float epsilon, float b1, float b2, float l2, long n) {
  EACH {
    const float g = gradient[i] + l2 * w[i];
    mean[i] = flush(b1 * mean[i] + (1 - b1) * g, 1e-25f);
    square[i] = b2 * square[i] + 1e-30f + (1 - b2) * g * g;
    w[i] = flush(w[i] - rate * mean[i] / (__builtin_sqrtf(square[i]) + epsilon), 1e-18f);
  }
}

void extremes(OUT result, IN x, long n) {
  float low = x[0], high = x[0];
  EACH low = MIN(low, x[i]), high = MAX(high, x[i]);
  result[0] = low, result[1] = high;
}

void survey(OUT result, IN x, long n) {
  float low = x[0], high = x[0], sum = 0, squares = 0, steps = 0, bends = 0, largest = 0, moves = 0;
  EACH {
    const float v = x[i + 2], step = ABS(v - x[i + 1]);
    low = MIN(low, v), high = MAX(high, v), largest = MAX(largest, step);
    sum += v - x[0], squares += (v - x[0]) * (v - x[0]);
    steps += step, bends += ABS(v - 2 * x[i + 1] + x[i]), moves += step > 0 ? 1.f : 0.f;
  }
  result[0] = low, result[1] = high, result[2] = sum, result[3] = squares;
  result[4] = steps, result[5] = bends, result[6] = largest, result[7] = moves;
}

void difference(OUT result, OUT d, IN x, IN y, long n) {
  float size = 0, square = 0, cube = 0, fourth = 0;
  EACH {
    const float v = x[i] - y[i], q = v * v;
    d[i] = v, size += ABS(v), square += q, cube += q * v, fourth += q * q;
  }
  result[0] = size, result[1] = square, result[2] = cube, result[3] = fourth;
}

void lattice(OUT result, OUT f, OUT b, float k, long n) {
  float cross = 0, energy = 0;
  EACH {
    const float forward = f[i + 1] - k * b[i + 1], backward = b[i] - k * f[i];
    f[i] = forward, b[i] = backward;
    cross += forward * backward, energy += forward * forward + backward * backward;
  }
  result[0] = cross, result[1] = energy;
}

// One section, across the channels of a frame.
void section(double* restrict v, double* restrict z1, double* restrict z2, const double* restrict s, long n) {
  EACH {
    const double y = v[i] + z1[i];
    z1[i] = s[0] * v[i] + z2[i] + s[1] * y;
    z2[i] = v[i] + 1e-100 + s[2] * y;
    v[i] = y;
  }
}

long smo_step(OUT g, IN rise, IN up, IN down, float size, long n) {
  long best = 0;
  float top = -1e30f;
  EACH {
    g[i] += size * (down[i] - up[i]);
    if (g[i] + rise[i] > top) best = i, top = g[i] + rise[i];
  }
  return best;
}

long smo_partner(OUT breach, IN g, IN fall, IN k, float top, long n) {
  long best = 0;
  float most = 0, widest = 0;
  EACH {
    const float gap = MAX(top - g[i] + fall[i], 0), gain = gap * gap / MAX(1 - k[i], 1e-7f);
    widest = MAX(widest, gap);
    if (gain > most) best = i, most = gain;
  }
  *breach = widest;
  return best;
}

// One signal of 24-bit samples, into frames.
void unpack(OUT values, int32_t* restrict counts, const uint8_t* restrict data, double step, double zero, long channels, long n) {
  STRIDED(channels);
  EACH {
    uint32_t word;
    __builtin_memcpy(&word, data + 3 * i, 4);
    counts[i * channels] = (int32_t)(word << 8) >> 8;
    values[i * channels] = (float)(counts[i * channels] * step + zero);
  }
}

void transpose(OUT y, IN x, long rows, long n) {
  STRIDED(rows);
  for (long r = 0; r < rows; r++) {
    EACH y[r * n + i] = x[i * rows + r];
  }
}
