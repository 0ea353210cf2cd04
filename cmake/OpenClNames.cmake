# Generates the table in which the OpenCL C front end finds an instruction of OpenCL.std by its name. It has a line
# `NAME(number, "name")` for each instruction in Khronos's header.
function(lanewise_opencl_names header output)
  file(STRINGS ${header} lines REGEX "^    OpenCLstd_[A-Z][A-Za-z0-9_]* = [0-9]+, *$")
  list(TRANSFORM lines REPLACE "^    OpenCLstd_([A-Za-z0-9_]+) = ([0-9]+), *$" "NAME(\\2, \"\\1\")")
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}\n")
endfunction()
