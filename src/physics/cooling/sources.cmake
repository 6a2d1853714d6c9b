tumult_cold(tumult physics/cooling/cooling.cpp)
