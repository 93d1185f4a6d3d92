"""Make the shipped head from the MIT KEMAR responses in Debian's libmysofa1.

Run as: python tools/make_default_head.py
"""

import numpy as np

from twoears_expert.formats.sofa import DEFAULT_HEAD, read_head

MIT_KEMAR = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa"

if __name__ == "__main__":
    head = read_head(MIT_KEMAR, sample_rate=16000)
    np.savez_compressed(DEFAULT_HEAD, azimuth_deg=head.azimuth_deg, ir=head.ir, sample_rate=head.sample_rate)
