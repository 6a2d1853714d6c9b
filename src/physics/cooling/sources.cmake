tumult_kernels(tumult physics/cooling/losses.cpp)
tumult_cold(tumult physics/cooling/cooling.cpp physics/cooling/table.cpp)
