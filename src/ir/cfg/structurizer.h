// Turns a control-flow graph into the IR's nested regions, for any front end whose input has branches.
#pragma once

#include "ir/builder.h"
#include "ir/cfg/graph.h"
#include "ir/module.h"

namespace lanewise::cfg {

// A front end implements this to emit what its blocks hold. Each reachable block is visited once, after its dominators.
class BlockEmitter {
 public:
  virtual ~BlockEmitter() = default;

  // Sets the builder's location for the loop that is about to be opened, which has this header.
  virtual void locate_loop(uint32_t /*header*/) {}
  // Emits all of a block but its terminator.
  virtual void emit_body(uint32_t label) = 0;
  // Returns the condition of a block's branch, or the selector of its switch.
  virtual Value condition(uint32_t label) = 0;
  // Emits the terminator of a block that leaves the function.
  virtual void emit_exit(uint32_t label) = 0;
};

// Emits the body of a function, in which lanes reconverge as SPV_KHR_maximal_reconvergence asks. It may add local
// variables to the module. Some values may end up used outside their scope, which repair_scopes then fixes.
void structurize(const Graph& graph, BlockEmitter& emitter, Module& module, Builder& out);

}  // namespace lanewise::cfg
