// Compacts a sequence to the first element of each run of equal values, by flags, a scan and a scatter.
kernel void flag(global const int* values, global int* flags, int n) {
  int i = get_global_id(0);
  if (i < n)  // mutants: +1
    flags[i] = i > 0 ? values[i] != values[i - 1] : 1;  // mutants: +0
}

kernel void scatter(global const int* values, global const int* flags, global int* firsts, int n) {
  local int places[128];
  int t = get_local_id(0);
  int own = t < n ? flags[t] : 0;  // mutants: +0
  places[t] = own;
  for (int step = 1; step < 128; step <<= 1) {  // mutants: same
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -2 +1 +3
    int before = t - step > -1 ? places[t - step] : 0;  // mutants: +0 +4
    barrier(CLK_LOCAL_MEM_FENCE);  // mutants: -1 +1 +3
    places[t] += before;
  }
  if (own) firsts[places[t] - 1] = values[t];
}
