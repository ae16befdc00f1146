"""A pytest plugin that has SciPy's own tests call wingbeat.signal."""

import scipy.signal
from scipy._lib._array_api import xp_capabilities_table

import wingbeat.signal

for name in set(wingbeat.signal.__all__) & set(scipy.signal.__all__):
    ours = getattr(wingbeat.signal, name)
    xp_capabilities_table[ours] = xp_capabilities_table.get(getattr(scipy.signal, name))
    setattr(scipy.signal, name, ours)
