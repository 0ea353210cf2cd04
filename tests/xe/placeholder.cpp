#include "backend/xe/isa/opcode.h"
