// Lists the kinds of site that make a value undefined, and words the finding for the use of such a value.
#pragma once

#include "tools/sanitizer/check.h"

namespace lanewise::sanitizer {

// The sites of these kinds send no events. The subject of the first three is the memory that nothing wrote.
extern const SiteKind kUnwrittenRead;
extern const SiteKind kUnwrittenValue;  // The variable was promoted, so the site is only at its first use.
extern const SiteKind kUnwrittenDeviceMemory;
extern const SiteKind kInactiveLane;
extern const SiteKind kMarked;  // Its index is a Mark, and its bytes are those of the value.

// An undefined value has reached the site's subject. The operand is the site that made the value.
extern const SiteKind kUndefinedUse;
// An element of a buffer is about to be updated in place from its own unwritten bytes. The site that read them is
// followed by the two words of the address. This is no finding if the bytes are few enough to be padding.
extern const SiteKind kUpdateOfUnwritten;

}  // namespace lanewise::sanitizer
