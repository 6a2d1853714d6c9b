tumult_kernels(tumult
  physics/self_gravity/forces.cpp physics/self_gravity/isolated.cpp physics/self_gravity/poisson.cpp
)
target_sources(tumult PRIVATE physics/self_gravity/green.cpp)
tumult_cold(tumult physics/self_gravity/params.cpp physics/self_gravity/self_gravity.cpp)
