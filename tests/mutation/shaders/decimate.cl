// Filters a signal from a window with a halo on each side, and then keeps every other sample.
#define RADIUS 3

kernel void filter(global const float* signal, constant float* taps, global float* smooth, int n) {
  local float window[64 + 2 * RADIUS];
  int t = get_local_id(0), i = get_global_id(0);
  window[RADIUS + t] = i < n ? signal[i] : 0;  // mutants: +0
  if (t < RADIUS) {  // mutants: +2
    window[t] = i - RADIUS > -1 ? signal[i - RADIUS] : 0;  // mutants: +0
    window[RADIUS + 64 + t] = i + 64 < n ? signal[i + 64] : 0;  // mutants: +0
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -5 -3 -2 +3
  float sum = 0;
  for (int k = 0; k < 2 * RADIUS + 1; ++k)  // mutants: +1
    sum += taps[k] * window[t + k];
  if (i < n)  // mutants: +1
    smooth[i] = sum;
}

kernel void keep_even(global const float* smooth, global float* kept, int n) {
  int i = get_global_id(0);
  if (2 * i < n)  // mutants: +1
    kept[i] = smooth[2 * i];
}
