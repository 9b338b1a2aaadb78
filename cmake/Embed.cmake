# embed_text(<output.cpp> <name> <file> [<name> <file> ...])
# Writes a source file that defines lehmer::embedded::<name> as the content of each file.
function(embed_text output)
  set(source "#include \"base/embedded.hpp\"\n\nnamespace lehmer::embedded {\n")
  while(ARGN)
    list(POP_FRONT ARGN name path)
    set(path "${PROJECT_SOURCE_DIR}/${path}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    # An array, because MSVC limits the length of a string literal.
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
    string(APPEND source "static const char ${name}_text[]{${characters}};\n"
           "const std::string_view ${name}{${name}_text, sizeof ${name}_text};\n")
  endwhile()
  file(CONFIGURE OUTPUT "${output}" CONTENT "${source}}\n" @ONLY)
endfunction()
