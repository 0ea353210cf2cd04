// Turns three bytes of colour into one of grey, through a table.
__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void bytes(global uchar* result, global const uchar* colours, global const uchar* curve) {
  size_t i = get_global_id(0);
  result[i] = curve[(77 * colours[3 * i] + 150 * colours[3 * i + 1] + 29 * colours[3 * i + 2]) >> 8];
}
