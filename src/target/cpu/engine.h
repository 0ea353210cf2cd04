// Provides the engine that compiles to this processor's vector instructions.
#pragma once

#include "engine/engine.h"
#include "target/cpu/isa.h"

namespace lanewise::cpu {

std::shared_ptr<const Engine> make_engine(Isa isa);

}  // namespace lanewise::cpu
