// A bitonic sort. Short strides run in shared memory, and each long one is a dispatch.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint first_length; uint last_length; uint long_stride; };
layout(binding = 0) buffer Keys { uint keys[]; };

uint lower_of(uint pair, uint stride) { return 2 * pair - (pair & (stride - 1)); }
uvec2 ordered(uint a, uint b, bool ascends) { return ascends ? uvec2(min(a, b), max(a, b)) : uvec2(max(a, b), min(a, b)); }

#ifdef SHORT_STRIDES
shared uint tile[128];

void main() {
  uint t = gl_LocalInvocationID.x, base = 128 * gl_WorkGroupID.x;
  for (uint k = t; k < 128; k += 64)  // mutants: +1
    tile[k] = keys[base + k];
  for (uint length = first_length; length <= last_length; length *= 2) {  // mutants: result
    for (uint stride = min(length / 2, 64); stride >= 1; stride /= 2) {  // mutants: result
      barrier();  // mutants: -3 +2 +3 +4
      uint low = lower_of(t, stride);
      uvec2 pair = ordered(tile[low], tile[low + stride], ((base + low) & length) == 0);
      tile[low] = pair.x;
      tile[low + stride] = pair.y;
    }
  }
  barrier();  // mutants: -4 -3 +2
  for (uint k = t; k < 128; k += 64)  // mutants: +1
    keys[base + k] = tile[k];
}
#endif

#ifdef LONG_STRIDE
void main() {
  uint low = lower_of(gl_GlobalInvocationID.x, long_stride);
  uvec2 pair = ordered(keys[low], keys[low + long_stride], (low & last_length) == 0);
  keys[low] = pair.x;
  keys[low + long_stride] = pair.y;
}
#endif
