# Generates tables of the names of SPIR-V's constants from Khronos's headers, for the reader's error messages.

# Writes a line `NAME(number, "name")` for each enumerant in the header whose name starts with `prefix`.
function(lanewise_enumerants header prefix output)
  file(STRINGS ${header} lines REGEX "^    ${prefix}[A-Z][A-Za-z0-9_]* = [0-9]+, *$")
  list(TRANSFORM lines REPLACE "^    ${prefix}([A-Za-z0-9_]+) = ([0-9]+), *$" "NAME(\\2, \"\\1\")")
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}\n")
endfunction()

function(lanewise_spirv_names header directory)
  foreach(kind Op Capability StorageClass BuiltIn ExecutionMode ExecutionModel)
    lanewise_enumerants(${header} ${kind} ${directory}/spirv_names/${kind}.inc)
  endforeach()
  cmake_path(REPLACE_FILENAME header OpenCL.std.h)
  lanewise_enumerants(${header} OpenCLstd_ ${directory}/spirv_names/OpenCLLIB.inc)
endfunction()
