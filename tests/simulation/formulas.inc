// These functions of four words are written in the subset that OpenCL C and C++ share. The host's compiler gives the
// right answers, and a vendor's compiler gives a simulator code to run.
//
// The includer defines FORMULA, the integer types, `half`, AS (a bit cast) and TABLE; and HAS_DOUBLES, for a GPU that
// has them, with exact quotients and roots.

#define PUT(value) (*out++ = (ulong)(value))
// Every NaN is replaced by one canonical NaN, since its bits may differ between machines.
#define PUT_FLOAT(value) PUT(canonical_float(value))
#define PUT_DOUBLE(value) PUT(canonical_double(value))
#define PUT_HALF(value) PUT(canonical_half((half)(value)))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define WORDS(type) const type x = (type)a, y = (type)b, z = (type)c
#define FLOATS const float x = AS(float, (uint)a), y = AS(float, (uint)b), z = AS(float, (uint)c)
#define DOUBLES const double x = AS(double, a), y = AS(double, b), z = AS(double, c)
#define HALVES const half x = AS(half, (ushort)a), y = AS(half, (ushort)(b >> 16)), z = AS(half, (ushort)c)

static uint canonical_float(float x) { return x != x ? 1 : AS(uint, x); }
static ushort canonical_half(half x) { return x != x ? 1 : AS(ushort, x); }

typedef ushort Ushorts __attribute__((vector_size(4)));
typedef short Shorts __attribute__((vector_size(4)));
typedef half Halves __attribute__((vector_size(4)));
typedef uchar Bytes __attribute__((vector_size(4)));

FORMULA(integers) {
  WORDS(uint);
  PUT(x + y); PUT(x - y); PUT(77 - x); PUT(x * y); PUT(x + y + z); PUT((x << 3) + y); PUT((x + y) << 5);
  PUT((ulong)x * y >> 32); PUT((long)(int)x * (int)y >> 32); PUT((x ^ y) + z); PUT(x * 1000 + 3000);
  PUT((x & 0xffffff) * (y & 0xffffff) + z); PUT((uint)((int)(x << 8) >> 8) * (uint)((int)(y << 8) >> 8) + z);
  PUT((ulong)(x & 0xffffff) * (y & 0xffffff)); PUT((long)((int)x >> 8) * ((int)y >> 8));
  PUT((int)x < 0 ? 0 - x : x); PUT(x + y < x ? ~0U : x + y); PUT(x > y ? x - y : 0);
  PUT(MAX(MIN((long)(int)x + (int)y, 0x7fffffffL), -0x80000000L)); PUT(MAX(x, y) - MIN(x, y) + z);
}

FORMULA(bits) {
  WORDS(uint);
  PUT(x & ~y); PUT(x | ~y); PUT(~(x ^ z)); PUT(~(y & z)); PUT(~(y | z)); PUT((x & y) | z); PUT(x ^ y ^ (uint)d);
  PUT(x << (y & 31)); PUT(x >> (y & 31)); PUT((int)x >> (y & 31)); PUT(x >> 7 & 0x7ff); PUT((int)(x << 5) >> 20);
  PUT((x & z) | (y & ~z)); PUT(x << 13 | x >> 19); PUT((uint)(((ulong)x << 32 | y) >> (z & 31)));
  PUT(__builtin_popcount(x) + y); PUT(x == 0 ? 32 : __builtin_clz(x)); PUT(x == 0 ? -1 : __builtin_ctz(x));
  PUT(__builtin_bswap32(x)); PUT(__builtin_clrsb((int)x)); PUT(((1U << (y & 31)) - 1) << (z & 31));
  PUT(x | 1U << 20); PUT(y & ~(1U << 21)); PUT((x & 0xffff) | y << 16); PUT(x >> 16 | (z & 0xffff0000));
}

FORMULA(extrema) {
  WORDS(int);
  PUT(MIN(x, y)); PUT(MAX(x, z)); PUT(MIN((uint)x, (uint)y)); PUT(MAX((uint)x, (uint)z));
  PUT(MIN(MIN(y, z), (int)d)); PUT(MAX(MAX((uint)y, (uint)z), (uint)d)); PUT(MIN(MAX(x, -5), 60));
  PUT(MAX(MIN(x, (int)d), z)); PUT(MIN(MAX((uint)x, (uint)d), (uint)y)); PUT(MIN(a, b)); PUT(MAX((long)a, (long)c));
}

FORMULA(comparisons) {
  WORDS(int);
  PUT(x < y); PUT(x <= z); PUT(x == y); PUT(y != z); PUT((uint)x > (uint)y); PUT((uint)y >= (uint)z); PUT(x > -300);
  PUT((uint)x < 40000); PUT(a < b); PUT((long)a >= (long)c); PUT(a == c); PUT((short)a < (short)b);
  PUT((ushort)a >= (ushort)(c >> 16)); PUT((x & 64) != 0 ? y : z); PUT(x < y && y < z ? a : d);
  PUT((long)a > -0x12345678L); PUT(a < 0x87654321UL); PUT((uchar)(x >> 8) == (uchar)y);
}

FORMULA(longs) {
  PUT(a + b); PUT(a - c); PUT(a * b); PUT(a * (uint)c + d); PUT((long)(int)a * (int)b + c); PUT(0 - a); PUT(~a & b);
  PUT(a << (b & 63)); PUT(a >> (b & 63)); PUT((long)a >> (b & 63)); PUT(a >> 21 & 0xfffffffffUL); PUT((long)(a << 9) >> 40);
  PUT(__builtin_popcountl(a)); PUT(a == 0 ? 64 : __builtin_clzl(a)); PUT(a == 0 ? 64 : __builtin_ctzl(a));
  PUT(__builtin_bswap64(a)); PUT(a + b < a); PUT(a << 17 | a >> 47); PUT(a ^ 0xfedcba98UL); PUT((long)-0x1234567 >> (a & 63));
}

FORMULA(quotients) {
  const uint x = (uint)a, y = (uint)b >> (c & 31) | 1;
  const int divisor = (int)b >> (c & 31) & ~1 ? (int)b >> (c & 31) & ~1 : 3;
  PUT(x / y); PUT(x % y); PUT((int)x / divisor); PUT((int)x % divisor); PUT(x / 7); PUT((int)x / -19);
  PUT((ushort)a / ((ushort)b | 1)); PUT((short)a % ((short)b | 1)); PUT((uchar)a / ((uchar)d | 1));
}

FORMULA(long_quotients) {
  const ulong y = b >> (c & 63) | 1;
  const long divisor = (long)b >> (c & 63) & ~1L ? (long)b >> (c & 63) & ~1L : 3;
  PUT(a / y); PUT(d % y); PUT((long)a / divisor); PUT((long)d % divisor); PUT(a / 1000000007);
}

FORMULA(shorts) {
  const ushort x = (ushort)a, y = (ushort)(b >> 16), z = (ushort)c;
  PUT((ushort)(x + y)); PUT((ushort)(x - y)); PUT((ushort)((uint)x * y + z)); PUT((short)((uint)x * z));
  PUT((ushort)(x << (y & 15))); PUT(x >> (y & 15)); PUT((short)x >> (z & 15)); PUT(MIN(x, y)); PUT(MAX((short)x, (short)z));
  PUT(MIN(MIN((short)x, (short)y), (short)d)); PUT(MIN(x + y, 0xffff)); PUT(MAX(MIN((short)x - (short)y, 32767), -32768));
  PUT((uint)x * y + (uint)d); PUT((uint)((short)x * (short)y) + (uint)d); PUT((ushort)(x ^ y) | (uint)(ushort)(x + z) << 16);
}

FORMULA(packed_shorts) {
  const Ushorts x = AS(Ushorts, (uint)a), y = AS(Ushorts, (uint)b), z = AS(Ushorts, (uint)c);
  const Ushorts counts = y & 15, swapped = {y[1], y[0]}, ones = {1, 1}, mixed = {300, 5};
  const Shorts p = AS(Shorts, x), q = AS(Shorts, z);
  PUT(AS(uint, x + y)); PUT(AS(uint, x - swapped)); PUT(AS(uint, x * y)); PUT(AS(uint, x * z + y));
  PUT(AS(uint, x << counts)); PUT(AS(uint, x >> counts)); PUT(AS(uint, p >> AS(Shorts, counts)));
  PUT(AS(uint, x < y ? x : y)); PUT(AS(uint, p > q ? p : q)); PUT(AS(uint, z - ones)); PUT(AS(uint, z + mixed));
}

FORMULA(bytes) {
  const Bytes x = AS(Bytes, (uint)a), y = AS(Bytes, (uint)b), mixed = {x[2], y[0], x[1], y[3]};
  PUT(AS(uint, x + y)); PUT(AS(uint, x * y)); PUT(AS(uint, mixed)); PUT(AS(uint, x >> (y & 7)));
  PUT((signed char)x[1] + (signed char)y[2]); PUT(x[3] * (uint)c); PUT_FLOAT((float)x[1]); PUT_FLOAT((float)y[3]);
  PUT(x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3] + (uint)d); PUT(MAX(x[2], y[1]));
}

FORMULA(floats) {
  FLOATS;
  PUT_FLOAT(x + y); PUT_FLOAT(x - z); PUT_FLOAT(x * y); PUT_FLOAT(__builtin_fmaf(x, y, z)); PUT_FLOAT(2.5f - x);
  PUT_FLOAT(__builtin_fmaf(x, 3.7f, z)); PUT_FLOAT(__builtin_fmaf(x, y, 9.1f)); PUT_FLOAT(-__builtin_fabsf(x) * z);
  PUT_FLOAT(__builtin_floorf(x)); PUT_FLOAT(__builtin_ceilf(x)); PUT_FLOAT(__builtin_truncf(y)); PUT_FLOAT(__builtin_rintf(y));
  PUT_FLOAT(__builtin_roundf(z)); PUT_FLOAT(__builtin_ldexpf(x, (signed char)d)); PUT_FLOAT(__builtin_copysignf(x, y));
  const float p = x + 1.5f, q = y + 1.5f, r = z + 1.5f;  // quiet, and not -0
  PUT_FLOAT(__builtin_fminf(p, q)); PUT_FLOAT(__builtin_fmaxf(__builtin_fmaxf(p, r), q));
  PUT_FLOAT(__builtin_fminf(__builtin_fmaxf(q, 0.0f), 1.0f)); PUT_FLOAT(__builtin_fminf(__builtin_fmaxf(r, -2.0f), 4.0f));
}

FORMULA(float_tests) {
  FLOATS;
  PUT(x < y); PUT(x == z); PUT(x >= y); PUT(y != z); PUT(!(x > z)); PUT(!(y <= z)); PUT(x < z || x > z);
  PUT(__builtin_isunordered(x, y)); PUT(__builtin_isinf(x) != 0); PUT(__builtin_isnormal(y)); PUT(__builtin_isfinite(z));
  PUT(AS(half, (ushort)a) <= AS(half, (ushort)b)); PUT_FLOAT(x > 0 ? -y : __builtin_fabsf(z));
}

FORMULA(halves) {
  HALVES;
  PUT_HALF(x + y); PUT_HALF(x - z); PUT_HALF(x * y); PUT_HALF(-y * (half)3.25f);
  PUT_HALF(__builtin_floorf((float)x)); PUT_HALF(__builtin_rintf((float)y));
  PUT_FLOAT(__builtin_fmaf((float)x, -(float)y, AS(float, (uint)d))); PUT_HALF(__builtin_fmaf((float)z, AS(float, (uint)d), (float)y));
  const Halves p = AS(Halves, (uint)a), q = AS(Halves, (uint)d), swapped = {q[1], q[0]}, twos = {(half)2, (half)2};
  const Halves sum = p - swapped, product = p * q, scaled = q + twos;
  PUT_HALF(sum[0]); PUT_HALF(sum[1]); PUT_HALF(product[0]); PUT_HALF(product[1]); PUT_HALF(scaled[0]); PUT_HALF(scaled[1]);
}

FORMULA(conversions) {
  const float x = AS(float, (uint)a);
  const half z = AS(half, (ushort)c);
  PUT_FLOAT((float)(int)d); PUT_FLOAT((float)(uint)d); PUT_FLOAT((float)d); PUT_FLOAT((float)(long)d);
  PUT_HALF((short)d); PUT_HALF((ushort)d); PUT_HALF(x); PUT_FLOAT((float)z);
  PUT(__builtin_fabsf(x) < 2e9f ? (int)x : 0); PUT(x >= 0 && x < 4e9f ? (uint)x : 0); PUT(__builtin_fabsf(x) < 9e18f ? (long)x : 0);
  PUT(z > (half)-30000 && z < (half)30000 ? (short)z : 0);
}

FORMULA(loops) {
  uint n = (uint)a % 1000 + 1, steps = 0;
  for (; n != 1; ++steps) n = n % 2 != 0 ? 3 * n + 1 : n / 2;
  PUT(steps);
  ulong sum = d;
  for (uint i = 0; i < (b & 15); ++i) {
    if ((c >> i & 3) == 0) continue;
    for (uint j = 0; j <= i; ++j) {
      sum = sum * 31 + j;
      if (sum % 16 == 5) break;
    }
    if (sum % 32 == 7) return;
  }
  PUT(sum);
}

FORMULA(switches) {
  uint state = (uint)a;
  for (uint i = 0; i < 6; ++i) {
    switch ((state ^ (uint)(b >> 4 * i)) % 7) {
      case 0: state += (uint)c; break;
      case 1: state *= 5; break;
      case 3: state = state / ((uint)d | 1) + i; break;
      case 4: PUT(state); break;
      default: state ^= state >> 3;
    }
  }
  PUT(state);
}

FORMULA(private_arrays) {
  uint words[70];
  volatile short halves[37];
  volatile uchar bytes[90];
  ulong longs[40];
  for (uint i = 0; i < 70; ++i) words[i] = (uint)a * i;
  for (uint i = 0; i < 37; ++i) halves[i] = (short)(b >> i);
  for (uint i = 0; i < 90; ++i) bytes[i] = (uchar)(c + i);
  for (uint i = 0; i < 40; ++i) longs[i] = d << i;
  for (uint i = 0; i < (a & 7); ++i) {
    words[(b >> i) % 70] += bytes[(c >> i) % 90];
    bytes[(d >> i) % 90] = (uchar)i;
    longs[(d >> i) % 40] -= halves[(a >> i) % 37];
  }
  PUT(words[b % 70]); PUT(halves[a % 37]); PUT((signed char)bytes[c % 90]); PUT(longs[d % 40]); PUT(words[69]);
}

FORMULA(indexed_registers) {
  typedef uint Sixteen __attribute__((vector_size(64)));
  Sixteen values = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
  values = values * (uint)a;
  values[b % 16] = (uint)d;
  PUT(values[c % 16]); PUT(values[7]);
}

TABLE uint kPrimes[12] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
TABLE short kSteps[7] = {-300, 20, -1, 7000, 5, -32768, 99};

FORMULA(tables) {
  PUT(kPrimes[a % 12]); PUT(kSteps[b % 7]);
}

#ifdef HAS_DOUBLES
static ulong canonical_double(double x) { return x != x ? 1 : AS(ulong, x); }

FORMULA(float_quotients) {
  FLOATS;
  const float tiny = AS(float, (uint)d & 0x83ffffff), huge = AS(float, (uint)(d >> 32) | 0x7c000000);
  PUT_FLOAT(x / y); PUT_FLOAT(z / x); PUT_FLOAT(tiny / y); PUT_FLOAT(x / tiny); PUT_FLOAT(huge / z); PUT_FLOAT(y / huge);
  PUT_FLOAT(tiny / (float)(uchar)a); PUT_FLOAT(1 / z); PUT_FLOAT(__builtin_sqrtf(x)); PUT_FLOAT(__builtin_sqrtf(tiny));
  PUT_HALF(AS(half, (ushort)a) / AS(half, (ushort)c));
}

FORMULA(doubles) {
  DOUBLES;
  PUT_DOUBLE(x + y); PUT_DOUBLE(x - z); PUT_DOUBLE(x * y); PUT_DOUBLE(__builtin_fma(x, -y, z)); PUT_DOUBLE(x * 1234.5);
  PUT_DOUBLE(__builtin_floor(x)); PUT_DOUBLE(__builtin_ceil(x)); PUT_DOUBLE(__builtin_trunc(y)); PUT_DOUBLE(__builtin_rint(y));
  PUT_DOUBLE(__builtin_ldexp(z, (short)d >> 4)); PUT_DOUBLE(__builtin_fmin(x + 1.5, y + 1.5)); PUT_DOUBLE(__builtin_fabs(z) + 0.1);
  int exponent = 0;
  PUT_DOUBLE(__builtin_frexp(x, &exponent)); PUT(__builtin_isfinite(x) ? exponent : 0);
}

FORMULA(double_quotients) {
  DOUBLES;
  const double tiny = AS(double, d & 0x807fffffffffffffUL), huge = AS(double, d | 0x7f80000000000000UL);
  PUT_DOUBLE(x / y); PUT_DOUBLE(z / x); PUT_DOUBLE(tiny / y); PUT_DOUBLE(x / tiny); PUT_DOUBLE(huge / z); PUT_DOUBLE(y / huge);
  PUT_DOUBLE(tiny / (double)(uchar)a); PUT_DOUBLE(__builtin_sqrt(x)); PUT_DOUBLE(__builtin_sqrt(tiny));
}

TABLE double kWeights[5] = {0.1, -2.5, 1e300, 3.0, 7e-310};

FORMULA(double_conversions) {
  DOUBLES;
  PUT_DOUBLE((double)(int)d); PUT_DOUBLE((double)(uint)d); PUT_DOUBLE((double)d); PUT_DOUBLE((double)(long)d);
  PUT(__builtin_fabs(y) < 2e9 ? (int)y : 0); PUT(y >= 0 && y < 1e19 ? (ulong)y : 0);
  PUT_HALF(y); PUT_FLOAT((float)y); PUT_DOUBLE(AS(float, (uint)a)); PUT_DOUBLE(kWeights[c % 5] * kPrimes[d % 12]);
  PUT(__builtin_isnormal(z)); PUT(z < x); PUT(__builtin_fabs(z) >= 1e10);
}
#endif
