# Writes the names of SPIR-V's enumerants, for error messages, as `NAME(number, "name")` lines.
function(lanewise_spirv_names header directory)
  foreach(kind Op Capability StorageClass BuiltIn ExecutionMode ExecutionModel)
    file(STRINGS ${header} lines REGEX "^    ${kind}[A-Z][A-Za-z0-9_]* = [0-9]+,$")
    list(TRANSFORM lines REPLACE "^    ${kind}([A-Za-z0-9_]+) = ([0-9]+),$" "NAME(\\2, \"\\1\")")
    list(JOIN lines "\n" text)
    file(CONFIGURE OUTPUT ${directory}/spirv_names/${kind}.inc CONTENT "${text}\n")
  endforeach()
endfunction()
