// Decodes BC6H and BC7, following the BPTC chapter of the Khronos Data Format Specification.
#pragma once

#include "image/blocks.h"

namespace lanewise::image {

BlockTexels decode_bc6h_unsigned(BlockReader block);
BlockTexels decode_bc6h_signed(BlockReader block);
BlockTexels decode_bc7(BlockReader block);

}  // namespace lanewise::image
