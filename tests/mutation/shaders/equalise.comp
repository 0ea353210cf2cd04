// Equalises a histogram: counts the levels in shared memory, sums the counts, and maps each pixel.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; };
const uint kLevels = 96;

#ifdef COUNT
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) buffer Histogram { uint histogram[]; };
shared uint bins[kLevels];

void main() {
  uint t = gl_LocalInvocationID.x;
  for (uint k = t; k < kLevels; k += 64)  // mutants: +1
    bins[k] = 0;
  barrier();  // mutants: -1 +3
  for (uint i = gl_GlobalInvocationID.x; i < n; i += 64 * gl_NumWorkGroups.x) {  // mutants: +1
    uint level = min(pixels[i], kLevels - 1);  // mutants: +1
    atomicAdd(bins[level], 1);
  }
  barrier();  // mutants: -2 +2
  for (uint k = t; k < kLevels; k += 64)  // mutants: +1
    atomicAdd(histogram[k], bins[k]);
}
#endif

#ifdef ACCUMULATE
layout(binding = 0) readonly buffer Histogram { uint histogram[]; };
layout(binding = 1) writeonly buffer Table { uint table[]; };

void main() {
  uint level = gl_GlobalInvocationID.x, sum = 0;
  if (level >= kLevels) return;  // mutants: +2 +3
  for (uint k = 0; k <= level; ++k)  // mutants: result
    sum += histogram[k];
  table[level] = sum * 255 / n;
}
#endif

#ifdef MAP
layout(binding = 0) buffer Pixels { uint pixels[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < n)  // mutants: +1
    pixels[i] = table[min(pixels[i], kLevels - 1)];  // mutants: +0
}
#endif
