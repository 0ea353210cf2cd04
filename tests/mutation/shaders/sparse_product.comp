// Multiplies a vector by a matrix of compressed rows, with 8 invocations for a row. All memory is reached by address.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Uints { uint at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Push { Uints starts; Uints columns; Floats weights; Floats x; Floats y; uint rows; };
shared float partial[64];

void main() {
  uint t = gl_LocalInvocationID.x, row = gl_GlobalInvocationID.x / 8;
  float sum = 0;
  if (row < rows) {  // mutants: +1
    uint end = starts.at[row + 1];
    for (uint k = starts.at[row] + t % 8; k < end; k += 8)  // mutants: +1
      sum += weights.at[k] * x.at[columns.at[k]];
  }
  partial[t] = sum;
  barrier();  // mutants: -1 +3
  if (t % 8 != 0 || row >= rows) return;  // mutants: +3
  for (uint k = 1; k < 8; ++k)  // mutants: +1
    sum += partial[t + k];
  y.at[row] = sum;
}
