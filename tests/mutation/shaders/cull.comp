// Appends the indices of the visible objects to a list, and then shades them with an indirect dispatch.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint n; };

#ifdef APPEND
layout(binding = 0) readonly buffer Depths { uint depths[]; };
layout(binding = 1) writeonly buffer Visible { uint visible[]; };
layout(binding = 2) buffer Count { uint count; };
shared uint taken;
shared uint first;

void main() {
  uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x, slot = 0;
  if (t == 0) taken = 0;
  barrier();  // mutants: -1 +2
  bool is_visible = i < n && depths[i] % 3 != 0;  // mutants: +0
  if (is_visible) slot = atomicAdd(taken, 1);
  barrier();  // mutants: -1 +1
  if (t == 0) first = atomicAdd(count, taken);
  barrier();  // mutants: -1 +1
  if (is_visible) visible[first + slot] = i;
}
#endif

#ifdef PLAN
layout(binding = 0) readonly buffer Count { uint count; };
layout(binding = 1) writeonly buffer Groups { uint groups[]; };

void main() {
  uint t = gl_LocalInvocationID.x;
  if (t < 3)  // mutants: +1
    groups[t] = t == 0 ? (count + 63) / 64 : 1;
}
#endif

#ifdef SHADE
layout(binding = 0) readonly buffer Visible { uint visible[]; };
layout(binding = 1) readonly buffer Count { uint count; };
layout(binding = 2) buffer Depths { uint depths[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= count) return;  // mutants: +1
  uint object = visible[i];
  depths[object] *= 2;
}
#endif
