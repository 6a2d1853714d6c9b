tumult_cold(tumult physics/self_gravity/self_gravity.cpp)
