# The CMake package: Tumult::matter, Tumult::tumult, Tumult::command and tumult_kernels().
set_target_properties(tumult_matter PROPERTIES EXPORT_NAME matter)
set_target_properties(tumult_command PROPERTIES EXPORT_NAME command)
install(TARGETS tumult_options tumult_matter tumult tumult_command EXPORT Tumult
        ARCHIVE DESTINATION lib OBJECTS DESTINATION lib/tumult)
install(EXPORT Tumult NAMESPACE Tumult:: FILE TumultTargets.cmake DESTINATION lib/cmake/Tumult)
install(DIRECTORY src/ DESTINATION include/tumult FILES_MATCHING PATTERN "*.hpp")
configure_file(cmake/TumultConfig.cmake.in TumultConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/TumultConfig.cmake cmake/Kernels.cmake
        DESTINATION lib/cmake/Tumult)
