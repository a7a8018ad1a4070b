# ELSEWISE_SANITIZE=address or thread builds everything under that sanitizer; tools/sanitize uses it.
set(ELSEWISE_SANITIZE "" CACHE STRING "address (with undefined behaviour and the fuzz targets), or thread")
if(ELSEWISE_SANITIZE STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # The stack's depth varies with its random address, and a fuzz run would vary with it.
  add_compile_options(-fno-sanitize-coverage=stack-depth)
  add_link_options(-fsanitize=address,undefined)
elseif(ELSEWISE_SANITIZE)
  add_compile_options(-fsanitize=${ELSEWISE_SANITIZE})
  add_link_options(-fsanitize=${ELSEWISE_SANITIZE})
endif()
