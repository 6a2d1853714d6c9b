"""The plume of `laser_slab.py` makes a magnetic field around the spot, by the Biermann battery.

Its temperature falls away from the axis, and its density away from the slab.
"""

import runpy
from pathlib import Path

import riot

slab = runpy.run_path(str(Path(__file__).with_name("laser_slab.py")))
riot.input("physics", mhd=True)
riot.input("mhd", biermann=True, resistivity="spitzer", diffusion_reach=0.1)
riot.input("parthenon/job", problem_id="laser_slab_fields")
riot.input("parthenon/output1", variables=[*slab["FIELDS"], "c.c.bulk.magnetic_field"])
riot.input.generate_input()
