// One round of k-means on a line: each point joins its nearest centre, and each centre moves to its points' mean.
#define CENTRES 5

typedef struct {
  int sum;
  int count;
} Cluster;

kernel void assign(global const int* points, global const int* centres, global Cluster* clusters, int n) {
  local int near[CENTRES];
  int t = get_local_id(0), i = get_global_id(0);
  if (t < CENTRES)  // mutants: +1
    near[t] = centres[t];
  barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -1 +4
  if (i >= n) return;  // mutants: +1
  int point = points[i], best = 0;
  for (int k = 1; k < CENTRES; ++k) {  // mutants: +1 +3 +4
    if (abs(point - near[k]) < abs(point - near[best])) best = k;  // mutants: same
  }
  atomic_add(&clusters[best].sum, point);
  atomic_inc(&clusters[best].count);
}

kernel void update(global const Cluster* clusters, global int* centres) {
  int k = get_global_id(0);
  if (k < CENTRES && clusters[k].count != 0)  // mutants: +0
    centres[k] = clusters[k].sum / clusters[k].count;
}
