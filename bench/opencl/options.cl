// Prices call options by the Black-Scholes formula, which needs exp, log, sqrt and division.
float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
               (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  return d > 0.0f ? 1.0f - tail : tail;
}

__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void options(global float* result, global const float* spot, global const float* years) {
  size_t i = get_global_id(0);
  float s = 50.0f + 100.0f * spot[i], t = 0.25f + years[i], spread = 0.3f * sqrt(t);
  float d = (log(s / 100.0f) + 0.065f * t) / spread;
  result[i] = s * normal(d) - 100.0f * exp(-0.02f * t) * normal(d - spread);
}
