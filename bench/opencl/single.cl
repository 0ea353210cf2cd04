// Each work-group has one work-item, as in many first programs.
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void single(global float* result, global const float* x) {
  float v = x[get_global_id(0)];
  result[get_global_id(0)] = v / (1 + exp(-v));
}
