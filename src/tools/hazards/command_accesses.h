// Lists the accesses of each kind of command. The stages and flags are Vulkan's, and OpenCL's rules ignore them.
#pragma once

#include "graphics/commands.h"
#include "tools/hazards/access.h"
#include "tools/touches.h"

namespace lanewise::hazards {

Accesses accesses_of(const CopyCommand& copy);
Accesses accesses_of(const FillCommand& fill);
Accesses accesses_of(const BlitCommand& blit);
Accesses accesses_of(const DecodeCommand& decode);
Accesses accesses_of(const CopyQueriesCommand& copy);

AccessedBytes indirect_read_of(Ranges bytes);
AccessedBytes index_read_of(const raster::Elements& elements);

// These are for the parts of a render pass.
Accesses accesses_of(const ClearAttachmentCommand& clear, const Subpass& subpass);
AccessedBytes access_of(const AttachmentOperation& operation, Role role, const Subpass& subpass);
Accesses accesses_of(const Subpass::Resolve& resolve, const Subpass& subpass);

// These add what one run of a kernel touched. In a draw, that includes the vertex attributes and the attachments.
void add_dispatch(const std::shared_ptr<const sanitizer::Touches>& touches, const DispatchCommand& dispatch,
                  Accesses& accesses);
void add_stage(const std::shared_ptr<const sanitizer::Touches>& touches, const DrawState& draw, const Subpass& subpass,
               Accesses& accesses);

}  // namespace lanewise::hazards
