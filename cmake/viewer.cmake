# Bundles tools/viewer into the program. npm works on a copy, so a build writes nothing among the sources.
find_program(NPM npm REQUIRED)
find_program(NODE node REQUIRED)
set(viewer_source ${PROJECT_SOURCE_DIR}/tools/viewer)
set(viewer_build ${PROJECT_BINARY_DIR}/viewer)
set(viewer_manifests ${viewer_source}/package.json ${viewer_source}/package-lock.json)
file(GLOB_RECURSE viewer_files CONFIGURE_DEPENDS ${viewer_source}/src/*)
file(MAKE_DIRECTORY ${viewer_build})

add_custom_command(
  OUTPUT ${viewer_build}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${viewer_manifests} .
  COMMAND ${NPM} ci --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed
  DEPENDS ${viewer_manifests}
  WORKING_DIRECTORY ${viewer_build}
  COMMENT "Installing the viewer's JavaScript packages"
  VERBATIM)

add_custom_command(
  OUTPUT ${viewer_build}/bundle.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${viewer_source}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${viewer_source}/build.mjs ${viewer_source}/tsconfig.json .
  COMMAND ${NODE} build.mjs
  DEPENDS ${viewer_build}/installed ${viewer_files} ${viewer_source}/build.mjs ${viewer_source}/tsconfig.json
  WORKING_DIRECTORY ${viewer_build}
  COMMENT "Bundling the viewer"
  VERBATIM)

target_sources(elsewise PRIVATE ${viewer_build}/bundle.cpp)
