"""Remake the bundled geoid from NGA's public-domain EGM96 grid: python -m scripts.geoid /usr/share/proj/egm96_15.gtx

Debian ships that file in `proj-data`.
"""

import sys

import numpy as np

from meshsteer.radio.heights import GEOID_FILE

_HEADER_BYTES = 40

if __name__ == "__main__":
    quarter_degrees_m = np.fromfile(sys.argv[1], ">f4", offset=_HEADER_BYTES).reshape(721, 1440)
    np.savez_compressed(GEOID_FILE, decimetres=np.rint(10 * quarter_degrees_m[::2, ::2]).astype(np.int16))
