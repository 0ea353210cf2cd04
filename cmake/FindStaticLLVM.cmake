# Finds the static libraries of LLVM 22 and its clang. Their own CMake targets are not used, because those bring in
# the shared libLLVM, Z3 and libxml2, which a package would then have to carry.
#
#   StaticLLVM_ROOT            may name the prefix that holds them; the default is Debian's
#   StaticLLVM_PREFIX          the prefix that was found
#   StaticLLVM::libraries      the headers, and the archives that Lanewise uses
#   StaticLLVM_CLANG_HEADERS   those of clang's own headers that OpenCL C may include

find_path(StaticLLVM_PREFIX lib/libclangCodeGen.a HINTS ${StaticLLVM_ROOT} /usr/lib/llvm-22 NO_DEFAULT_PATH)
find_library(StaticLLVM_ZSTD libzstd.a)
find_package(ZLIB)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(StaticLLVM REQUIRED_VARS StaticLLVM_PREFIX StaticLLVM_ZSTD ZLIB_FOUND)

if(StaticLLVM_FOUND AND NOT TARGET StaticLLVM::libraries)
  set(clang_parts APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen Driver Edit Frontend Lex Options
                  Parse Sema Serialization Support)
  set(llvm_parts AggressiveInstCombine Analysis AsmParser AsmPrinter BinaryFormat BitReader BitWriter BitstreamReader CFGuard CGData CodeGen CodeGenTypes Core Coroutines Coverage DebugInfoBTF DebugInfoCodeView DebugInfoDWARF DebugInfoDWARFLowLevel DebugInfoGSYM DebugInfoMSF DebugInfoPDB Demangle ExecutionEngine FrontendAtomic FrontendDirective FrontendDriver FrontendHLSL FrontendOffloading FrontendOpenMP GlobalISel HipStdPar IRPrinter IRReader InstCombine Instrumentation JITLink Linker MC MCDisassembler MCParser ObjCARCOpts Object ObjectYAML Option OrcJIT OrcShared OrcTargetProcess Passes Plugins ProfileData Remarks RuntimeDyld SandboxIR ScalarOpts SelectionDAG Support Symbolize Target TargetParser TextAPI TransformUtils Vectorize WindowsDriver ipo)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    list(APPEND llvm_parts AArch64CodeGen AArch64Desc AArch64Info AArch64Utils)
  else()
    list(APPEND llvm_parts X86CodeGen X86Desc X86Info)
  endif()
  list(TRANSFORM clang_parts REPLACE ".+" "${StaticLLVM_PREFIX}/lib/libclang\\0.a")
  list(TRANSFORM llvm_parts REPLACE ".+" "${StaticLLVM_PREFIX}/lib/libLLVM\\0.a")
  string(JOIN "," archives ${clang_parts} ${llvm_parts})
  add_library(StaticLLVM::libraries INTERFACE IMPORTED)
  target_include_directories(StaticLLVM::libraries INTERFACE ${StaticLLVM_PREFIX}/include)
  target_link_libraries(StaticLLVM::libraries INTERFACE "$<LINK_GROUP:RESCAN,${archives}>" ${StaticLLVM_ZSTD} ZLIB::ZLIB)

  set(patterns opencl-c*.h std*.h __std*.h float.h __float*.h inttypes.h iso646.h limits.h)
  list(TRANSFORM patterns PREPEND ${StaticLLVM_PREFIX}/lib/clang/22/include/)
  file(GLOB StaticLLVM_CLANG_HEADERS ${patterns})
endif()
