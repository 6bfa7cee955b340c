# The starter model is fitted here, once, so that opening it costs nothing.
add_executable(fit_starter_model fit_starter_model.cpp)
target_link_libraries(fit_starter_model PRIVATE classifier)
set(model ${CMAKE_CURRENT_BINARY_DIR}/starter.model)
add_custom_command(OUTPUT ${model} COMMAND fit_starter_model ${model} DEPENDS fit_starter_model)

add_library(starter STATIC starter_model.cpp)
target_link_libraries(starter PUBLIC classifier)
embed_file(starter embedded_starter_model ${model})
