# Compiles each file of assets/ into the daemon as a raw string, so that the page needs no
# installing. Run with -P, this same file writes that source.
set(asset_folder ${CMAKE_CURRENT_LIST_DIR}/assets)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${asset_folder}/*)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_assets.cpp)
  add_custom_command(OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${assets} ${CMAKE_CURRENT_LIST_FILE})
  target_sources(daemon PRIVATE ${embedded})
  return()
endif()

file(GLOB_RECURSE assets RELATIVE ${asset_folder} ${asset_folder}/*)
list(FILTER assets INCLUDE REGEX "\\.(html|css|js|svg)$")
foreach(asset IN LISTS assets)
  file(READ ${asset_folder}/${asset} content)
  string(APPEND entries "{\"/${asset}\", R\"asset(${content})asset\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"daemon/web/assets.hpp\"
std::span<const nearword::Asset> nearword::embedded_assets() {
static constexpr Asset assets[] = {\n${entries}};\nreturn assets;\n}\n")
