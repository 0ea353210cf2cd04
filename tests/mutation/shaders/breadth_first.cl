// One level of a breadth-first search, with a queue for the frontier that work-items append to.
kernel void expand(global const int* starts, global const int* edges, global int* depths, global const int* frontier,
                   global int* next, global int* sizes, int level) {
  int i = get_global_id(0);
  if (i >= sizes[level]) return;  // mutants: +2
  int node = frontier[i];
  for (int k = starts[node]; k < starts[node + 1]; ++k) {  // mutants: +1
    int neighbour = edges[k];
    if (atomic_cmpxchg(&depths[neighbour], -1, level + 1) == -1)
      next[atomic_inc(&sizes[level + 1])] = neighbour;
  }
}
