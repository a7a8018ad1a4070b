if(SKBUILD)
  # In a wheel the command is the program itself, with no Python launcher to start first.
  install(TARGETS elsewise DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY scenarios/refund scenarios/standin DESTINATION elsewise/demo PATTERN __pycache__ EXCLUDE)
else()
  install(TARGETS elsewise)
endif()
