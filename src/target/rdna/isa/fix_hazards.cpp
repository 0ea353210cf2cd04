#include "target/rdna/isa/hazards.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {

void fix_hazards(Code& code, const Gpu& gpu) {
  if (gpu.is_gfx11()) fix_gfx11_hazards(code, gpu);
  if (gpu.is_gfx10_1()) fix_gfx10_1_hazards(code, gpu);
}

}  // namespace lanewise::rdna
