// Emits operations across all the invocations of a workgroup.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

void emit_workgroup_barrier(Builder& out);
// Combines `value` across the workgroup with `combiner`. `op` says whether this is a reduction or a scan, and which
// scan.
Expr combine_in_workgroup(Translator& translator, Op op, Op combiner, Expr value);
Expr broadcast_in_workgroup(Translator& translator, Expr value, const Leaves& local_id);

}  // namespace lanewise::spirv
