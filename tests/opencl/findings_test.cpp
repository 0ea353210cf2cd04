// These tests have bugs on purpose, so they are run only under `lanewise check`. tests/CMakeLists.txt has the findings
// that it must report.

#include "opencl/device.h"

namespace lanewise::test {
namespace {

using Findings = OpenCl;

TEST_F(Findings, DISABLED_OfTwoProgramsStayApart) {
  for (const std::string distance : {"1", "2"}) {
    const cl::Program program = build("kernel void k(global uint* r) { r[get_global_id(0) + " + distance + "] = 0; }");
    EXPECT_EQ(result_of(program, 4), Words(4));
  }
}

}  // namespace
}  // namespace lanewise::test
